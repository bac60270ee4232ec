"""Sets the lines of a table under its columns, and joins those of one row."""

import re
from collections.abc import Sequence
from itertools import pairwise

from citescout.documents.formats.pdf.page import Area, Line, around

_FIGURE = re.compile(r"\W*\d[\d\W]*")
_DATE = re.compile(r"(?:19|20)\d\d(?:[-–/]\d+)?(?:\^\S+)?|\d+[./-]\d+[./-]\d+")
_CURRENCY = re.compile(r"[$€£¥]")

Cells = dict[range, list[Line]]
"""A row: the lines of each cell, by the columns that it covers."""
FIRST = range(1)


def lines_of(row: Cells) -> list[Line]:
    return [line for lines in row.values() for line in lines]


def is_figure(phrase: Line) -> bool:
    return bool(_FIGURE.fullmatch(phrase.text))


def has_figures(phrases: Sequence[Line]) -> bool:
    """Beside the first. A year or a date may well name a column."""
    return any(is_figure(each) and not _DATE.fullmatch(each.text) for each in phrases[1:])


def is_crowded(row: Cells) -> bool:
    """Whether two figures had to share a cell."""
    return any(sum(map(is_figure, cell)) > 1 for cell in row.values())


def under(at: Area, columns: Sequence[Area]) -> list[int]:
    return [n for n, column in enumerate(columns) if column.across(at) > 1]


def nearest(at: Area, columns: Sequence[Area]) -> int:
    return max(range(len(columns)), key=lambda n: columns[n].across(at))


def parted(phrases: Sequence[Line], columns: Sequence[Area]) -> list[Line]:
    """Cells may stand so close together that they seem one phrase."""
    parts: list[Line] = []
    for phrase in phrases:
        if not phrase.words[1:] or not under(phrase.at, columns)[1:]:
            parts.append(phrase)
            continue
        cells = [phrase.words[:1]]
        for last, word in pairwise(phrase.words):
            space = word.font.size * (0.7 if word.font.is_mono else 0.45)
            are_figures = _FIGURE.fullmatch(word.text) and _FIGURE.fullmatch(last.text)
            is_apart = are_figures or word.at.left - last.at.right > space
            if is_apart and nearest(last.at, columns) != nearest(word.at, columns):
                cells.append([])
            cells[-1].append(word)
        parts += (Line(phrase.page, words) for words in cells)
    return parts


def placed(phrases: Sequence[Line], columns: Sequence[Area]) -> Cells:
    cells: Cells = {}
    for part in parted(phrases, columns):
        covered = under(part.at, columns)
        n = covered[0] if covered[1:] and not is_figure(part) else nearest(part.at, columns)
        if _CURRENCY.fullmatch(part.text) and part.at.left > columns[n].right:
            n = min(n + 1, len(columns) - 1)
        cells.setdefault(range(n, n + 1), []).append(part)
    return cells


def joined(lines: Sequence[Cells], ruled: Sequence[Area]) -> list[Cells]:
    """`ruled` are the table's rows, if it has lines between them."""
    rows: list[Cells] = []
    for line in lines:
        if not rows or not _goes_on(rows[-1], line, ruled):
            rows.append({})
        for covered, parts in line.items():
            rows[-1].setdefault(covered, []).extend(parts)
    return rows


def band_of(line: Line, ruled: Sequence[Area]) -> Area | None:
    return next((row for row in ruled if row.top <= line.at.y <= row.bottom), None)


def ruled_under(
    upper: Sequence[Line], lower: Sequence[Line], rules: Sequence[Area], columns: Sequence[Area]
) -> list[list[int]]:
    """For each rule between two lines of a table, the columns that it runs under."""
    top, bottom = sorted([upper[0].at.y, lower[0].at.y])
    between = (rule for rule in rules if top < rule.y < bottom)
    return [[n for n, at in enumerate(columns) if r.left < at.x < r.right] for r in between]


def is_ruled_off(
    upper: Sequence[Line], lower: Sequence[Line], rules: Sequence[Area], columns: Sequence[Area]
) -> bool:
    return len(set().union(*ruled_under(upper, lower, rules, columns))) == len(columns)


def _goes_on(row: Cells, line: Cells, ruled: Sequence[Area]) -> bool:
    """Whether the line is more of the row's cells. A figure under a figure never is."""
    if any(is_figure(row[c][-1]) and is_figure(line[c][0]) for c in row.keys() & line.keys()):
        return False
    above, parts = lines_of(row), lines_of(line)
    top, bottom = around(p.at for p in parts).top, around(p.at for p in above).bottom
    gap = (top - bottom) / parts[0].font.size
    is_cut = FIRST in row and row[FIRST][-1].text[-1] in "/,&"
    runs_on = FIRST in line and (is_cut or _runs_on(line[FIRST][0]))
    begins = FIRST in row and FIRST in line and len(line) > 1 and not runs_on
    if band := band_of(parts[0], ruled):
        # A table may be ruled only under its header, or between groups.
        is_full = len(line) > 2 and line.keys() >= row.keys() and not any(map(_runs_on, parts))
        is_next = begins and (gap > 0.6 or (is_full and band != ruled[0]))
        return band == band_of(above[0], ruled) and not is_next
    if gap < -0.2 and not begins:
        return True  # a cell that is centred beside a taller one
    if gap > (1 if runs_on else 0.6):
        return False
    if has_figures(parts) or (FIRST not in line and is_figure(parts[0]) and not _runs_on(parts[0])):
        return list(row) == [FIRST] and (runs_on or FIRST not in line)
    is_lower = all(map(_runs_on, parts)) and not _runs_on(above[0])
    return FIRST not in line or is_lower or (runs_on and len(line) < len(row))


def _runs_on(phrase: Line) -> bool:
    return (first := phrase.words[0].text[0]).islower() or first == "("
