"""Reads the dates in a text. One that could be either of two days, as 3/4/2025 can, is not read."""

import re
from calendar import month_name
from typing import NamedTuple

from citescout.documents.structure.blocks import Span

_MONTHS = {name[:3].lower(): number for number, name in enumerate(month_name) if name}
_NAMES = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in month_name if name) + "|sept"
_MONTH, _NUMBER = rf"(?P<month>{_NAMES})\b\.?", r"(?P<month>1[0-2]|0?[1-9])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_LATE_DAY = r"(?P<day>3[01]|2\d|1[3-9])"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(rf"(?:\b|(?<=fy)){form}(?:\b|(?=T\d))", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/. ]{_NUMBER}[-/. ]{_DAY}",
        rf"{_YEAR}(?P<month>1[0-2]|0[1-9])(?P<day>3[01]|[12]\d|0[1-9])?",
        rf"{_LATE_DAY}[-/.]{_NUMBER}[-/.]{_YEAR}",
        rf"{_NUMBER}[-/.]{_LATE_DAY}[-/.]{_YEAR}",
        rf"{_DAY}[- ](?:of )?{_MONTH}(?:,?[- ]{_YEAR})?",
        rf"{_MONTH},?[- ]{_DAY}(?:,?[- ]{_YEAR})?",
        rf"{_MONTH},?[- ]{_YEAR}",
        rf"{_YEAR}[- ]{_MONTH}",
        rf"{_YEAR}[-/.](?P<month>1[0-2]|0[1-9])",
        rf"(?:\d\d?[-/.]\d\d?[-/.])?{_YEAR}(?:[-–/](?:19|20)?\d\d)?",
    )
]


class Date(NamedTuple):
    """A part that is not given is 0."""

    year: int
    month: int = 0
    day: int = 0

    def __str__(self) -> str:
        return " ".join(str(part) for part in (self.day, month_name[self.month], self.year) if part)


def dates_in(text: str) -> dict[Span, Date]:
    """In order, each read as fully as it is written."""
    found: dict[Span, Date] = {}
    for match in (match for form in _FORMS for match in form.finditer(text)):
        if not any(map(Span(*match.span()).overlaps, found)):
            year, month, day = (match.groupdict().get(part) or "0" for part in Date._fields)
            number = _MONTHS.get(month[:3].lower()) or int(month)
            found[Span(*match.span())] = Date(int(year), number, int(day))
    return dict(sorted(found.items()))
