"""Chooses the few sentences of a claim's sources that the entailment model reads."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from citescout.answers.claims.names import unfenced
from citescout.core.passage import Passage
from citescout.documents.sentences import is_source, plain, statements
from citescout.documents.tables import cells, is_row, is_rule, table_heads
from citescout.text.words import key_terms, terms

_LONGEST = 350
"""Characters. A longer statement, such as a block of code, is read in pieces."""
_RANKED = 12


@dataclass(frozen=True)
class Statement:
    """A sentence, an item, a row or a block of a source."""

    source: Passage
    position: int
    """Among the source's statements."""
    quote: Passage
    text: str
    """Without markup. A row has the names of its columns."""
    terms: frozenset[str]

    @property
    def is_heading(self) -> bool:
        return _is_heading(self.quote)


def ranked(claim: str, sources: Sequence[Passage], code: Sequence[str] = ()) -> list[Statement]:
    """The statements that bear most on the claim. Each is chosen for what it adds.

    Each piece of the claim's `code` counts as one more term, since `uv build --wheel` has the same
    words as a sentence on how uv builds a wheel.
    """
    left = [_with_code(each, code) for source in sources for each in statements_of(source)]
    wanted = {*key_terms(claim), *(f"`{span}`" for span in code)}
    counts = Counter(term for statement in left for term in statement.terms & wanted)
    weights = {term: math.log(1 + len(left) / count) for term, count in counts.items()}
    chosen: list[Statement] = []

    def worth(statement: Statement) -> float:
        shared = sorted(statement.terms & weights.keys())
        gain = sum(weights[term] * (1 if term in wanted else 0.3) for term in shared)
        # A neighbour often names what "it" is, or goes on with the same thought.
        return gain + 0.7 * any(_adjacent(statement, other) for other in chosen[:2])

    while left and len(chosen) < _RANKED:
        chosen.append(best := max(left, key=worth))
        left.remove(best)
        wanted -= best.terms
    return chosen


def quoted(claim: str, best: Sequence[Statement]) -> list[Statement]:
    """The fewest of the best statements, up to three, that hold most of the claim's words."""
    wanted = set(key_terms(claim))
    chosen: list[Statement] = []
    for statement in [each for each in best if not each.is_heading] or best:
        if len(chosen) < 3 and (not chosen or len(wanted & statement.terms) >= 2):
            chosen.append(statement)
            wanted -= statement.terms
    return chosen


def share(claim: str, text: str) -> float:
    """How many of the claim's key words the text has, from 0 to 1."""
    wanted = set(key_terms(claim))
    return len(wanted.intersection(terms(text))) / len(wanted) if wanted else 0.0


def within(best: Sequence[Statement], length: int) -> list[Statement]:
    """The first, and as many of the others as fit in `length` characters."""
    kept: list[Statement] = []
    for statement in best:
        if not kept or len(statement.text) <= length:
            kept.append(statement)
            length -= len(statement.text)
    return kept


def premise(chosen: Sequence[Statement]) -> str:
    """The statements in the order in which they were written, each source's under its heading."""
    parts = []
    for source in dict.fromkeys(statement.source for statement in chosen):
        if source.heading:
            parts.append(f"{plain(': '.join(source.heading.split(' > ')[-2:]))}:")
        own = (statement for statement in chosen if statement.source == source)
        parts += [statement.text for statement in sorted(own, key=lambda s: s.position)]
    return " ".join(parts)


def row_in_words(names: Sequence[str], values: Sequence[str]) -> str:
    """A table's row as a sentence: `Plan: Starter, Storage: 50 GB.`"""
    names = [*names, *[""] * len(values)]
    pairs = ((name, value) for name, value in zip(names, values, strict=False) if value)
    return ", ".join(f"{name}: {value}" if name else value for name, value in pairs) + "."


@lru_cache(maxsize=256)
def statements_of(source: Passage) -> tuple[Statement, ...]:
    pieces = [
        (quote, piece)
        for quote, text in _in_words(source)
        for piece in textwrap.wrap(plain(text), _LONGEST, break_on_hyphens=False)
    ]
    if not pieces and source.text.strip():  # nothing but its heading
        pieces = [(source, plain(source.text))]
    return tuple(
        Statement(source, position, quote, text, frozenset(terms(text)))
        for position, (quote, text) in enumerate(pieces)
    )


def _with_code(statement: Statement, code: Sequence[str]) -> Statement:
    held = {f"`{span}`" for span in code if span in statement.text}
    return replace(statement, terms=statement.terms | held)


def _in_words(source: Passage) -> Iterator[tuple[Passage, str]]:
    headers = {head.names for head in table_heads(source)}
    title = plain(source.heading.rpartition(" > ")[2])
    header = None
    for quote in statements(source):
        if quote in headers:
            header = quote
        elif is_rule(quote):
            continue
        elif header and is_row(quote):
            yield quote, row_in_words(cells(header, header), cells(quote, header))
        elif not _is_heading(quote):
            yield from ((part, unfenced(part.text)) for part in _few_lines_each(quote))
        elif (heading := plain(quote.text).strip("# ")) != title:
            yield quote, f"{heading}:"


def _few_lines_each(quote: Passage) -> Iterator[Passage]:
    while len(quote.text) > 2 * _LONGEST and "\n" in quote.text[1:_LONGEST]:
        head, quote = quote.cut(_LONGEST)
        yield head
    yield quote


def _is_heading(quote: Passage) -> bool:
    return quote.text.startswith("#") and "\n" not in quote.text and not is_source(quote)


def _adjacent(one: Statement, other: Statement) -> bool:
    return abs(one.position - other.position) == 1 and one.source == other.source
