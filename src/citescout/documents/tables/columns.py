"""Gives each column of a table one type, and each of its cells a value of that type or none."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal
from unicodedata import normalize

from citescout.documents.structure.cells import NOT_CALCULATED, Type, type_of
from citescout.text.figures import scale_in
from citescout.text.quantities import Mark, Quantity, decimal_mark, read_date, read_quantity

Value = int | float | str | None

_CODE = re.compile(r"0\d+|\d{16,}")
"""A postcode or an account number would lose its zeros, or its last digits."""
BRACKETED = re.compile(r"\(\d+\)")
"""In accounts it is negative. Elsewhere it is a rank, a running count or an aside."""
_ACCOUNTS = re.compile(
    r"[$€£¥]|\b(?:amount|balance|cash|change|cost|earning|expense|income|net|profit|variance)s?\b",
    re.IGNORECASE,
)
_MOST_UNITS = 4
"""With more words than that after its figures, a column holds addresses or the like."""
_TRIED = 200
"""Distinct cells that show a column to be text, if none of them is anything else."""


@dataclass(frozen=True)
class Column:
    title: str
    kind: Literal["text", "number", "date"]
    cells: Sequence[str]
    values: Mapping[str, Value]
    """By the text of a cell. One that is blank, or can't be read as the kind, has none."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The unit of each value that has one."""
    remark: str = ""
    """How it was read, where a person might have read it otherwise."""
    is_lossy: bool = False
    """Whether some cell says more than its value does."""
    stored: Mapping[int, Value] = field(default_factory=dict)
    """By position, since a spreadsheet shows many values as the same text."""

    def value(self, position: int) -> Value:
        return self.stored.get(position, self.values.get(self.cells[position]))

    def is_unread(self, cell: str) -> bool:
        """Whether it holds something, and yet has no value."""
        return cell not in self.values and not is_blank(cell)


@dataclass(frozen=True)
class Style:
    """How a whole table writes its figures."""

    mark: Mark
    is_guess: bool
    labels: str = ""


def is_blank(cell: str) -> bool:
    """Empty, or a dash or `n/a`. A formula's error stands for a value that is missing."""
    is_error = cell.startswith("#") or cell == NOT_CALCULATED
    return not (is_error or cell[-1:].isdigit()) and type_of(cell) is Type.NONE


def mark_shown(cells: Iterable[str]) -> Mark | None:
    """The decimal mark that most of those cells have which can be read in only one way."""
    votes = Counter(decimal_mark(cell) for cell in cells if "." in cell or "," in cell)
    return "," if votes[","] > votes["."] else "." if votes["."] else None


