"""Sets out a sheet of any spreadsheet format, so that each row is cited by its number."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from citescout.core import limits
from citescout.documents.formats import too_much_unpacked
from citescout.documents.formats.writer import Writer, one_line
from citescout.documents.structure.grid import Cell
from citescout.documents.structure.table import Table, tables_of

_ROWS_ALONE = 5000
"""In a longer sheet a passage holds several rows, or that one sheet would swamp the index."""
_SHARED_CHARACTERS = 900

Place = tuple[int, int]
"""A row and a column, from 0."""


@dataclass
class Sheet:
    name: str
    cells: dict[Place, Cell] = field(default_factory=dict)
    """Those that show something. A merged one is at its top left."""
    comments: list[tuple[Place, str]] = field(default_factory=list)
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    """These two hold what the author hid, and not what a filter or a collapsed group does."""

    def merge(self, top: int, left: int, rows: int, columns: int) -> None:
        if cell := self.cells.get((top, left)):
            cell.rows, cell.columns = max(rows, 1), max(columns, 1)


def hidden_by_hand(
    hidden: set[int], levels: Mapping[int, int], filtered: Iterable[range] = ()
) -> set[int]:
    """Excel marks a row or column in the same way whatever hides it.

    `levels` says how many groups each is in. A group is collapsed if all of it is hidden.
    """
    by_hand = set(hidden)
    for level in set(levels.values()) - {0}:
        inside = sorted(n for n, depth in levels.items() if depth >= level)
        for _, run in groupby(enumerate(inside), lambda pair: pair[1] - pair[0]):
            if (group := {n for _, n in run}) <= hidden:
                by_hand -= group
    for rows in filtered:
        by_hand = {n for n in by_hand if n not in rows}
    return by_hand


def write_sheet(writer: Writer, sheet: Sheet) -> None:
    if sheet.is_hidden:
        writer.left_out["hidden sheet"] += bool(sheet.cells)
        return
    writer.left_out["hidden row"] += len(sheet.hidden_rows & {row for row, _ in sheet.cells})
    writer.left_out["hidden column"] += len(sheet.hidden_columns & {at for _, at in sheet.cells})
    numbers, grid = _grid(sheet)
    tables = tables_of(grid, is_sheet=True)
    writer.go_to("", sheet.name)
    writer.tables(tables, _places(sheet.name, numbers, tables))
    for (row, column), comment in sheet.comments:
        if row not in sheet.hidden_rows and column not in sheet.hidden_columns:
            at = bisect_left(numbers, row)
            cells = grid[at] if numbers[at : at + 1] == [row] else []
            beside = ", ".join([cell.text for cell in cells if cell.text][:2])
            writer.go_to(f"sheet {sheet.name}, row {row + 1}")
            writer.paragraph(one_line(f"Comment{f' on {beside}' * bool(beside)}: {comment}"))


def _grid(sheet: Sheet) -> tuple[list[int], list[list[Cell]]]:
    """What is shown, with the number that each of its rows has in the sheet."""
    in_row = Counter(row for row, _ in sheet.cells)
    merged = [(place, cell) for place, cell in sheet.cells.items() if cell.rows * cell.columns > 1]
    down = [range(top, top + cell.rows) for (top, _), cell in merged]
    across = [range(left, left + c.columns) for (top, left), c in merged if in_row[top] > 1]
    rows = _shown(set(in_row), down, sheet.hidden_rows)
    columns = _shown({column for _, column in sheet.cells}, across, sheet.hidden_columns)
    if len(rows) * len(columns) > limits.UNPACKED_BYTES // 10:
        raise too_much_unpacked()
    nothing, room = Cell(), limits.UNPACKED_BYTES
    grid = [[nothing] * len(columns) for _ in rows]
    plain = [(place, cell) for place, cell in sheet.cells.items() if cell.rows * cell.columns == 1]
    for (top, left), cell in (*plain, *merged):  # a merge hides the values that it covers
        first, last = bisect_left(rows, top), bisect_left(rows, top + cell.rows)
        start, end = bisect_left(columns, left), bisect_left(columns, left + cell.columns)
        cell.text, cell.rows, cell.columns = one_line(cell.text), last - first, end - start
        if (room := room - cell.rows * cell.columns * len(cell.text)) < 0:
            raise too_much_unpacked()
        for row in grid[first:last]:
            row[start:end] = [cell] * cell.columns
    return rows, grid


def _shown(used: set[int], merges: Iterable[range], hidden: set[int]) -> list[int]:
    """The rows or columns in which a cell begins, and one for each empty stretch between them."""
    reach: dict[int, int] = {}
    for merge in merges:
        reach[merge.start] = max(merge.stop, reach.get(merge.start, 0))
    shown: list[int] = []
    end = min(used, default=0)
    for start in sorted(used):
        gap = next((n for n in range(end, start) if n not in hidden), None)
        shown += [n for n in (gap, start) if n is not None and n not in hidden]
        end = max(end, reach.get(start, start + 1))
    return shown


def _places(name: str, numbers: Sequence[int], tables: Sequence[Table]) -> Callable[[int], str]:
    """Says where a row of the grid is. Rows that share a place share a passage."""
    shared: dict[int, str] = {}
    for table in tables if len(numbers) > _ROWS_ALONE else ():
        batch, size = list[int](), 0
        for record in table.records:
            batch.append(record.row)
            size += sum(len(cell) + 3 for cell in record.cells)
            if size > _SHARED_CHARACTERS or record is table.records[-1]:
                place = f"sheet {name}, rows {numbers[batch[0]] + 1}-{numbers[batch[-1]] + 1}"
                shared |= dict.fromkeys(batch if len(batch) > 1 else (), place)
                batch, size = [], 0
    return lambda row: shared.get(row) or f"sheet {name}, row {numbers[row] + 1}"
