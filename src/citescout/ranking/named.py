"""Puts first the pages of a version or a day that the query names.

Such pages are near copies of each other, and only their paths tell them apart.
"""

import re
from calendar import month_name
from collections.abc import Sequence

from citescout.core.passage import Passage

_MONTHS = {name[:3].lower(): number for number, name in enumerate(month_name) if name}
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in month_name if name) + "|sept"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?:,? (?P<year>\d{4}))?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b\.?{_YEAR}",
        rf"\b(?P<month>{_MONTH})\.? {_DAY}\b{_YEAR}",
    )
]
_VERSION = re.compile(r"\b(?:v|version |release )(\d+(?:\.\d+)*)\b|\b(\d+(?:\.\d+)+)\b", re.I)


def named_first(passages: Sequence[Passage], query: str) -> list[Passage]:
    """Otherwise the same order."""
    patterns = [*_days(query), *_versions(query)]
    return sorted(passages, key=lambda p: -sum(bool(each.search(p.path)) for each in patterns))


def only_named(passages: Sequence[Passage], query: str) -> list[Passage]:
    """Those of the versions and days that it names; all of them, if none is."""
    patterns = [*_days(query), *_versions(query)]
    return [p for p in passages if any(each.search(p.path) for each in patterns)] or list(passages)


def without_dates(query: str) -> str:
    for pattern in _DATES:
        query = pattern.sub(" ", query)
    return query


def with_dates_as_filed(query: str) -> str:
    """Adds `2025-04-14` to "14 April 2025", so that keywords find that day's file."""
    filed = (f"{year}-{month:02}-{day:02}".lstrip("-") for year, month, day in _dates(query))
    return " ".join([query, *(date for date in filed if date not in query)])


def _dates(query: str) -> list[tuple[str, int, int]]:
    def number(month: str) -> int:
        return int(month) if month.isdigit() else _MONTHS[month[:3].lower()]

    found = (date for pattern in _DATES for date in pattern.finditer(query))
    return [(date["year"] or "", number(date["month"]), int(date["day"])) for date in found]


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
