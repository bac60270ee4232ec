"""Finds tables by the gaps in their lines. As plain text, an empty cell shifts the rest of its row.

Only a plain table gets bars, since a wrong guess at the columns is worse than none.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from citescout.documents.structure.grid import may_name_columns

_LINE, _WORD = re.compile(r"\S(?:[^\r\n]*\S)?"), re.compile(r"[^\s\0]+")
_SPARSE = 0.56
"""The width of a line's average character, as a share of its height. Prose has about 0.4."""
_GAP = 0.8
"""Between two cells, as a share of the line's height."""
_LEAST = 3
"""Rows, and columns. Fewer are as likely to be a list or a letterhead."""


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class _Cell(NamedTuple):
    start: int
    end: int
    at: Box


_Line = list[_Cell]
Marks = dict[int, str]
"""What to put before the character at each offset."""


def tables_in(text: str, box_of: Callable[[int], Box]) -> Iterator[Marks]:
    """The marks that set each table between bars; none if its columns are in doubt."""
    lines = _lines(text, box_of)
    for first, last in _stretches(lines):
        rows = lines[first : last + 1]
        if sum(len(row) >= _LEAST for row in rows) < 2 or len(rows) < _LEAST:
            continue
        neighbours = (lines[first - 1 : first], rows[0]), (lines[last + 1 : last + 2], rows[-1])
        is_wrapped = any(_goes_on(line, row) for beside, row in neighbours for line in beside)
        yield {} if is_wrapped else _marks(text, rows)


def _lines(text: str, box_of: Callable[[int], Box]) -> list[_Line]:
    """Only sparse lines and their neighbours are measured by the word, which is slow."""

    def measured(found: re.Match[str]) -> _Cell:
        first, last = box_of(found.start()), box_of(found.end() - 1)
        return _Cell(*found.span(), first._replace(right=last.right))

    whole = list(map(measured, _LINE.finditer(text)))
    sparse = {
        n + step
        for n, (start, end, at) in enumerate(whole)
        if at.right - at.left > _SPARSE * (end - start + 2) * (at.top - at.bottom)
        for step in (-1, 0, 1)
    }
    return [
        _cells([measured(word) for word in _WORD.finditer(text, line.start, line.end)] or [line])
        if n in sparse
        else [line]
        for n, line in enumerate(whole)
    ]


def _cells(words: _Line) -> _Line:
    cells = words[:1]
    for word in words[1:]:
        start, _, at = cells[-1]
        if word.at.left - at.right > _GAP * (at.top - at.bottom):
            cells.append(word)
        else:
            cells[-1] = _Cell(start, word.end, at._replace(right=word.at.right))
    return cells


def _stretches(lines: Sequence[_Line]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of divided lines. A wrapped cell may stand between two."""
    runs: list[list[int]] = []
    for n in (n for n, line in enumerate(lines) if len(line) > 1):
        if runs and _is_one_table(lines[runs[-1][-1] : n + 1]):
            runs[-1].append(n)
        else:
            runs.append([n])
    return ((run[0], run[-1]) for run in runs)


def _is_one_table(lines: Sequence[_Line]) -> bool:
    """Whether the first and last are close together, with little between them."""
    return len(lines) < 7 and all(_is_near(above, below) for above, below in pairwise(lines))


def _is_near(line: _Line, other: _Line, heights: float = 5) -> bool:
    at = line[0].at
    return abs(at.top - other[0].at.top) < heights * (at.top - at.bottom)


def _goes_on(line: _Line, row: _Line) -> bool:
    """Whether the line is more of one of the row's cells."""
    return _is_near(line, row, 1.3) and line[0].at.left > row[0].at.right


def _columns(rows: Sequence[_Line]) -> list[Box]:
    """The bands in which cells overlap, from left to right."""
    bands: list[Box] = []
    for at in sorted(cell.at for row in rows for cell in row):
        if bands and at.left < bands[-1].right:
            bands[-1] = bands[-1]._replace(right=max(bands[-1].right, at.right))
        else:
            bands.append(at)
    return bands


def _places(rows: Sequence[_Line]) -> list[list[int]]:
    """The column of each cell. A name may be centred, and so stand beside its values."""
    bands, names = _columns(rows[1:]), [cell.at for cell in rows[0]]
    is_in_turn = len(names) == len(bands) and all(
        bands[n - 1].right < names[n].left and names[n - 1].right < bands[n].left
        for n in range(1, len(names))
    )
    bands = bands if is_in_turn else _columns(rows)
    places = [[sum(band.right < cell.at.left for band in bands) for cell in row] for row in rows]
    return [list(range(len(names))), *places[1:]] if is_in_turn else places


def _marks(text: str, rows: Sequence[_Line]) -> Marks:
    places = _places(rows)
    width = 1 + max(map(max, places))
    names, *values = ([text[start:end] for start, end, _ in row] for row in rows)
    has_header = may_name_columns(names) and not all(map(may_name_columns, values))
    is_plain = all(len(row) == len(set(row)) > 1 for row in places)
    is_named = {0, *places[0]} == set(range(width)) and all(not row[0] for row in places[1:])
    has_stray_sign = re.search("[|\ufffe\x02]", text[rows[0][0].start : rows[-1][-1].end])
    if has_stray_sign or not (has_header and is_plain and is_named):
        return {}
    marks: Marks = {}
    for row, columns in zip(rows, places, strict=True):
        for cell, (before, column) in zip(row, pairwise([-1, *columns]), strict=True):
            marks[cell.start] = "| " * (column - before)
        marks[row[-1].end] = " |" * (width - 1 - columns[-1])
    marks[rows[0][-1].end] += "\n" + "|---" * width
    return marks
