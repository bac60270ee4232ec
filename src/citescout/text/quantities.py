"""Reads a text that is all one amount or one date, as a table's cell is, to its one value.

`figures` finds them in prose and keeps every reading. Here the caller settles what is ambiguous,
since a column says what a cell alone can't. The units, scales and months are the same ones.
"""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from citescout.text.figures import MONTHS, SCALES, SHORT_SCALES, unit_of

Mark = Literal[".", ","]

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL)"
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+"
_SCALES = SCALES | {"mio": 6, "mrd": 9, "tsd": 3}
_FOOTNOTE = r"(?:[ ]?(?:[*†‡]|\[\w{1,3}\]))*"
_QUANTITY = re.compile(
    rf"""(?P<sign>[-+−–(]?)[ ]?(?P<currency>{_CURRENCY})?[ ]?(?P<inner>[-−(]?)[ ]?
    (?P<digits>{_DIGITS})(?P<power>[eE][-+]?\d\d?)?(?:st|nd|rd|th|,-)?
    (?:[ ]?(?P<scale>(?i:{"|".join(_SCALES)}))\b\.?)?(?P<close>[ ]?\))?
    (?:(?P<gap>[ ]?)(?P<unit>%|{_CURRENCY}|°[CF]?|[^\W\d_]{{1,12}}[23]?(?:/\w{{1,5}})?))?
    (?P<end>[ ]?\)|-)?{_FOOTNOTE}""",
    re.VERBOSE,
)
_FIRST = re.compile(rf"(?:(?<![\w)])[-−])?(?:{_DIGITS})")
_WELL_FORMED = {
    mark: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:(?:[{group}]\d\d)*|(?:[{group} '’]\d{{3}})*)[{group} '’]\d{{3}}|\d*)"
        rf"(?:[{mark}]\d+)?"
    )
    for mark, group in (".,", ",.")
}
_GERMAN = "januar februar märz april mai juni juli august september oktober november dezember"
_MONTHS = {
    name[:length]: number
    for names in (MONTHS, _GERMAN)
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
}
_TIME = (
    r"(?:,?[ T](?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d)?)(?:\.\d+)?Z?(?: ?(?P<half>[AaPp])[Mm])?)?"
)
_NAME, _ORDINAL = r"(?P<month>[^\W\d_]{3,9})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_DATES = [
    re.compile(form + _TIME + _FOOTNOTE)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        r"(?P<one>\d\d?)[-/](?P<other>\d\d?)[-/](?P<year>\d{4}|\d\d)",
        rf"{_ORDINAL}[- ]{_NAME},?[- ](?P<year>\d{{4}}|\d\d)",
        rf"{_NAME} (?:{_ORDINAL},? )?(?P<year>\d{{4}})",
    )
]
_LONGEST = 40
_PIVOT = 69
"""A year of two digits is in the 1900s from here on, as in POSIX."""


class Quantity(NamedTuple):
    value: Decimal
    unit: str = ""
    """A currency, `%` or a word. `12%` has the value 12."""

    def converted(self, unit: str) -> Decimal | None:
        """Its value in another unit of the same measure."""
        (measure, size), (other, other_size) = (_measure(each) for each in (self.unit, unit))
        return self.value * size / other_size if measure and measure == other else None


def read_quantity(text: str, mark: Mark = ".") -> Quantity | None:
    """Such as `1,234.50`, `(12)%`, `€1.2m` or `3 kg`. `mark` is what stands before decimals."""
    found = len(text) <= _LONGEST and _QUANTITY.fullmatch(_normal(text))
    if not found or not _WELL_FORMED[mark].fullmatch(digits := found["digits"]):
        return None
    opening, closing = found["sign"] + found["inner"], (found["close"] or "") + (found["end"] or "")
    unit, scale = found["unit"] or "", _SCALES.get((found["scale"] or "").lower(), 0)
    if found["currency"] and unit.lower() in SHORT_SCALES:
        unit, scale = "", SHORT_SCALES[unit.lower()]
    is_code = unit.isalpha() and not found["gap"] and not _measure(unit)[0]  # such as 12B
    if is_code or opening.count("(") != closing.count(")"):
        return None
    plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    value = Decimal(plain + (found["power"] or "")).scaleb(scale)
    unit = found["currency"] or unit
    return Quantity(-value if opening.strip("+") or closing else value, _SIGNS.get(unit, unit))


def first_number(text: str) -> Decimal | None:
    """In any text, such as `5 games (2 at home)`."""
    found = _FIRST.search(_normal(text))
    read = found and (read_quantity(found[0]) or read_quantity(found[0], ","))
    return read.value if read else None


def decimal_mark(text: str) -> Mark | Literal["either"] | None:
    """`1,5` and `1.000.000` show a comma, `1.234` may have either, and `12` has neither."""
    if len(text) > _LONGEST or not (found := _QUANTITY.fullmatch(_normal(text))):
        return None
    if "." not in (digits := found["digits"]) and "," not in digits:
        return None
    point, comma = (_WELL_FORMED[mark].fullmatch(digits) for mark in ".,")
    return "either" if point and comma else "." if point else "," if comma else None


def read_date(text: str, *, day_first: bool = True) -> str | None:
    """As ISO 8601, with as much as it gives: `2024-03`, `2024-03-07` or `2024-03-07 14:30`."""
    forms = (form.fullmatch(_normal(text)) for form in _DATES if len(text) <= _LONGEST)
    if not (found := next(filter(None, forms), None)):
        return None
    parts = found.groupdict()
    day, month, year = parts.get("day"), parts.get("month", ""), int(parts["year"])
    if "one" in parts:
        day, month = (parts["one"], parts["other"])[:: 1 if day_first else -1]
    if len(parts["year"]) == 2:
        year += 1900 if year >= _PIVOT else 2000
    try:
        when = date(year, _MONTHS.get(month.lower()) or int(month), int(day or 1)).isoformat()
    except ValueError:  # no month has that name, or that many days
        return None
    if not parts["hour"]:
        return when if day else when[:7]
    hour = int(parts["hour"])
    hour = hour % 12 + 12 * (parts["half"] in "Pp") if parts["half"] else hour
    return f"{when} {hour:02}{parts['rest']}"


def _measure(unit: str) -> tuple[str, Decimal]:
    """In prose `m` may as well be millions, which beside no currency it is not."""
    return unit_of("metre" if unit == "m" else unit)


def _normal(text: str) -> str:
    """A raised figure at the end is a footnote, and would otherwise become one more digit."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFKC", re.sub(r"(?<=[\d%)])[⁰¹²³⁴-⁹⁽⁾]+$", "", text)).strip()
