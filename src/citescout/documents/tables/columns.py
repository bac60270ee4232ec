"""Gives each column of a table one type, and each of its cells a value of that type or none."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from citescout.documents.structure.cells import NOT_CALCULATED, Type, type_of
from citescout.text.quantities import Mark, Quantity, decimal_mark, read_date, read_quantity

Value = int | float | str | None

_CODE = re.compile(r"0\d+|\d{16,}")
"""A postcode or an account number would lose its zeros, or its last digits."""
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

    def is_unread(self, cell: str) -> bool:
        """Whether it holds something, and yet has no value."""
        return cell not in self.values and not is_blank(cell)


def is_blank(cell: str) -> bool:
    """Empty, or a dash or `n/a`. A formula's error stands for a value that is missing."""
    is_error = cell.startswith("#") or cell == NOT_CALCULATED
    return not (is_error or cell[-1:].isdigit()) and type_of(cell) is Type.NONE


def mark_shown(cells: Iterable[str]) -> Mark | None:
    """The decimal mark that most of those cells have which can be read in only one way."""
    votes = Counter(decimal_mark(cell) for cell in cells if "." in cell or "," in cell)
    return "," if votes[","] > votes["."] else "." if votes["."] else None


def typed(title: str, cells: Sequence[str], mark: Mark, *, is_guess: bool) -> Column:
    """Of numbers or of dates, if most of what it holds is. `mark` is that of the whole table."""
    counts = Counter(cells)
    filled = [cell for cell in counts if not is_blank(cell)]
    tried = filled[:: len(filled) // _TRIED + 1]

    def is_most(column: Column) -> bool:
        """By its cells, or by its distinct ones, as where most say `not recorded`."""
        read = sum(counts[cell] for cell in column.values)
        return 2 * read > sum(counts[c] for c in filled) or 3 * len(column.values) > 2 * len(filled)

    if any(read_date(cell) or read_date(cell, day_first=False) for cell in tried):
        dates = _dates(title, cells, filled, day_first=mark == ",")
        if is_most(dates):
            return dates
    has_codes = any(map(_CODE.fullmatch, filled))
    if not has_codes and any(read_quantity(cell) or decimal_mark(cell) for cell in tried):
        own = mark_shown(tried) or mark_shown(filled)
        numbers = _numbers(title, cells, filled, own or mark, is_guess=is_guess and not own)
        if (
            is_most(numbers)
            and len(set(filter(str.isalpha, numbers.units.values()))) <= _MOST_UNITS
        ):
            return numbers
    return Column(title, "text", cells, {cell: cell for cell in counts if cell})


def as_value(number: Decimal) -> int | float:
    is_whole = number == number.to_integral_value() and abs(number) < 2**63
    return int(number) if is_whole else float(number)


def _dates(title: str, cells: Sequence[str], filled: Sequence[str], *, day_first: bool) -> Column:
    """Days come first or second, whichever lets more of the cells be read."""
    usual, other = (
        {cell: date for cell in filled if (date := read_date(cell, day_first=order))}
        for order in (day_first, not day_first)
    )
    values = max(usual, other, key=len)
    unsure = (c for c in usual if len(usual) == len(other) and usual[c] != other.get(c))
    remark = f"{cell} was read as {values[cell]}" if (cell := next(unsure, "")) else ""
    return Column(title, "date", cells, values, {}, remark, len(values) < len(filled))


def _numbers(
    title: str, cells: Sequence[str], filled: Sequence[str], mark: Mark, *, is_guess: bool
) -> Column:
    """All in its commonest unit, as far as they can be converted."""
    read = {cell: found for cell in filled if (found := read_quantity(cell, mark))}
    named = Counter(quantity.unit for quantity in read.values() if quantity.unit)
    unit, remarks = max(named, key=named.__getitem__, default=""), dict[str, str]()
    for cell, quantity in read.items() if len(named) > 1 else ():
        if quantity.unit.removesuffix("s") == unit.removesuffix("s"):
            read[cell] = Quantity(quantity.value, unit)
        elif (value := quantity.converted(unit)) is not None:
            read[cell] = Quantity(value, unit)
            remarks.setdefault("unit", f"{cell} was read as {as_value(value)} {unit}")
    # Few would take 1,234 for less than two, but many 1.234 for more than a thousand.
    unsure = (c for c in read if decimal_mark(c) == "either" and (mark == "," or "." in c))
    if is_guess and (cell := next(unsure, "")):
        remarks["mark"] = f"{cell} was read as {as_value(read[cell].value)}"
    values = {cell: as_value(quantity.value) for cell, quantity in read.items()}
    units = {cell: quantity.unit for cell, quantity in read.items() if quantity.unit}
    are_versions = any(f"{cell}0" in read for cell in read if re.fullmatch(r"\d+\.\d", cell))
    is_lossy = len(read) < len(filled) or len(named) > 1
    remark = ", and ".join(remarks.values())
    return Column(title, "number", cells, values, units, remark, is_lossy or are_versions)
