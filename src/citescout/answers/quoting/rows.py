"""Quotes every row that matches a question, or says how many of them it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass

from citescout.answers.claims.remarks import is_denial
from citescout.documents.reader import Reader
from citescout.documents.structure.blocks import Block
from citescout.documents.tables.whole import WholeTable, table_of
from citescout.evidence.judge import Judge
from citescout.evidence.matching import matching_rows, names_another
from citescout.evidence.quotes import Candidate, Quote

MOST_ROWS, MOST_CHARACTERS = 20, 2000
"""A set of rows that is shown whole."""
SAMPLE = 4


@dataclass(frozen=True)
class Rows:
    chosen: list[Candidate]
    note: str = ""
    """How many match, where that is more than one."""
    is_sample: bool = False
    is_doubtful: bool = False
    """Whether they may be other rows than those that were asked for."""


def with_matching_rows(
    reader: Reader, judge: Judge, chosen: list[Candidate], *, is_alone: bool
) -> Rows:
    """If the best text is a row or leads in to some, those that match take its table's place.

    Unless the judge `is_alone`, other rows of it stay, as they may answer other parts.
    """
    best = judge.ranked[0].candidate
    first = next((quote for quote in best.quotes if quote.is_row), None)
    if first is None or not (best.core.is_row or any(quote.cut_from for quote in best.after)):
        return Rows(chosen)
    page, question = reader.excerpt(first.stretch).page, judge.query.text
    if (table := table_of(page, found := first.blocks[0])) is None:
        return Rows(chosen)
    matching = matching_rows(table, found, question)
    rows = matching.rows
    is_another = matching.is_loose or (best.core.is_row and names_another(table, rows[0], question))
    if len(rows) == 1 and table.position(rows[0]) == table.position(found):
        return Rows(chosen, is_sample=not table.is_complete, is_doubtful=is_another)
    is_whole = _fit(rows) and table.is_complete
    if not is_whole:
        cited = {(c.core.span, c.core.blocks[0].cells) for c in chosen}
        rows = sorted(rows, key=lambda row: (row.span, row.cells) not in cited)[:SAMPLE]
    others = [c for c in chosen if c != best and not (is_alone and _is_in(table, c))]
    lead_in = [] if best.core.is_row else [Candidate(best.core, best.before)]
    quoted = [Candidate(Quote.of(page, [row]), best.before) for row in rows]
    note = f"Shown: {matching.described(len(rows))}." if len(matching.rows) > 1 else ""
    is_sample = len(rows) < len(matching.rows) or not table.is_complete
    is_doubtful = is_another or (len(rows) > 1 and bool(matching.values) and is_denial(question))
    return Rows([*lead_in, *quoted, *others], note, is_sample, is_doubtful)


def _is_in(table: WholeTable, candidate: Candidate) -> bool:
    return table.position(candidate.core.blocks[0]) is not None


def _fit(rows: Sequence[Block]) -> bool:
    cells = (cell for row in rows for cell in row.cells)
    return len(rows) <= MOST_ROWS and sum(map(len, cells)) <= MOST_CHARACTERS
