"""Tells which documents are editions of one another, and which of them is the later."""

import posixpath
import re
from dataclasses import dataclass

from citescout.documents.dates import Date, dates_in
from citescout.documents.formats.kinds import is_source
from citescout.documents.formats.markup.front_matter import front_matter
from citescout.documents.structure.document import Document
from citescout.text.words import words

_OPENING = 600
"""Characters, after any front matter, in which a document says which edition it is."""
_NUMBER = r"\d{1,4}(?:\.\d{1,4})*"
_VERSION = re.compile(
    rf"""\b(?:v|ver|version|rev|revision|edition|release)[-. ]?({_NUMBER})(?:\.x)?\b
       | \b(\d\d?)(?:st|nd|rd|th)[- ]ed(?:ition)?\b
       | (?<![^/])(\d{{1,3}}(?:\.(?:\d+|x))+)(?=/)""",
    re.IGNORECASE | re.VERBOSE,
)
_STATED_VERSION = re.compile(
    rf"""(?:^[\W_]*(?:version|revision)[\W_]+v?|\A[^\n]*\b(?:v|version[ ]))
        ({_NUMBER})(?=[^\w\n]*$|[ ]*[,(|–—]|[ ]-)""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_DATE_LABELS = [
    re.compile(rf"(?:^|[.,;(|–—]|\b(?:is|are) )[\W_]*(?:\w+[ _])?(?:{label})[\W_]*\Z", re.I | re.M)
    for label in (
        r"(?:effective|valid|in force|takes effect|with effect)(?:[ _](?:from|as of|on|date))?",
        r"(?:revised|updated|amended|adopted|approved|issued|published)(?: on)?|edition",
    )
]
"""What stands before a document's own date. The day that it takes effect counts first."""
_STATUS = re.compile(
    r"\(\d\d?\)|\b(?:final|draft|copy|old|new|current|latest|previous|superseded|archived?"
    r"|signed|approved|revised|updated|edition|fy)\b",
    re.IGNORECASE,
)
"""Words of a path that say how a document stands, and not which it is."""
_RECORD = re.compile(
    r"\b(?:minutes|agendas?|meetings?|notes|logs?|changelogs?|invoices?|receipts?|order|tickets?"
    r"|issue|chapter|rfc)[ \d]*(?:/|$)"
)
"""Each of these has a date or a number of its own, and none replaces another."""


@dataclass(frozen=True)
class Edition:
    series: str
    """Equal for editions of one document that can be put in order: all dated, or all numbered."""
    order: tuple[int, ...]
    """Within a series, greater for the later one. Equal for one edition in two formats."""
    label: str
    """Such as `1 January 2025`, `2019` or `v2`."""


def edition_of(document: Document) -> Edition | None:
    """By a version or a date in its path; failing that, by its title and what its opening says."""
    path = re.sub(r"_|(?<=[a-z]{2})(?=V\d|(?:19|20)\d\d)", " ", _without_extension(document.path))
    name, version, filed = _marks(path)
    if _RECORD.search(name if filed and filed.day else name.rpartition("/")[2]):
        return None
    title, opening = _opening(document)
    stated = _stated_date(title, opening)
    if version:
        return _numbered(name, version, filed or stated)
    if filed:
        is_fuller = stated and all(a in (0, b) for a, b in zip(filed, stated, strict=True))
        return _dated(name, stated if stated and is_fuller else filed)
    folder, _, stem = name.rpartition("/")
    # A number keeps part-1 and part-2 apart, though they have one title.
    titled = " ".join([_marks(title.replace("/", " "))[0], *re.findall(r"\d+", stem)])
    name = posixpath.join(folder, titled) if title else name
    if stated:
        return _dated(name, stated)
    found = _STATED_VERSION.search(f"{title}\n{opening}")
    return _numbered(name, found[1], None) if found else None


def _dated(name: str, date: Date) -> Edition | None:
    """A file that is named by its date alone is an entry in a diary."""
    return Edition(f"{name}, by date", tuple(date), str(date)) if name.rpartition("/")[2] else None


def _numbered(name: str, version: str, date: Date | None) -> Edition | None:
    numbers = [int(number) for number in re.findall(r"\d+", version)]
    order = (*[*numbers, 0, 0, 0][:4], *(date or ()))
    return Edition(f"{name}, by version", order, f"v{version}") if name else None


def _marks(path: str) -> tuple[str, str, Date | None]:
    """What is left of it to name the series, its last version and its last date."""
    versions = [found[found.lastindex or 0] for found in _VERSION.finditer(path)]
    parts, dates = [], list[Date]()
    for part in _VERSION.sub(" ", path).split("/"):
        found = {span: date for span, date in dates_in(part).items() if date.year}
        for start, end in reversed(found):
            part = f"{part[:start]} {part[end:]}"
        dates += found.values()
        parts.append(" ".join(words(_STATUS.sub(" ", part))))
    name = "/".join([*filter(None, parts[:-1]), parts[-1]])
    return name, versions[-1] if versions else "", dates[-1] if dates else None


def _without_extension(path: str) -> str:
    return re.sub(r"\.[A-Za-z]\w{0,7}$", "", path)


def _opening(document: Document) -> tuple[str, str]:
    """Its title, and its front matter with its first lines. Code and data have neither."""
    if is_source(document.path):
        return "", ""
    title, settings, end = front_matter(document.text)
    body = document.text[end : end + _OPENING].lstrip()
    return title or body.partition("\n")[0].strip("#= "), f"{settings}\n{body}"


def _stated_date(title: str, opening: str) -> Date | None:
    """One that is labelled as the document's own, or else the one in its title."""
    dates = {span: date for span, date in dates_in(opening).items() if date.year}
    for label in _DATE_LABELS:
        for span, date in dates.items():
            if label.search(opening[max(0, span.start - 80) : span.start]):
                return date
    return next((date for date in dates_in(title).values() if date.year), None)
