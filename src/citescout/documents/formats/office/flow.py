"""Says what each paragraph of a word processor's file is, for Word and RTF alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from citescout.documents.formats.captions import CAPTION
from citescout.documents.formats.writer import Run, Writer, unstruck
from citescout.documents.structure.grid import Row

_MONO = re.compile(r"(?i)mono(?!type)|courier|consolas|menlo|monaco|lucida console|cascadia")
_CODE_STYLE = re.compile(r"(?:source|macro)?code(?:block)?|(?:html)?preformatted(?:text)?")
_HEADING_STYLE = re.compile(r"heading([1-9])|title")
_TYPED_MARKER = re.compile(r"\s*(?:[•◦▪·] |[-–•◦▪·*]\s*\t|(\d{1,3}[.)]|\(?[a-z]{1,4}\)) *\t)\s*")
_SENTENCE = re.compile(r"(?s)(?:\S+\s+){6}.*[.;:,]|.{200,}")
_TITLE = re.compile(r"(?=.*[^\W\d]{2})[^:=\[\t\n]{2,80}(?<![.,;!])")
_BODY = 10
"""The outline level of ordinary text."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    style: str = ""
    """Its English name, in lower case without spaces."""
    outline: int = _BODY
    """Its level, from 1."""
    label: str | None = None
    """The number that is shown before an item. A bullet's is empty."""
    numbering: str = ""
    """The name of its list."""
    level: int = 0
    """Within its list."""
    indent: int = 0
    is_bold: bool = False
    is_mono: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    rows: Sequence[Row]


def is_bold(runs: Sequence[Run]) -> bool:
    return all(run.bold for run in runs if run.text.strip())


def is_mono(font: str) -> bool:
    return bool(_MONO.search(font))


def write_flow(writer: Writer, flow: Sequence[Paragraph | Table]) -> None:
    parts = [_typed(part) if isinstance(part, Paragraph) else part for part in _with_code(flow)]
    captions = _captions(parts)
    taken = {id(caption) for caption in captions.values()}
    items: list[Paragraph] = []
    in_term = False
    for n, part in enumerate(parts):
        if in_term and isinstance(part, Paragraph) and part.style not in ("definition", "code"):
            writer.close()
            in_term = False
        if isinstance(part, Table):
            writer.table(part.rows, _numbered(captions[n]) if n in captions else "")
        elif id(part) in taken:
            continue
        elif part.style == "code":
            writer.code(part.text)
        elif part.style == "definitionterm":
            writer.open("term", part.text)
            in_term = True
        elif (level := _heading_level(part, parts[n + 1 : n + 2])) is not None:
            writer.heading(level, _numbered(part))
            items = []
        else:
            while items and not _is_inside(part, items[-1]):
                items.pop()
            if part.label is None:
                writer.paragraph(part.text, len(items))
            else:
                writer.item(part.label, part.text, len(items))
                items.append(part)
    if in_term:
        writer.close()


def _with_code(flow: Sequence[Paragraph | Table]) -> Iterator[Paragraph | Table]:
    """Lines of code become one paragraph, and empty paragraphs go."""
    paragraphs = [part for part in flow if isinstance(part, Paragraph)]
    mono = sum(len(part.text) for part in paragraphs if part.is_mono)
    is_typescript = mono > 0.8 * sum(len(part.text) for part in paragraphs)

    def is_code(part: Paragraph | Table) -> bool:
        if isinstance(part, Table):
            return False
        is_plain = part.label is None and part.outline == _BODY and not is_typescript
        return bool(_CODE_STYLE.fullmatch(part.style)) or (part.is_mono and is_plain)

    for are_code, run in groupby(flow, is_code):
        if are_code:
            lines = (part.text for part in run if isinstance(part, Paragraph))
            yield Paragraph("\n".join(lines).strip("\n"), "code")
        else:
            yield from (part for part in run if isinstance(part, Table) or part.text.strip())


def _typed(paragraph: Paragraph) -> Paragraph:
    """People also make a list by typing its markers."""
    found = _TYPED_MARKER.match(paragraph.text)
    if not found or paragraph.label is not None or paragraph.style == "code":
        return paragraph
    return replace(paragraph, text=paragraph.text[found.end() :], label=found[1] or "")


def _captions(parts: Sequence[Paragraph | Table]) -> dict[int, Paragraph]:
    """By the position of each table. Some authors put them all below."""

    def caption(n: int) -> Paragraph | None:
        if not 0 <= n < len(parts) or isinstance(part := parts[n], Table):
            return None
        is_named = CAPTION.match(_numbered(part)) and len(part.text) < 200
        if "caption" in part.style:
            return part if is_named or not re.match(r"\w+\.? \d", part.text) else None  # Figure 2
        is_prose = re.match(r"\S+ \S+ [a-z]", part.text)  # Table 2 shows
        return part if is_named and not is_prose and _outline_level(part) is None else None

    tables = [n for n, part in enumerate(parts) if isinstance(part, Table)]
    above, below = ({n: c for n in tables if (c := caption(n + step))} for step in (-1, 1))
    usual, other = (below, above) if len(below) > len(above) else (above, below)
    taken = set(map(id, usual.values()))
    return {n: found for n, found in other.items() if id(found) not in taken} | usual


def _outline_level(paragraph: Paragraph) -> int | None:
    if named := _HEADING_STYLE.fullmatch(paragraph.style):
        return int(named[1] or 0)
    return paragraph.outline if paragraph.outline < _BODY else None


def _heading_level(paragraph: Paragraph, following: Sequence[Paragraph | Table]) -> int | None:
    """A contract gives whole clauses the style of a heading, and a letter only makes one bold."""
    if not (text := unstruck(paragraph.text)):
        return None
    if (level := _outline_level(paragraph)) is not None:
        return None if _SENTENCE.fullmatch(text) else level
    has_text = any(
        isinstance(part, Table) or not (part.is_bold or _outline_level(part) is not None)
        for part in following
    )
    is_title = (
        paragraph.is_bold and paragraph.label is None and _TITLE.fullmatch(paragraph.text.strip())
    )
    return _BODY if is_title and has_text else None


def _is_inside(paragraph: Paragraph, item: Paragraph) -> bool:
    if paragraph.label is None:
        return 0 < paragraph.indent >= item.indent
    if paragraph.level != item.level or (item.numbering and paragraph.numbering == item.numbering):
        return paragraph.level > item.level
    return paragraph.indent > item.indent


def _numbered(paragraph: Paragraph) -> str:
    return f"{paragraph.label or ''} {paragraph.text}".strip()
