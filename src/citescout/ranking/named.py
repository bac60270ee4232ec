"""Puts first the pages of a version or a day that the query names, and the clause.

Such pages are near copies of each other, and only their paths tell them apart. A clause says its
number once, and others may cite it many times.
"""

import re
from collections.abc import Callable, Sequence

from citescout.core.passage import Passage
from citescout.documents.dates import dates_in

_VERSION = re.compile(r"\b(?:v|version |release )(\d+(?:\.\d+)*)\b|\b(\d+(?:\.\d+)+)\b", re.I)
_PART = r"(?i:(?:sub-?)?(?:clause|section|paragraph)|article|rule|item|§)\s?"
_CLAUSE = re.compile(rf"(?<!\w){_PART}(\d+(?:\.\d+)*)\b")


def named_first(passages: Sequence[Passage], query: str) -> list[Passage]:
    """Otherwise the same order."""
    named = _counter(query)
    return sorted(passages, key=lambda passage: -named(passage))


def only_named(passages: Sequence[Passage], query: str) -> list[Passage]:
    """Those of the versions, days and clauses that it names; all of them, if none is."""
    return list(filter(_counter(query), passages)) or list(passages)


def _counter(query: str) -> Callable[[Passage], int]:
    """Counts how many of the things that the query names a passage is of."""
    paths, headings = [*_days(query), *_versions(_CLAUSE.sub(" ", query))], _clauses(query)
    return lambda passage: sum(
        [
            *(bool(each.search(passage.path)) for each in paths),
            *(bool(each.search(passage.heading)) for each in headings),
        ]
    )


def with_dates_as_filed(query: str) -> str:
    """Adds `2025-04-14` to "14 April 2025", so that keywords find that day's file."""
    filed = (f"{year}-{month:02}-{day:02}".lstrip("-") for year, month, day in _dates(query))
    return " ".join([query, *(date for date in filed if date not in query)])


def _dates(query: str) -> list[tuple[str, int, int]]:
    found = dates_in(query).values()
    return [(str(date.year or ""), date.month, date.day) for date in found if date.day]


def _days(query: str) -> list[re.Pattern[str]]:
    any_year = r"\d{4}"
    return [
        re.compile(rf"(?<!\d){year or any_year}[-_./]?{month:02}[-_./]?{day:02}(?!\d)")
        for year, month, day in _dates(query)
    ]


def _versions(query: str) -> list[re.Pattern[str]]:
    """A folder or file such as `v3`, `3.0` or `version-3.0`; not `python3.0` or `3.0.1`."""
    patterns = []
    for named, bare in _VERSION.findall(query):
        number = re.sub(r"(?:\.0)+$", "", named or bare).replace(".", "[._]")
        prefix = r"(?:^|[/_-])(?:v|version[-_ ]?|release[-_ ]?)"
        start = rf"(?:{prefix}|(?:^|/)(?=\d+\.[\dx]))"
        patterns.append(re.compile(rf"{start}{number}(?:\.[0x])*(?:/|\.[a-z]+$)", re.IGNORECASE))
    return patterns


def _clauses(query: str) -> list[re.Pattern[str]]:
    """A label or a heading that begins with the number, or with that of a part of the clause."""
    numbers = map(re.escape, _CLAUSE.findall(query))
    return [re.compile(rf"(?:^| > )(?:{_PART})?{number}(?![\w,])") for number in numbers]
