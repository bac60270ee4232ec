"""The one model of a table. Every format hands in a grid of cells, and gets the tables in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.structure.cells import (
    PERIODS,
    Line,
    Type,
    column_types,
    has_year,
    is_unit,
    lines_of,
    type_of,
    types_above,
    types_below,
)
from citescout.documents.structure.grid import Cell, Row, lay_out
from citescout.documents.structure.groups import Record, Text, read_body
from citescout.documents.structure.headers import (
    MOST_TIERS,
    begins_table,
    column_names,
    header_end,
    is_plausible,
    is_proven,
)

Rows = Sequence[tuple[int, Row]]
"""A part of the grid, with the number that each row has in the whole."""

_MOST_TITLES = 4
_LONGEST_PREAMBLE = 12
_DEEPEST_CUT = 3
_NEAR = 30
"""As many rows or columns as it takes to see what kind of table they are."""
_MOST_PADDED = 1_000_000
_COLONS = (":", "：")
_ASIDE = re.compile(r"(.+?)\s*([(（][^()（）]+[)）])")


@dataclass(slots=True)
class Table:
    captions: list[Text] = field(default_factory=list)
    units: list[Text] = field(default_factory=list)
    """Such as `in thousands of USD`."""
    header: range = range(0)
    """Its rows in the grid."""
    columns: tuple[str, ...] = ()
    """A name for each cell of a record. There are none if the layout doesn't show any."""
    records: list[Record] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    """Whatever else stands above, in or under it."""


def tables_of(grid: Sequence[Row], *, is_sheet: bool = False) -> list[Table]:
    """In reading order. In a sheet or a CSV file, even two columns are expected to have names."""
    has_empty_header = grid and grid[0] and all(c.is_header and not c.text for c in grid[0])
    least = inf if has_empty_header else 2 if is_sheet else 3
    tables = list(_tables(_numbered(grid), least, _DEEPEST_CUT))
    _share_title(tables, grid)
    return tables


def in_words(columns: Sequence[str], cells: Sequence[str]) -> str:
    """`Plan: Starter, Storage: 50 GB`. In a form, a cell that ends in a colon names the next."""
    parts: list[str] = []
    for name, cell in zip(columns or [""] * len(cells), cells, strict=True):
        if not cell:
            continue
        if name:
            parts.append(f"{name.rstrip(':')}: {cell}")
        elif parts and parts[-1].endswith(_COLONS) and not cell.endswith(_COLONS):
            parts[-1] += f" {cell}"
        else:
            parts.append(cell)
    return ", ".join(parts)


def in_one_line(rows: Sequence[Row]) -> str:
    """A table within a cell, with each value after the name of its column."""
    parts: set[Text] = set()
    for table in tables_of(lay_out(rows)):
        parts.update(table.captions, table.units, table.notes)
        for record in table.records:
            parts.update(group for group in record.groups if group.text not in record.cells)
            parts.add(Text(record.row, in_words(table.columns, record.cells)))
    return "; ".join(part.text for part in sorted(parts))


def _numbered(grid: Sequence[Row]) -> Rows:
    """Every row is padded to the widest. So the end of a far wider one becomes a single cell."""
    width = _NEAR + 4 * sum(map(len, grid)) // max(len(grid), 1)

    def cut(row: Row) -> Row:
        rest = ", ".join(cell.text for cell in dict.fromkeys(row[width:]) if cell.text)
        return [*row[:width], Cell(rest)]

    is_large = len(grid) * max(map(len, grid), default=0) > _MOST_PADDED
    return [(n, cut(row) if is_large and row[width:] else row) for n, row in enumerate(grid)]


def _tables(rows: Rows, least: float, cuts: int) -> Iterator[Table]:
    """Cuts down and across by turns, since tables may stand side by side in only some rows.

    With at least `least` columns, a first row of words needs no other sign of being a header.
    """
    if cuts and len(parts := _side_by_side(rows)) > 1:
        for part in parts:
            yield from _tables(part, 2, cuts - 1)
        return
    lines = lines_of(rows)
    bands = list(_stacked(lines, least))
    above = Table()
    for band, header in bands:
        own = rows[band[0].number - rows[0][0] : band[-1].number - rows[0][0] + 1]
        if cuts and len(bands) > 1 and len(_side_by_side(own)) > 1:
            yield from _tables(own, least, cuts - 1)
            continue
        table = _table(band, header)
        goes_on = not band[0].follows_gap or not above.columns or table.columns == above.columns
        if goes_on and not table.captions:
            table.captions, table.units = [*above.captions], table.units or [*above.units]
        yield (above := table)


