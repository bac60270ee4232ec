"""What a claim says of a result's figures: their sign, their row, their column and their rank.

That a figure stands in the result shows none of these, so each must be established.
"""

import re
from collections.abc import Iterator
from itertools import chain

from citescout.answers.claims.readings import Reading, is_number
from citescout.core.claim import Verdict
from citescout.documents.tables.query import BY_ALPHABET
from citescout.evidence.tables import written
from citescout.text.figures import Figure
from citescout.text.words import key_terms, terms, words

Mismatch = tuple[Verdict, str]

_KINDS = {
    word: kind
    for kind, names in {
        "highest": "most highest largest greatest biggest longest heaviest latest max maximum",
        "lowest": "least fewest lowest smallest shortest lightest cheapest earliest min minimum",
        "average": "average avg mean",
    }.items()
    for word in names.split()
}
_OPPOSITE = {"highest": "lowest", "lowest": "highest"}
_THAN = re.compile(r"\b(?:(more|higher|larger|greater)|(fewer|less|lower|smaller))\b.* than\b")
_NEGATIVE = frozenset(terms("loss lost deficit negative minus shortfall overdrawn"))
_DOWNWARD = frozenset(terms("fell fall drop down decrease decline less fewer lower below"))
_SHARE = re.compile(r"[%/]|percent|pct|share|rate|avg", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;] | (?:and|but|while|whereas) ")


def mismatch(reading: Reading) -> Mismatch | None:
    """The gravest way in which the result fails to show what the claim says of it."""
    found = chain(
        _signs(reading), _columns(reading), _ranks(reading), _sizes(reading), _shares(reading)
    )
    return min(found, key=lambda each: each[0] == "unclear", default=None)


def _signs(reading: Reading) -> Iterator[Mismatch]:
    """A minus may be put in words, as in "a loss of 434"."""
    known = set(terms(reading.comparison.known))
    for figure, clause, cells in _figures(reading):
        values = [value for _, value in cells]
        sign = re.search(rf"(?<![\w%])([-−–+])[$€£]?{re.escape(figure.written)}", clause)
        said = set(terms(clause))
        if sign and all(value and (value < 0) == (sign[1] == "+") for value in values):
            yield "contradicted", f"the query gives {written(values[0])}, not {sign[0]}"
        elif not sign and not (
            (max(values) >= 0 and not said & _NEGATIVE - known)
            or (min(values) < 0 and said & (_NEGATIVE | _DOWNWARD))
        ):
            yield "unclear", f"the query gives {written(values[0])}, which may have another sign"


def _shares(reading: Reading) -> Iterator[Mismatch]:
    """It takes a division, or a table that has shares, to give a percentage."""
    tables = (each.table for each in reading.computed.result.covered)
    has_shares = any("%" in column.units.values() for t in tables for column in t.columns)
    for figure, _, cells in _figures(reading):
        is_fraction = any(0 < abs(value) < 1 for _, value in cells)
        is_known = has_shares or is_fraction or _SHARE.search(reading.comparison.known)
        if figure.measure == "share" and not is_known:
            yield "unclear", "the query gives no percentage"


def _columns(reading: Reading) -> Iterator[Mismatch]:
    """A figure's clause may name its own column, or none, but not only another."""
    titles = reading.computed.result.columns
    labels = {n: _meanings(titles[n]) for n in _numeric(reading)}
    for figure, clause, cells in _figures(reading):
        own, said = {term for n, _ in cells for term in labels[n]}, _meanings(clause)
        shared = set.intersection(*labels.values())
        if said & own - shared:
            continue
        for n in (n for n, label in labels.items() if said & label - own):
            is_plain = any(_OPPOSITE.get(kind) in own for kind in said & labels[n])
            is_plain &= not any(n == at for *_, found in _figures(reading) for at, _ in found)
            reason = f"the query gives {figure.written} as {titles[cells[0][0]]}, not {titles[n]}"
            yield "contradicted" if is_plain else "unclear", reason


def _ranks(reading: Reading) -> Iterator[Mismatch]:
    """Either the query took the highest, or the result has the rows to compare."""
    result, claim = reading.computed.result, reading.comparison.claim
    table = [
        title
        for each in result.covered
        for title in (*each.table.titles, *each.table.rows[0].columns)
    ]
    cells = [cell for row in reading.computed.shown for cell in row if isinstance(cell, str)]
    given = _meanings(" ".join([*table, *cells]))
    for clause in _CLAUSE_END.split(claim):
        named = _named_in(reading, clause) or reading.named[:1]
        for kind in sorted(_meanings(clause).intersection(_KINDS.values()) - given):
            if not _is_shown(reading, kind, named):
                yield "unclear", f"the query doesn't show that this is the {kind}"
        if len(named) > 1 and " than " in clause:
            way, pairs = _THAN.search(clause), _values(reading, named[:2])
            if not way or not pairs or any(a == b or (a > b) != bool(way[1]) for a, b in pairs):
                yield "unclear", "the query doesn't show that they compare so"


