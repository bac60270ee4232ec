"""Finds the rows that sum up others, by their names and by their arithmetic.

A name is not enough, since Total is an oil company and Total Recall a film. Nor are figures
alone, since three is one and two: such a row is counted, and pointed out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from math import isclose

from citescout.documents.structure.groups import TOTAL
from citescout.documents.tables.columns import Column

_AVERAGE = re.compile(r"average|mean|median|durchschnitt|mittelwert", re.IGNORECASE)
_EVERYTHING = re.compile(r"(?:all|alle|overall|world|worldwide)\b", re.IGNORECASE)
_LONGEST_NAME = 60
_MOST_NAMED = 2000
"""More rows than that with such a name are a kind of record."""
_LONGEST_RUN = 5000
_TELLING = 100
"""A sum of at least this is seldom met by chance."""
_MANY = 10
"""No record is as large as so many others together, to the last digit."""


def named_as_totals(columns: Sequence[Column]) -> dict[int, str]:
    """By position, each row's cell that has a word such as `Total`, before its figures."""
    found: dict[int, str] = {}
    for at, column in enumerate(columns):
        if at > 1 and columns[at - 1].kind == column.kind == "number":
            break
        short = (cell for cell in set(column.cells) if len(cell) <= _LONGEST_NAME)
        if names := {cell for cell in short if TOTAL.search(cell) or _AVERAGE.fullmatch(cell)}:
            found = {n: cell for n, cell in enumerate(column.cells) if cell in names} | found
    return found if len(found) <= _MOST_NAMED else {}


def total_rows(columns: Sequence[Column], named: dict[int, str]) -> set[int]:
    """Their positions."""
    size = len(columns[0].cells)
    figures = [_figures(column) for column in columns if column.kind == "number"]
    texts = [column.cells for column in columns if column.kind == "text"]
    names = [columns[0].cells, *(column.cells for column in columns if column.kind != "number")]
    unnamed = [n for n in range(size) if not any(cells[n] for cells in names)]
    # Where rows with no name are subtotals, the last part has one as well.
    if len(unnamed) > min(size / 2, _MOST_NAMED) or size - 1 not in {*named, *unnamed}:
        unnamed = []
    totals: set[int] = set()
    for at in sorted({*named, *unnamed}):
        sums = _sums_a_run if at in named else _sums_its_part
        if any(sums(own, at, totals) for own in figures):
            totals.add(at)
    for at, name in named.items():  # a total of shares or of averages is no sum
        is_bare = not TOTAL.sub("", name).strip(" :*") or _AVERAGE.fullmatch(name)
        is_placed = at == 0 or all(n in named for n in range(at, size))
        recurs = 1 < sum(other == name for other in named.values()) < size / 2
        lacks_others = sum(bool(cells[at]) for cells in texts) < min(2, len(texts))
        if is_bare and size > 2 and ((is_placed and not recurs) or lacks_others):
            totals.add(at)
    for at in (size - 1, 0) if size > 3 else ():
        sums_of_rest = [own for own in figures if _sums_the_rest(own, at, totals)]
        is_named = at in named or any(_EVERYTHING.match(cells[at]) for cells in texts)
        if any(is_named or _is_past_chance(own, at) for own in sums_of_rest):
            totals.add(at)
    return totals


def like_totals(columns: Sequence[Column], totals: set[int]) -> set[int]:
    """The other rows that sum up all the rest, or all since the last such row, by any name."""
    found: set[int] = set()
    for figures in (_figures(column) for column in columns if column.kind == "number"):
        found.update(n for n in (0, len(figures) - 1) if _sums_the_rest(figures, n, totals))
        part, count = 0.0, 0
        for at, figure in enumerate(figures):
            is_telling = count > (1 if abs(figure) >= _TELLING else 2)
            if at in totals or (is_telling and _is_sum(figure, part, count)):
                found.add(at)
                part, count = 0.0, 0
            elif figure:
                part, count = part + figure, count + 1
    return found - totals


def _figures(column: Column) -> list[float]:
    return [float(column.value(n) or 0) for n in range(len(column.cells))]


def _is_past_chance(figures: Sequence[float], at: int) -> bool:
    is_round = abs(figures[at]) < _TELLING or not figures[at] % _TELLING
    return len(set(figures) - {0}) > _MANY and min(figures) >= 0 and not is_round


def _sums_a_run(figures: Sequence[float], at: int, totals: set[int]) -> bool:
    """Of the rows just above it or just below it, or of the totals above."""

    def sums(positions: range, *, with_totals: bool = False) -> Iterator[tuple[int, float]]:
        run = (figures[n] for n in positions[:_LONGEST_RUN] if (n in totals) == with_totals)
        return enumerate(accumulate(run), 1)

    above, below = range(at - 1, -1, -1), range(at + 1, len(figures))
    runs = chain(sums(above), sums(below), sums(above, with_totals=True))
    is_closing = at - 2 in totals or at == 1  # a group of one row
    return any(
        (count > 1 or is_closing) and _is_sum(figures[at], total, count) for count, total in runs
    )


def _sums_its_part(figures: Sequence[float], at: int, totals: set[int]) -> bool:
    """Of all the rows since the last total; or, if it is the last, of all."""
    part = figures[max(totals, default=-1) + 1 : at]
    if len(part) > 1 and _is_sum(figures[at], sum(part), len(part)):
        return True
    return at == len(figures) - 1 and _sums_the_rest(figures, at, totals)


def _sums_the_rest(figures: Sequence[float], at: int, totals: set[int]) -> bool:
    rest = [each for n, each in enumerate(figures) if each and n != at and n not in totals]
    return len(rest) > 2 and _is_sum(figures[at], sum(rest), len(rest))


def _is_sum(figure: float, total: float, count: int) -> bool:
    """Each of the parts may have been rounded, but not by so much that any sum would do."""
    if not isclose(figure, total, rel_tol=0.002):
        return False
    place = 10 ** -len(repr(figure).removesuffix(".0").partition(".")[2])
    slack = min(place * count**0.5, abs(figure) / 1000)
    return figure != 0 and bool(abs(figure - total) <= slack + abs(figure) * 1e-12)
