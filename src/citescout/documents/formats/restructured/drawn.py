"""The cells of the tables that reStructuredText draws: grid tables and simple ones."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise

from citescout.documents.formats.markup.lines import Lines, span_of
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell

GRID_RULE = re.compile(r"\+(?:[-=]++\+)++")
SIMPLE_RULE = re.compile(r"=++(?: ++=++)++")
_UNDERLINE = re.compile(r"[-=][-= ]*")

Rows = list[tuple[list[Cell], Span]]
"""Each with the cells that begin in it."""
CellReader = Callable[[str], Cell]
_Columns = Sequence[str]


def grid_table(lines: Lines, cell_of: CellReader) -> Rows:
    """A cell reaches right to the next bar, and down to the next rule beneath it."""
    drawn = [_in_columns(line.text) for line in lines]
    walls, rules = {0}, []
    for y, line in enumerate(drawn):
        shape = "".join(column[:1] or " " for column in line)
        if parts := [rule for rule in GRID_RULE.finditer(shape) if rule.start() in walls]:
            rules.append(y)
            walls.update(x for rule in parts for x in range(*rule.span()) if shape[x] == "+")
    xs = sorted(walls)
    if rules[-1] < len(lines) - 1:
        rules.append(len(lines))
    head = next((y for y in rules[1:-1] if lines[y].text.startswith("+=")), 0)
    rows: Rows = []
    taken: set[tuple[int, int]] = set()
    for row, (top, bottom) in enumerate(pairwise(rules)):
        cells = []
        for column in range(len(xs) - 1):
            if (row, column) in taken:
                continue
            right = column + 1
            while right < len(xs) - 1 and not _is_wall(drawn[top + 1 : bottom], xs[right]):
                right += 1
            inside = slice(xs[column] + 1, xs[right])
            below = row + 1
            while below < len(rules) - 1 and not _is_rule(drawn[rules[below]][inside]):
                below += 1
            taken.update((y, x) for y in range(row, below) for x in range(column, right))
            cell = cell_of("\n".join("".join(s[inside]) for s in drawn[top + 1 : rules[below]]))
            cell.rows, cell.columns, cell.is_header = below - row, right - column, top < head
            cells.append(cell)
        rows.append((cells, span_of(lines[top + 1 : bottom] or lines[top : top + 1])))
    return rows


def simple_table(lines: Lines, cell_of: CellReader) -> Rows:
    """A line with nothing in the first column continues the row above it."""
    starts = [rule.start() for rule in re.finditer("=+", lines[0].text)]
    inner = [y for y, line in enumerate(lines[:-1]) if y and SIMPLE_RULE.fullmatch(line.text)]
    drawn = [_in_columns(" " * (line.indent - lines[0].indent) + line.text) for line in lines]
    ruled = [bool(_UNDERLINE.fullmatch(line.text)) and len(line.text) > 2 for line in lines]
    firsts = [
        y
        for y in range(1, len(lines))
        if ruled[y] or (lines[y].text and (ruled[y - 1] or "".join(drawn[y][: starts[1]]).strip()))
    ]
    rows: Rows = []
    for first, end in pairwise([*firsts, len(lines)]):
        if ruled[first]:
            continue
        own = starts
        if end < len(lines) and ruled[end]:  # whose gaps say which columns are merged
            own = [x for x in starts if not x or "".join(drawn[end][x - 1 : x]) == " "]
        cells = []
        for left, right in pairwise([*own, None]):
            cell = cell_of("\n".join("".join(line[left:right]) for line in drawn[first:end]))
            cell.columns = len([x for x in starts if (left or 0) <= x < (right or x + 1)])
            cell.is_header = bool(inner) and first < inner[0]
            cells.append(cell)
        rows.append((cells, span_of(lines[first:end])))
    return rows


def _in_columns(line: str) -> _Columns:
    """A wide character takes two, and an accent none."""
    if line.isascii():
        return line.expandtabs()
    columns: list[str] = []
    for character in line.expandtabs():
        if columns and unicodedata.combining(character):
            columns[-1] += character
        else:
            columns += [character, ""][: 1 + (unicodedata.east_asian_width(character) in "WF")]
    return columns


def _is_wall(lines: Sequence[_Columns], x: int) -> bool:
    return any(x < len(line) and line[x] == "|" for line in lines)


def _is_rule(columns: _Columns) -> bool:
    return not "".join(columns).strip("-=+")
