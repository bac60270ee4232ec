"""Drops the sentences and table rows of a passage that don't bear on a question.

Cuts fall only between lines, so that what is left is exactly what its line range holds.
"""

from collections.abc import Iterator, Sequence

from citescout.core.passage import Passage
from citescout.documents.sentences import is_code, is_item, is_source, leads_in, statements
from citescout.documents.tables import is_row, table_heads
from citescout.evidence.questions import Topic
from citescout.index.words import terms

_WORTH_CUTTING = 200
"""Characters. Each piece costs a model a label of about 100, so smaller gaps stay."""


def prune(passage: Passage, topics: Sequence[Topic], *, rows_only: bool = False) -> list[Passage]:
    """The stretches of the passage that bear on any of the topics, in order."""
    if is_source(passage):
        return [passage]
    units = _units(passage)
    held = [set(terms(unit.text)) for unit in units]
    heads = [head.lines for head in table_heads(passage)]
    headers = {n for n, unit in enumerate(units) if any(map(unit.overlaps, heads))}
    kept: set[int] = set()
    for topic in topics:
        if any(shares := [topic.share(found) for found in held]):
            kept.update(headers, _rows(units, shares, headers))
            kept.update(_prose(units, shares, keep_all=rows_only))
    if not kept:  # with no word in common, it was found by its meaning as a whole
        return [passage]
    pieces: list[Passage] = []
    for unit in (units[n] for n in sorted(kept)):
        first, gap_from = (
            unit.first_line,
            pieces[-1].last_line + 1 if pieces else passage.first_line,
        )
        if len(passage.lines(gap_from, first - 1).text) < _WORTH_CUTTING:
            first = pieces.pop().first_line if pieces else passage.first_line
        pieces.append(passage.lines(first, unit.last_line))
    return pieces


def _units(passage: Passage) -> list[Passage]:
    """Whole lines: statements that share a line stay or go together."""
    units: list[Passage] = []
    for statement in statements(passage):
        shares_a_line = bool(units) and statement.first_line <= units[-1].last_line
        first = units.pop().first_line if shares_a_line else statement.first_line
        units.append(passage.lines(first, statement.last_line))
    return units


def _rows(units: Sequence[Passage], shares: Sequence[float], headers: set[int]) -> list[int]:
    """The rows that stand out. Where none does, the question is about them all."""
    body = {n: shares[n] for n, unit in enumerate(units) if is_row(unit) and n not in headers}
    bar = (min(body.values(), default=0) + max(body.values(), default=0)) / 2
    return [n for n, share in body.items() if share >= bar]


def _prose(units: Sequence[Passage], shares: Sequence[float], *, keep_all: bool) -> Iterator[int]:
    """What holds half as much of the question as the best does, and what can't stand without it."""
    bears = [keep_all or share >= max(shares) / 2 for share in shares] + [False]
    introduced = kept = False
    for n, unit in enumerate(units):
        illustrates = kept and is_code(unit)
        kept = bears[n] or introduced or illustrates or (leads_in(unit) and bears[n + 1])
        in_list = introduced and n + 1 < len(units) and is_item(units[n + 1])
        introduced = kept and (leads_in(unit) or in_list)
        if kept and not is_row(unit):
            yield n
