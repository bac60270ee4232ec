"""Fills the tables that LiteParse found with the page's own words, each word in one cell."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from citescout.documents.formats.captions import CAPTION
from citescout.documents.formats.pdf.cells import (
    FIRST,
    Cells,
    band_of,
    has_figures,
    is_crowded,
    is_figure,
    is_ruled_off,
    joined,
    lines_of,
    nearest,
    parted,
    placed,
    under,
)
from citescout.documents.formats.pdf.headers import header_length, tiers_of
from citescout.documents.formats.pdf.layout import Frame, Layout, is_prose
from citescout.documents.formats.pdf.page import BULLET, NUMBER, Area, Line, around, in_rows

_STEP = 3.2
"""The furthest that one line of a table is from the next, in font sizes."""

_Rows = list[list[Line]]


@dataclass(eq=False)
class Table:
    columns: list[Area]
    header: list[Cells]
    rows: list[Cells]

    @property
    def is_lost(self) -> bool:
        """Whether it is unknown what its figures stand under."""
        is_bare = not self.header and any(
            sum(map(is_figure, lines_of(row)[1:])) > 1 for row in self.rows
        )
        return is_bare or sum(map(is_crowded, self.rows)) > 0.2 * len(self.rows)

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.header + self.rows for line in lines_of(row)]


def with_tables(lines: list[Line], layout: Layout) -> list[list[Line] | Table]:
    """Each table follows the line above it, wherever the file stores it."""
    free = {phrase: line for line in lines for phrase in line.phrases}
    tables = []
    for frame in _with_unframed(layout.tables, free):
        if (rows := _rows(frame, free, layout.rules)) and (columns := _columns(frame, rows))[1:]:
            tables.append(_table(rows, columns, frame, layout.rules))
            for phrase in (phrase for row in rows for phrase in row):
                del free[phrase]
    rest = [
        Line(line.page, [word for phrase in phrases for word in phrase.words])
        for line, phrases in groupby(free, free.__getitem__)
    ]
    places = [(_place(table, rest), table) for table in tables]
    parts: list[list[Line] | Table] = []
    start = 0
    for end, table in sorted(places, key=lambda each: (each[0], each[1].lines[0].at.y)):
        parts, start = [*parts, rest[start:end], table], end
    return [*parts, rest[start:]]


def _place(table: Table, lines: list[Line]) -> int:
    at = around(line.at for line in table.lines)
    above = [(x.at.y, n) for n, x in enumerate(lines, 1) if x.at.y < at.top and x.at.across(at) > 0]
    return max(above, default=(0, 0))[1]


def _with_unframed(frames: Sequence[Frame], free: dict[Line, Line]) -> Iterator[Frame]:
    """After LiteParse's, the runs of divided lines that it overlooked."""
    yield from sorted(frames, key=lambda frame: frame.at.top)
    lines = [list(group) for _, group in groupby(free, free.get)]
    runs: list[_Rows] = []
    for line in (line for line in lines if line[2:] or has_figures(line)):
        if not runs or not 0 < line[0].at.y - runs[-1][-1][0].at.y < _STEP * line[0].font.size:
            runs.append([])
        runs[-1].append(line)
    for run in runs:
        phrases = [phrase for line in run for phrase in line]
        if (run[1:] and phrases[4:]) or sum(map(is_figure, phrases[1:])) > 1:
            yield Frame(around(phrase.at for phrase in phrases), [], [])


def _rows(frame: Frame, free: dict[Line, Line], rules: Sequence[Area]) -> _Rows:
    """The table's lines. LiteParse may leave out a column or some rows, or take in a title."""
    inside = [phrase for phrase in free if frame.at.holds(phrase.at)]
    if not frame.ruled_rows:
        stored = {free[phrase] for phrase in inside}
        beside = [p for p in free if free[p] in stored and not frame.at.holds(p.at)]
        if beside and (not is_prose(beside) or len(beside) > 0.8 * len(in_rows(inside))):
            wider = around(phrase.at for phrase in inside + beside)
            inside = [phrase for phrase in free if wider.holds(phrase.at)]
        if frame.columns and _is_beside_prose(inside, frame.columns[0], free):
            inside = [phrase for phrase in inside if phrase.at.left > frame.columns[0].right]
    columns = _columns(frame, rows := in_rows(inside))
    if not columns[1:] or not rows or (not frame.ruled_rows and _is_text(rows, columns)):
        return []
    if not frame.ruled_rows:
        taken, whole = set(inside), around(columns)
        near = in_rows(p for p in free if p not in taken and whole.across(p.at) > -p.font.size)
        above = [row for row in reversed(near) if row[0].at.y < rows[0][0].at.y]
        below = [row for row in near if row[0].at.y > rows[-1][0].at.y]
        above, below = (_more(rows, beyond, columns, rules) for beyond in (above, below))
        rows = [*reversed(above), *rows, *below]
    captions = [n for n, row in enumerate(rows[:3], 1) if CAPTION.match(row[0].text)]
    rows = rows[captions[0] if len(captions) == 1 else 0 :]
    alone = next((n for n, row in enumerate(rows) if parted(row, columns)[1:]), 0)
    tops = [n for n in range(1, alone + 1) if is_ruled_off(rows[n - 1], rows[n], rules, columns)]
    rows = rows[tops[0] if tops else 0 :]
    while rows and _is_title(rows[0], columns):
        del rows[0]
    while rows and _is_title(rows[-1], columns) and not band_of(rows[-1][0], frame.ruled_rows):
        del rows[-1]
    return rows