def _is_shown(reading: Reading, kind: str, named: list[int]) -> bool:
    result, sql = reading.computed.result, reading.computed.result.sql.lower()
    order = re.search(r"order by (?:\([^()]*\)|[^,])*?(\bdesc\b|,|$)", " ".join(sql.split()))
    first = order and ("highest" if order[1] == "desc" else "lowest")
    computed = _meanings(" ".join([*re.findall(r"(\w+) ?\(", sql), "average" * ("/" in sql)]))
    if any(BY_ALPHABET in note for note in result.notes):
        return False
    if kind == "average" or result.count == 1:
        return kind in computed or (kind == first and "offset" not in sql)
    is_cut = "limit" in words(sql) or result.count > len(reading.computed.shown)
    if is_cut and kind != first:
        return kind in computed
    best = max if kind == "highest" else min
    everyone = _values(reading, list(range(len(reading.computed.shown))))
    if not named or not everyone:
        return kind in computed or (kind == first and named in ([], [0]))
    leaders = [{n for n, v in enumerate(values) if v == best(values)} for values in everyone]
    is_labelled = any(kind in _meanings(title) for title in result.columns)
    return (is_labelled and bool(reading.holders)) or all(
        named[0] in rows and rows <= {*reading.named} for rows in leaders
    )


def _sizes(reading: Reading) -> Iterator[Mismatch]:
    """How many rows there are is no figure of a row that it names, and groups are not rows."""
    result, shown = reading.computed.result, reading.computed.shown
    noted = " ".join(reading.retold)
    sizes = [
        figure
        for figure in reading.unasked
        if figure not in reading.holders and figure not in reading.lacking
        if figure.written not in noted
    ]
    held = {row for rows in reading.holders.values() for row in rows}
    bare = [n for n in reading.named if n not in held and any(map(_is_figure, shown[n]))]
    is_grouped = "group by" in " ".join(result.sql.lower().split())
    for figure in sizes:
        is_length = is_number(result.count, figure) and (
            _meanings(figure.after) & _meanings(" ".join(result.columns))
            or (not is_grouped and len(reading.named) != 1)
        )
        if not is_length and (
            bare or (is_grouped and is_number(result.count, figure) and not held)
        ):
            yield "unclear", f"{figure.written} is a number of rows, and not the query's result"


def _figures(reading: Reading) -> Iterator[tuple[Figure, str, list[tuple[int, float]]]]:
    """Each that is a number of the result, with its clause, and the columns and values that fit."""
    for figure, rows in reading.holders.items():
        rows = [n for n in rows if n in reading.named] or rows
        cells = [
            (at, cell)
            for n in rows
            for at, cell in enumerate(reading.computed.shown[n])
            if isinstance(cell, int | float) and reading.gives(cell, figure)
        ]
        whole = re.compile(rf"(?<![\d.,]){re.escape(figure.written)}(?![.,]?\d)")
        for clause in filter(whole.search, _CLAUSE_END.split(reading.comparison.claim)):
            if cells:
                yield figure, clause, cells


def _values(reading: Reading, rows: list[int]) -> list[list[float]]:
    """In those rows, the figures of each column that the claim may be about."""
    titles, shown = reading.computed.result.columns, reading.computed.shown
    said, numeric = _meanings(reading.comparison.claim), _numeric(reading)
    quoted = {at for *_, cells in _figures(reading) for at, _ in cells}
    columns = quoted or [n for n in numeric if said & _meanings(titles[n])] or numeric
    return [
        [float(v) if isinstance(v := shown[n][at], int | float) else 0 for n in rows]
        for at in columns
    ]


def _named_in(reading: Reading, clause: str) -> list[int]:
    rows = ((n, reading.computed.shown[n]) for n in reading.named)
    said = set(terms(clause))
    return [
        n for n, row in rows if any(isinstance(c, str) and said >= {*key_terms(c)} for c in row)
    ]


def _numeric(reading: Reading) -> list[int]:
    columns = enumerate(zip(*reading.computed.shown, strict=True))
    return [n for n, cells in columns if any(map(_is_figure, cells))]


def _is_figure(cell: object) -> bool:
    return isinstance(cell, int | float)


def _meanings(text: str) -> set[str]:
    """Its terms, in which `MAX` and "largest" are one. "At least" ranks nothing."""
    text = re.sub(r"(?i)\bat (?:least|most)\b|_", " ", text)
    return {*key_terms(text), *(_KINDS[word] for word in words(text) if word in _KINDS)}
