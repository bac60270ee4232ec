"""Sets out a sheet of any spreadsheet format, so that each row is cited by its number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from citescout.core import limits
from citescout.documents.formats import too_much_unpacked
from citescout.documents.formats.writer import Writer, table_row
from citescout.documents.structure.grid import (
    Cell,
    Row,
    header_of,
    is_bold,
    may_name_columns,
    names_of,
    texts_of,
    with_groups,
)

_ROWS_ALONE = 5000
"""In a longer sheet a passage holds several rows, or that one sheet would swamp the index."""
_SHARED_CHARACTERS = 900
_MERGED_PLACES = 100_000
_TOP_ROWS = 6
_NO_FIGURE = re.compile(r"n/a|n\.a\.|tb[acd]|none|free|unlimited|on request|yes|[-–—]", re.I)
"""What stands in for a figure, and so is a value and not the name of a column."""


@dataclass
class Sheet:
    name: str
    cells: dict[tuple[int, int], Cell] = field(default_factory=dict)
    """Those that show something, by row and column from 0. A merged one is at its top left."""
    comments: list[tuple[int, str]] = field(default_factory=list)
    is_hidden: bool = False

    def merge(self, top: int, left: int, rows: int, columns: int) -> None:
        if (cell := self.cells.get((top, left))) and rows * columns <= _MERGED_PLACES:
            cell.rows, cell.columns = rows, columns


def write_sheet(writer: Writer, sheet: Sheet) -> None:
    if sheet.is_hidden:
        writer.left_out["hidden sheet"] += bool(sheet.cells)
        return
    rows = _rows(sheet)
    room = _SHARED_CHARACTERS if len(rows) > _ROWS_ALONE else 0

    def write(first: int, last: int, heading: str, text: str, gap: str = "\n\n") -> None:
        which = f"row {first + 1}" if first == last else f"rows {first + 1}-{last + 1}"
        writer.go_to(f"sheet {sheet.name}, {which}", heading)
        writer._add("paragraph", writer.write(text, gap), text)

    for numbers in _tables(rows):
        # Columns that only another table uses are no part of this one.
        columns = sorted({column for n in numbers for column in rows[n]})
        if len(numbers) * len(columns) > limits.UNPACKED_BYTES // 10:
            raise too_much_unpacked()
        grid: Sequence[Row] = [[rows[n].get(c) or Cell() for c in columns] for n in numbers]
        grid = _with_tiers(grid)
        titles = _titles(grid)
        for n, row in zip(numbers[:titles], grid, strict=False):
            write(n, n, sheet.name, " ".join(w for cell in _filled(row) for w in cell.text.split()))
        numbers, grid = numbers[titles:], grid[titles:]
        header, heading, gap = _header(grid), sheet.name, "\n\n"
        grid = with_groups(grid, range(header))
        if header:
            names = names_of(grid[:header])
            heading, gap = f"{sheet.name} > {', '.join(filter(None, names))}", "\n"
            text = f"{table_row(names)}\n{'|---' * len(names)}"
            write(numbers[0], numbers[header - 1], heading, text)
        lines = [table_row(texts_of(row)) for row in grid[header:]]
        for start, end in _batches(lines, room):
            text = "\n".join(lines[start:end])
            write(numbers[header + start], numbers[header + end - 1], heading, text, gap)
            gap = "\n"
    for row_number, comment in sheet.comments:
        beside = ", ".join(cell.text for cell in list(rows.get(row_number, {}).values())[:2])
        write(
            row_number, row_number, sheet.name, " ".join(f"Comment on {beside}: {comment}".split())
        )


def _rows(sheet: Sheet) -> dict[int, dict[int, Cell]]:
    """Only the rows and columns in which some cell begins, since a merge may run far past them."""
    used_rows, used_columns = ({place[axis] for place in sheet.cells} for axis in (0, 1))
    rows: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
    room = limits.UNPACKED_BYTES
    for (top, left), cell in sorted(sheet.cells.items()):
        if (room := room - cell.rows * cell.columns * len(cell.text)) < 0:
            raise too_much_unpacked()
        for row in filter(used_rows.__contains__, range(top, top + cell.rows)):
            for column in filter(used_columns.__contains__, range(left, left + cell.columns)):
                rows[row].setdefault(column, cell)
    return dict(sorted(rows.items()))


def _tables(rows: dict[int, dict[int, Cell]]) -> Iterator[list[int]]:
    """The numbers of each table's rows. After an empty row, a row of names begins a new table."""
    numbers, start = list(rows), 0
    for n in range(1, len(numbers)):
        if all(cell.is_header for cell in rows[numbers[n]].values()) and n > start + 1:
            yield numbers[start:n]
            start = n
        elif numbers[n] > numbers[n - 1] + 1:
            ahead = [_filled(list(rows[number].values())) for number in numbers[n : n + 4]]
            full = [row for row in ahead if len(row) > 1]
            if len(full) > 1 and _is_new_header(full[0], full[1]):
                yield numbers[start:n]
                start = n
    if numbers:
        yield numbers[start:]