def typed(
    title: str, cells: Sequence[str], stored: Mapping[int, float | str], style: Style
) -> Column:
    """Of numbers or of dates, if most of what it holds is."""
    counts = Counter(cells)
    filled = [cell for cell in counts if not is_blank(cell)]
    tried = filled[:: len(filled) // _TRIED + 1]

    def is_most(column: Column) -> bool:
        """By its cells, or by its distinct ones, as where most say `not recorded`."""
        read = sum(counts[cell] for cell in column.values)
        return 2 * read > sum(counts[c] for c in filled) or 3 * len(column.values) > 2 * len(filled)

    days = {n: value for n, value in stored.items() if isinstance(value, str)}
    if days or any(read_date(cell) or read_date(cell, day_first=False) for cell in tried):
        dates = _dates(title, cells, filled, days, day_first=style.mark == ",")
        if is_most(dates):
            return dates
    has_codes = any(map(_CODE.fullmatch, filled))
    figures = {n: Decimal(str(value)) for n, value in stored.items() if n not in days}
    if not has_codes and (figures or any(read_quantity(c) or decimal_mark(c) for c in tried)):
        own = mark_shown(tried) or mark_shown(filled)
        style = replace(style, mark=own, is_guess=False) if own else style
        numbers = _numbers(title, cells, filled, figures, style)
        if (
            is_most(numbers)
            and len(set(filter(str.isalpha, numbers.units.values()))) <= _MOST_UNITS
        ):
            return numbers
    return text_column(title, cells)


def text_column(title: str, cells: Sequence[str]) -> Column:
    """An accent that was saved apart from its letter must still match one that is typed."""
    return Column(title, "text", cells, {c: normalize("NFC", c) for c in dict.fromkeys(cells) if c})


def as_value(number: Decimal) -> int | float:
    is_whole = number == number.to_integral_value() and abs(number) < 2**63
    return int(number) if is_whole else float(number)


def _dates(
    title: str,
    cells: Sequence[str],
    filled: Sequence[str],
    stored: Mapping[int, str],
    *,
    day_first: bool,
) -> Column:
    """Days come first or second, whichever lets more of the cells be read, or read as stored."""
    known = {cells[n]: date for n, date in stored.items()}
    usual, other = (
        {cell: date for cell in filled if (date := read_date(cell, day_first=order))}
        for order in (day_first, not day_first)
    )
    fits = [len(read) + len(read.items() & known.items()) for read in (usual, other)]
    values = (other if fits[1] > fits[0] else usual) | known
    unsure = (
        c for c in usual if fits[0] == fits[1] and c not in known and usual[c] != other.get(c)
    )
    remark = f"{cell} was read as {values[cell]}" if (cell := next(unsure, "")) else ""
    return Column(title, "date", cells, values, {}, remark, len(values) < len(filled), stored)


def _numbers(
    title: str,
    cells: Sequence[str],
    filled: Sequence[str],
    stored: Mapping[int, Decimal],
    style: Style,
) -> Column:
    """All in its commonest unit, as far as they can be converted."""
    read = {cell: found for cell in filled if (found := read_quantity(cell, style.mark))}
    known, remarks = {cells[n]: value for n, value in stored.items()}, dict[str, str]()
    if bracketed := [c for c in read if c[0] == "(" and BRACKETED.fullmatch(c) and c not in known]:
        if not _is_of_accounts(f"{style.labels} {title}", cells, read):
            read = {c: read[c] for c in read if c in known or not BRACKETED.fullmatch(c)}
        elif all(cell.strip("()").isdigit() for cell in read):
            remarks["sign"] = f"{bracketed[0]} was read as {read[bracketed[0]].value}"
    is_lossy = len(read) < len(filled)
    rounded = (n for n in stored if cells[n] in read and read[cells[n]].value != stored[n])
    if (at := next(rounded, None)) is not None:
        remarks["stored"] = (
            f"stored values were used, such as {as_value(stored[at])} for {cells[at]}"
        )
    read = {c: Quantity(value) for c, value in known.items() if not is_blank(c)} | read
    named = Counter(quantity.unit for quantity in read.values() if quantity.unit)
    unit = max(named, key=named.__getitem__, default="")
    exact = {
        n: as_value(_in_unit(Quantity(value, read[cells[n]].unit), unit).value)
        if len(named) > 1 and cells[n] in read
        else as_value(value)
        for n, value in stored.items()
    }
    for cell, quantity in read.items() if len(named) > 1 else ():
        read[cell] = _in_unit(quantity, unit)
        if read[cell].value != quantity.value:
            remarks.setdefault("unit", f"{cell} was read as {as_value(read[cell].value)} {unit}")
    # Few would take 1,234 for less than two, but many 1.234 for more than a thousand.
    unsure = (c for c in read if decimal_mark(c) == "either" and (style.mark == "," or "." in c))
    if style.is_guess and (cell := next((c for c in unsure if c not in known), "")):
        remarks["mark"] = f"{cell} was read as {as_value(read[cell].value)}"
    values = {cell: as_value(quantity.value) for cell, quantity in read.items()}
    units = {cell: quantity.unit for cell, quantity in read.items() if quantity.unit}
    are_versions = any(f"{cell}0" in read for cell in read if re.fullmatch(r"\d+\.\d", cell))
    is_lossy = is_lossy or len(named) > 1 or are_versions
    remark = ", and ".join(remarks.values())
    return Column(title, "number", cells, values, units, remark, is_lossy, exact)


def _in_unit(quantity: Quantity, unit: str) -> Quantity:
    """As it is, if it can't be converted."""
    is_same = quantity.unit.removesuffix("s") == unit.removesuffix("s")
    value = quantity.value if is_same else quantity.converted(unit)
    return quantity if value is None else Quantity(value, unit)


def _is_of_accounts(labels: str, cells: Sequence[str], read: Mapping[str, Quantity]) -> bool:
    """By its labels, by amounts that are more than counts, or by adding up to its last cell."""
    *parts, last = (read[cell].value for cell in cells if cell in read)
    are_amounts = any(quantity.unit or decimal_mark(cell) for cell, quantity in read.items())
    return are_amounts or sum(parts) == last or bool(_ACCOUNTS.search(labels) or scale_in(labels))
