"""Finds the rows that sum up others, by their names and by their arithmetic.

A name is not enough, since Total is an oil company and Total Recall a film. Nor are figures
alone, since three is one and two.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from citescout.documents.structure.groups import TOTAL
from citescout.documents.tables.columns import Column

_AVERAGE = re.compile(r"average|mean|median|durchschnitt|mittelwert", re.IGNORECASE)
_LONGEST_NAME = 60
_MOST_NAMED = 2000
"""More rows than that with such a name are a kind of record."""
_LONGEST_RUN = 5000
_TELLING = 100
"""A sum of at least this is seldom met by chance."""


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
    unnamed = [n for n in range(size) if not any(cells[n] for cells in texts)] if texts else []
    is_list = len(unnamed) > min(size / 2, _MOST_NAMED)
    totals: set[int] = set()
    for at in sorted({*named, *(() if is_list else unnamed)}):
        sums = [own[at] for own in figures if _sums_a_run(own, at, totals, is_named=at in named)]
        if (sums and at in named) or _is_telling(sums):
            totals.add(at)
    for at, name in named.items():  # a total of shares or of averages is no sum
        is_bare = not TOTAL.sub("", name).strip(" :*") or _AVERAGE.fullmatch(name)
        is_placed = at == 0 or all(n in named for n in range(at, size))
        recurs = 1 < sum(other == name for other in named.values()) < size / 2
        lacks_others = sum(bool(cells[at]) for cells in texts) < min(2, len(texts))
        if is_bare and size > 2 and ((is_placed and not recurs) or lacks_others):
            totals.add(at)
    for at in (size - 1, 0) if size > 3 else ():  # as `World` or `All regions` may
        sums = [own[at] for own in figures if _sums_the_rest(own, at, totals)]
        if _is_telling(sums) or (sums and at in named):
            totals.add(at)
    return totals


def _figures(column: Column) -> list[float]:
    return [float(column.values.get(cell) or 0) for cell in column.cells]


def _is_telling(sums: Sequence[float]) -> bool:
    """A round figure is met by chance as well."""
    return len(sums) > 1 or any(abs(each) >= _TELLING and each % _TELLING for each in sums)


def _sums_a_run(figures: Sequence[float], at: int, totals: set[int], *, is_named: bool) -> bool:
    """Of the rows just above it; or, if it is named, just below it, or of all above."""

    def sums(positions: range, *, with_totals: bool = False) -> Iterator[tuple[int, float]]:
        run = (figures[n] for n in positions[:_LONGEST_RUN] if (n in totals) == with_totals)
        return enumerate(accumulate(run), 1)

    above, below = range(at - 1, -1, -1), range(at + 1, len(figures))
    runs = chain(sums(above), *[sums(below), sums(above, with_totals=True)] * is_named)
    is_closing = is_named and (at - 2 in totals or at == 1)  # a group of one row
    return any(
        (count > 1 or is_closing) and _is_sum(figures[at], total, count) for count, total in runs
    )


def _sums_the_rest(figures: Sequence[float], at: int, totals: set[int]) -> bool:
    rest = [each for n, each in enumerate(figures) if each and n != at and n not in totals]
    return len(rest) > 2 and _is_sum(figures[at], sum(rest), len(rest))


def _is_sum(figure: float, total: float, count: int) -> bool:
    """Each of the parts may have been rounded, but not by so much that any sum would do."""
    place = 10 ** -len(repr(figure).removesuffix(".0").partition(".")[2])
    slack = min(place * count**0.5, abs(figure) / 1000)
    return figure != 0 and bool(abs(figure - total) <= slack + abs(figure) * 1e-12)