def _is_new_header(row: Row, below: Row) -> bool:
    names, values = ([cell.text for cell in cells] for cells in (row, below))
    stands_out = is_bold(row) or (
        len(row) >= len(below) and not is_bold(below) and not may_name_columns(values)
    )
    return may_name_columns(names) and stands_out and not any(map(_NO_FIGURE.fullmatch, names))


def _with_tiers(grid: Sequence[Row]) -> Sequence[Row]:
    """Over `Units, Price, Units, Price`, a year holds for the empty cells to its right too.

    Excel can centre it across them without merging, and a pivot table leaves them empty.
    """
    for n, (row, below) in enumerate(pairwise(grid[:_TOP_ROWS])):
        names = [cell.text for cell in _filled(below)]
        repeated = {name for name in names if names.count(name) > 1}
        if not may_name_columns(names):
            break
        if len(repeated) > 1 and all(cell.columns == 1 for cell in row):
            starts = [at for at, cell in enumerate(row) if cell.text and below[at].text in repeated]
            if len(starts) > 1 and len({below[at].text for at in starts}) == 1:
                tier = list(row)
                for at in range(starts[0] + 1, len(row)):
                    if not row[at].text and below[at].text in repeated:
                        tier[at] = tier[at - 1]
                        tier[at].columns += 1
                return [*grid[:n], tier, *grid[n + 1 :]]
    return grid


def _titles(grid: Sequence[Row]) -> int:
    """How many rows stand above the table. Exports begin with a title, a date or an author."""
    widths = [sum(bool(cell.text) for cell in row) * (len(_filled(row)) > 1) for row in grid]
    usual = median_low([width for width in widths[:50] if width] or [1])
    first = next((n for n, width in enumerate(widths) if width > usual / 2), len(grid))
    if first + 2 < len(grid) and widths[first] < widths[first + 1]:
        row, below = grid[first : first + 2]
        names = [cell.text for cell in below]
        is_named = below[0].is_header or (is_bold(below) and may_name_columns(names))
        return first + (is_named and all(cell.columns == 1 for cell in row))
    return first


def _header(grid: Sequence[Row]) -> int:
    """How many rows name the columns. In a sheet even two columns usually have names."""
    if len(grid) > 1:
        is_form = len(grid[0]) == 2 and grid[0][0].text.endswith(":")
        if is_bold(grid[0]) or (may_name_columns([cell.text for cell in grid[0]]) and not is_form):
            for cell in grid[0]:
                cell.is_header = True
    found = header_of(grid)
    return found.stop if found.start == 0 else 0


def _filled(row: Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _batches(lines: Sequence[str], room: int) -> Iterator[tuple[int, int]]:
    start = size = 0
    for end, line in enumerate(lines, 1):
        if (size := size + len(line)) > room or end == len(lines):
            yield start, end
            start, size = end, 0