def _side_by_side(rows: Rows) -> list[Rows]:
    """Cuts at each empty column that has a table on either side. Others only give room."""
    full = (row for _, row in rows if len({cell for cell in row if cell.text}) > 1)
    used = sorted({at for row in full for at, cell in enumerate(row) if cell.text})
    gaps = [right for left, right in pairwise(used) if right > left + 1]

    def part(start: int, end: int | None) -> Rows:
        """A cell that is merged across the cut belongs to the left."""
        return [
            (n, [Cell() if start and c is row[start - 1] else c for c in row[start:end]])
            for n, row in rows
        ]

    cuts = [0]
    for start, end in pairwise([*gaps, None]):
        if start:
            left = part(max(cuts[-1], start - _NEAR), start)
            cuts += [start] * _stand_apart(lines_of(left), lines_of(part(start, end)))
    ends = [*cuts[1:], None]
    return [part(*bounds) for bounds in zip(cuts, ends, strict=True)] if cuts[1:] else [rows]


def _stand_apart(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Whether the rows on the right have names of their own, or don't line up with the left's."""
    left, right = ([line for line in side if not line.is_lone] for side in (left, right))
    if len(left) < 2 or len(right) < 2:
        return False
    types = types_below(right, 0)
    if types.get(0) is Type.FIGURE:
        is_twin = right[0].stub and right[0].stub == left[0].stub
        return bool(is_twin) or right[-1].number > left[-1].number + 1
    names = [line.stub for line in right[1:] if line.stub]
    are_keys = len(set(names)) > 0.7 * (len(right) - 1)
    lines_up = (left[0].number, left[-1].number) == (right[0].number, right[-1].number)
    is_twin = right[0].stub == left[0].stub
    return is_twin or (are_keys and (Type.FIGURE in types.values() or not lines_up))


def _stacked(lines: Sequence[Line], least: float) -> Iterator[tuple[Sequence[Line], range]]:
    """The lines of each table, from its titles to its notes, and which of them are its header."""
    start = at = 0
    while start < len(lines):
        first = next((n for n in range(at, len(lines)) if not lines[n].is_lone), len(lines))
        header = _header(lines, start, first, least)
        following = range(max(header.stop, first + 1), len(lines))
        at = next((n for n in following if _ends(lines, header, first, n)), len(lines))
        end = _titles_start(lines, header.stop, at)
        is_followed = at < len(lines)
        if is_followed and header and end == header.stop:
            continue  # with no rows under it, it is a title of the next
        if is_followed and not start and _is_preamble(lines, first, end, at):
            header = range(first, first)
        yield lines[start:end], range(header.start - start, header.stop - start)
        start = end


def _header(lines: Sequence[Line], start: int, first: int, least: float) -> range:
    """`first` is the first line of several cells. If there is no header, the body begins there."""
    top = first  # a name over several columns stands alone, as a title does, but further right
    while top > max(start, first - MOST_TIERS) and lines[top - 1].is_lone:
        if lines[top - 1].indent < 1 or (top < len(lines) and lines[top].follows_gap):
            break
        top -= 1
    if first + 1 < len(lines):
        is_declared = any(line.is_marked for line in lines[max(start, first - _NEAR) : first])
        is_expected = len(lines[first].cells) >= least and not is_declared
        if is_proven(lines, first) or (is_expected and is_plausible(lines, first)):
            return range(top, header_end(lines, first))
    if top < first < len(lines) and (lines[top].is_marked or len(lines[top].cells) == 2):
        return range(top, top + 1)
    if first == len(lines) and start + 1 < first and lines[start].is_marked:
        return range(start, start + 1)  # a table of one column
    # With no header between them, a line alone is like any others below: a group, and no title.
    heads_group = any(line.is_lone for line in lines[first : first + _NEAR][:-1])
    body = first - (heads_group and first > start)
    return range(body, body)


def _ends(lines: Sequence[Line], header: range, first: int, at: int) -> bool:
    """Whether another table begins at the line, with a header or without."""
    if begins_table(lines, range(min(header.start, first), header.stop), at):
        return True
    if not (header and lines[at].follows_gap) or lines[at].is_lone or at + 1 == len(lines):
        return False
    above, here = types_above(lines, header.stop, at), column_types(lines[at : at + 2])
    changes = [{kind, here.get(n, kind)} for n, kind in above.items()]
    return changes.count({Type.TEXT, Type.FIGURE}) > len(changes) / 2


def _titles_start(lines: Sequence[Line], body: int, at: int) -> int:
    """Lines that touch the table above and stand off from the next are the first one's notes."""
    start = at
    while body < start and at < len(lines) and lines[start - 1].is_lone:
        start -= 1
    return next((n for n in range(start, at + (at < len(lines))) if lines[n].follows_gap), start)


def _is_preamble(lines: Sequence[Line], first: int, end: int, next_header: int) -> bool:
    """Whether the few lines before an export's table are names and values, such as its account."""
    line = lines[first]
    if end - first > _LONGEST_PREAMBLE or line.is_marked or line.is_bold:
        return False
    is_pair = len(line.filled) == 2 < len(lines[next_header].filled)
    return is_pair or not any(other.has_figure for other in lines[first:end])


def _table(lines: Sequence[Line], header: range) -> Table:
    table, body = Table(), lines[header.stop :]
    if header:
        used = [line for line in lines[header.start :] if not line.is_lone] or body
        columns = [n for n in range(len(body[0].cells)) if any(u.cells[n].text for u in used)]
    elif body:
        columns = [n for n in range(len(body[0].cells)) if any(u.cells[n].text for u in body)]
    else:
        return Table(notes=[Text(line.number, line.text) for line in lines])
    if len(columns) < len(body[0].cells):  # the others are those of a table above or below
        lines = [_narrowed(line, columns) for line in lines]
        body = lines[header.stop :]
    types = types_below(lines, header.stop - 1)
    titles, tiers = _titles(lines[: header.start], table), list[Sequence[Cell]]()
    opening: list[Line] = []
    for at in header:
        line, cells = lines[at], list(lines[at].cells)
        if is_unit(line.stub) and types.get(0) is not Type.FIGURE and len(cells) > 1:
            _add_title(table, line.number, line.stub)
            cells[0] = Cell()
        names = [cell for cell in dict.fromkeys(cells) if cell.text]
        is_alone = len(names) == 1 and len(header) > 1 and names[0].columns == 1
        if line.is_lone and line.filled[0] not in line.cells:
            titles.append(line)
        elif is_alone and is_unit(names[0].text):
            _add_title(table, line.number, names[0].text)
        elif is_alone and at == header.start and _is_period(names[0].text, lines[at + 1]):
            is_first_of_several = any(n.is_lone and n.indent > 0 and has_year(n.text) for n in body)
            (opening if is_first_of_several else titles).append(replace(line, filled=names))
        elif names:
            tiers.append(cells)
    for line in titles:
        for text in [c.text for c in line.filled] if _has_unit(line) else [line.text]:
            _add_title(table, line.number, text)
    if tiers:
        table.header = range(lines[header.start].number, lines[header.stop - 1].number + 1)
        table.columns = column_names(tiers, types)
    for found in read_body(body, types, opening, "".join(table.columns[:1])):
        if isinstance(found, Record):
            table.records.append(found)
        else:
            table.notes.append(found)
    if not table.records:
        return Table(notes=[Text(line.number, line.text) for line in lines])
    return table


def _narrowed(line: Line, columns: Sequence[int]) -> Line:
    indent = sum(n < line.indent for n in columns) if line.indent >= columns[0] else -1
    return replace(line, cells=[line.cells[n] for n in columns], indent=indent)


def _is_period(text: str, below: Line) -> bool:
    """Whether it says when, for all of the columns."""
    return has_year(text) and not any(type_of(cell.text) in PERIODS for cell in below.filled)


def _has_unit(line: Line) -> bool:
    return any(is_unit(cell.text) for cell in line.filled)


def _titles(lines: Sequence[Line], table: Table) -> list[Line]:
    """Those of the lines above a table that name it. Where there are many, the rest are prose."""
    titles = [line for line in lines if len(line.text) <= HEADING_CHARACTERS]
    titles = [line for line in titles if any(map(str.isalnum, line.text))]
    if len(titles) > _MOST_TITLES:
        marked = [line for line in titles[1:] if line.is_bold or _has_unit(line)]
        titles = [titles[0], *marked[1 - _MOST_TITLES :]]
    kept = {line.number for line in titles}
    table.notes += (Text(line.number, line.text) for line in lines if line.number not in kept)
    return titles


def _add_title(table: Table, row: int, text: str) -> None:
    if not is_unit(text) and (found := _ASIDE.fullmatch(text)) and is_unit(found[2]):
        table.captions.append(Text(row, found[1]))
        text = found[2]
    if is_unit(text):
        is_bracketed = _ASIDE.fullmatch(f"_{text}") and text[0] in "(（"
        table.units.append(Text(row, text[1:-1] if is_bracketed else text))
    else:
        table.captions.append(Text(row, text))


def _share_title(tables: Sequence[Table], grid: Sequence[Row]) -> None:
    """What stands at the very top, set off by an empty row, is the title of every table."""
    if len(tables) < 2 or not (titles := sorted([*tables[0].captions, *tables[0].units])):
        return
    filled = [sum(bool(cell.text) for cell in set(row)) for row in grid[: titles[-1].row + 2]]
    gap = next((n for n in range(titles[0].row, len(filled)) if filled[n] != 1), 0)
    if filled[gap]:
        return
    has_own = titles[-1].row > gap
    captions, units = (
        [t for t in own if t.row < gap] for own in (tables[0].captions, tables[0].units)
    )
    for table in tables[1:]:
        if table.records and (has_own or not table.captions):
            table.captions = sorted({*captions, *table.captions})
            table.units = table.units or units
