"""Says in an answer how much of a table it rests on: the rows that it cites, or a whole query."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from citescout.answers.claims.results import CAVEAT
from citescout.answers.claims.verdicts import REMARK
from citescout.core.citation import Citation, TableUse
from citescout.core.claim import Claim
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.reader import Reader
from citescout.documents.structure.blocks import Block, Span
from citescout.evidence import previews
from citescout.evidence.matching import matching_rows
from citescout.evidence.tables import Computed

_LONGEST_QUOTE = 700


def with_row_count(citation: Citation, reader: Reader) -> Citation:
    if citation.table or citation.origin:
        return citation
    tables = reader.excerpt(citation.passage).tables
    if not tables or not all(table.is_complete for table in tables):
        return citation
    cited, out_of = sum(map(len, tables.values())), sum(len(table.rows) for table in tables)
    return replace(citation, table=TableUse(cited, out_of))


def of_result(number: int, computed: Computed, reader: Reader) -> Citation:
    """The rows that the query covered, if they are few and together; or else all of their table.

    The quote is then its header.
    """
    covered = computed.result.covered[0]
    table, page = covered.table, reader.page(covered.table.path)
    rows = [table.rows[n] for n in covered.positions]
    if rows and Span(rows[0].span.start, rows[-1].span.end).size <= _LONGEST_QUOTE:
        lines = quote = page.quote(rows)
    else:
        header, ends = table.rows[0].label("header"), (table.rows[0], table.rows[-1])
        quote = page.passage(header.span) if header and header.span else page.quote(ends[:1])
        first, last = (each.place.partition(", row")[0] for each in ends)
        place = first if first == last else f"{first} to {last}"
        lines = replace(quote, last_line=page.line_of(table.span.end - 1), place=place)
    use = TableUse(len(rows), covered.out_of, computed.result.sql, computed.table, computed.notes)
    where = table.path, lines.first_line, lines.last_line
    return Citation(number, *where, quote.text, lines.place, table=use)


def samples_in(
    citations: Sequence[Citation],
    shown: Sequence[Passage],
    question: str,
    excerpt: Callable[[Passage], Excerpt],
) -> list[str]:
    """A warning for each cited table of which the writer saw only some of the matching rows."""
    computed = {each.path for each in citations if each.table and each.table.query}
    cited = (c for c in citations if not c.origin and c.path not in computed)
    warnings = {}
    for found in (excerpt(citation.passage) for citation in cited):
        for table, rows in found.tables.items():
            seen = {
                _key(block)
                for passage in shown
                if passage.path == table.path and not passage.origin
                for block in excerpt(passage).blocks
            }
            matching = matching_rows(table, rows[0], question)
            count = sum(_key(row) in seen for row in matching.rows)
            if count < len(matching.rows) > 1:
                warnings[table] = f"The model saw {matching.described(count)}, in {table.path}."
    return list(warnings.values())


def not_computed(claims: Sequence[Claim]) -> list[str]:
    """A warning for each claim that rests on a query alone, whose result doesn't establish it."""
    return [
        f'"{previews.excerpt(claim.text, "", 80)}" is not confirmed: {claim.reason}.'
        for claim in claims
        if claim.verdict == "unclear" and claim.citations and claim.reason not in (CAVEAT, REMARK)
        if all(each.table and each.table.query for each in claim.citations)
    ]


def _key(row: Block) -> tuple[Span, tuple[str, ...]]:
    return row.span, row.cells