def _table(rows: _Rows, columns: list[Area], frame: Frame, rules: Sequence[Area]) -> Table:
    lines = [placed(row, columns) for row in rows]
    ruled = frame.ruled_rows or _bands(rows, columns, rules)
    count = header_length(lines, columns, ruled, rules)
    body = joined(lines[count:], ruled)
    return Table(columns, tiers_of(lines[:count], columns, rules), body)


def _bands(rows: _Rows, columns: list[Area], rules: Sequence[Area]) -> list[Area]:
    """Its rows, if there are enough rules for each to have one."""
    pairs = (pair for pair in pairwise(rows) if is_ruled_off(*pair, rules, columns))
    cuts = [(upper[0].at.y + lower[0].at.y) / 2 for upper, lower in pairs]
    if len(cuts) < max(3, 0.8 * sum(map(has_figures, rows)), len(rows) / 5):
        return []
    return [Area(0, top, 0, bottom) for top, bottom in pairwise([-math.inf, *cuts, math.inf])]


def _columns(frame: Frame, rows: _Rows) -> list[Area]:
    """Where there are no rules, as wide as their cells. The fullest rows are believed first."""
    crowded = sum(is_crowded(placed(row, frame.columns)) for row in rows if frame.ruled_rows)
    if frame.ruled_rows and crowded <= len(rows) / 4:
        return frame.columns
    lines = [parted(row, frame.columns) for row in rows if row[1:]]
    body = next((n for n, line in enumerate(lines) if has_figures(line)), 0)
    columns: list[Area] = []
    for line in sorted(lines[body:], key=len, reverse=True):
        for part in line:
            if not (found := [n for n, at in enumerate(columns) if at.across(part.at) > 0]):
                columns.append(part.at)
            elif not found[1:]:
                columns[found[0]] = around([columns[found[0]], part.at])
    # A name may be centred, and so stand beside its values. Or its column may be empty.
    if body and len(lines[body - 1]) > len(columns):
        columns += (name.at for name in lines[body - 1] if not under(name.at, columns))
    elif body and len(lines[body - 1]) == len(columns):
        pairs = zip(sorted(columns), lines[body - 1], strict=True)
        wider = [around([column, name.at]) for column, name in pairs]
        columns = wider if all(a.right < b.left for a, b in pairwise(wider)) else columns
    return sorted(columns)


def _is_text(rows: _Rows, columns: list[Area]) -> bool:
    """Columns of prose, code, or text with numbers or notes in its margin."""
    phrases = [phrase for row in rows for phrase in row]
    filled = [[p for p in phrases if nearest(p.at, columns) == n] for n in range(len(columns))]
    prose = [column for column in filled if is_prose(column)]
    if prose[1:] and sum(map(len, prose)) > 0.85 * len(phrases) and _runs_on(phrases) > 0.4:
        return True
    if all(p.font.is_mono for p in phrases) and sum(map(has_figures, rows)) < len(rows) / 2:
        return True
    if filled[2:]:
        return False
    is_list = all(NUMBER.fullmatch(p.text) or BULLET.match(p.text) for p in filled[0])
    noted = [(above[-1], row[-1]) for above, row in pairwise(rows) if row[1:]]
    cut = [b for a, b in noted if is_prose([a]) and a.at.width > 0.9 * columns[1].width]
    return is_list or (len(cut) == len(noted) and _runs_on(cut) > 0.6)


def _runs_on(phrases: list[Line]) -> float:
    return sum(phrase.text[0].islower() for phrase in phrases) / max(len(phrases), 1)


def _is_beside_prose(phrases: list[Line], column: Area, stored: dict[Line, Line]) -> bool:
    """Whether its first column is a paragraph that flows around it."""
    first = [p for p in phrases if p.at.left < column.right]
    return (
        _runs_on(first) > 0.6
        and is_prose(first)
        and all(stored[phrase] is phrase for phrase in first)
    )


def _is_title(row: list[Line], columns: list[Area]) -> bool:
    """Whether it runs across the table, as a caption or a note does."""
    first, *others = parted(row, columns)
    is_across = under(first.at, columns)[1:] and first.at.left < columns[0].right
    is_long = not others and first.at.width > 0.6 * around(columns).width
    return bool((is_across and not others[1:]) or is_long or CAPTION.match(first.text))


def _more(rows: _Rows, beyond: _Rows, columns: list[Area], rules: Sequence[Area]) -> _Rows:
    """Those of the lines beyond the table's edge that keep to its columns."""
    is_above = bool(beyond) and beyond[0][0].at.y < rows[0][0].at.y
    edge = rows[0 if is_above else -1]
    step = max((b[0].at.y - a[0].at.y for a, b in pairwise(rows)), default=0)
    count, is_in_header = 0, is_above and not has_figures(edge)
    for n, (last, row) in enumerate(pairwise([edge, *beyond]), 1):
        size, cells = last[0].font.size, placed(row, columns)
        if is_ruled := is_ruled_off(last, row, rules, columns):
            count = (
                n - 1 if is_ruled_off(edge, last, rules, columns) and not is_in_header else count
            )
        most = _STEP * size if is_ruled else min(_STEP * size, max(1.2 * step, 2 * size))
        is_far = abs(row[0].at.y - last[0].at.y) > most
        if is_far or n - count > 3 or cells.get(FIRST, [])[1:] or _is_title(row, columns):
            break
        if is_above and is_in_header and has_figures(row):
            break  # the end of another table
        if not is_above and row[1:] and has_figures(edge) and not any(map(is_figure, row)):
            break  # the header of another
        if not is_above and any(under(part.at, columns)[1:] for part in lines_of(cells)):
            break
        if list(cells) != [FIRST] and (row[1:] or is_above or not is_prose(row)):
            count, is_in_header = n, is_above and not has_figures(row)
    return beyond[:count]
