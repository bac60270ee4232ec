"""Chooses the few sentences of a claim's sources that the entailment model reads."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import dropwhile, groupby

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.documents.structure.blocks import Block
from citescout.evidence.previews import is_computed
from citescout.text.figures import Figure, given, scale_in
from citescout.text.words import key_terms, terms

_LONGEST = 350
"""Characters. A longer statement, such as a block of code, is read in pieces."""
_RANKED = 12
_TELLING = ("term", "clause", "tab", "caption", "group", "speaker")


@dataclass(frozen=True)
class Statement:
    """A sentence, an item, a row or a block of a source."""

    source: Passage
    position: int
    """Among the source's statements."""
    quote: Passage
    block: Block
    text: str
    """Without markup. A row has the names of its columns."""
    terms: frozenset[str]
    """With those of the labels that tell it from its neighbours."""
    scale: int = 0
    """The power of ten in which its table counts."""

    @property
    def figures(self) -> list[Figure]:
        return given(self.text, self.scale)


def ranked(claim: str, sources: Sequence[Excerpt], code: Sequence[str] = ()) -> list[Statement]:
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
    for statement in best:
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
    """The statements in the order in which they were written, each under its labels."""
    parts = []
    for source in dict.fromkeys(statement.source for statement in chosen):
        own = sorted((s for s in chosen if s.source == source), key=lambda s: s.position)
        said = {statement.text for statement in own}
        for labels, group in groupby(own, _labels):
            if new := [label for label in labels if not any(s.startswith(label) for s in said)]:
                parts.append(f"{': '.join(new)}:")
            parts += [statement.text for statement in group]
    return " ".join(parts)


@lru_cache(maxsize=256)
def statements_of(source: Excerpt) -> tuple[Statement, ...]:
    def scale(part: Block) -> int:
        """The nearest that is stated. A report may state it some paragraphs from the table."""
        near = [part.text, *(label.text for label in reversed(part.labels))]
        return next(filter(None, map(scale_in, [*near, source.text])), 0) if part.cells else 0

    parts = source.parts
    if is_computed(source.passage):  # its query asks, and states nothing
        parts = list(dropwhile(lambda part: part.kind != "row", parts)) or parts[-2:]
    pieces = [
        (part, piece)
        for part in parts
        for piece in textwrap.wrap(_in_words(part), _LONGEST, break_on_hyphens=False)
    ]
    return tuple(
        Statement(
            source.passage, n, source.quote(part), part, text, _terms(part, text), scale(part)
        )
        for n, (part, text) in enumerate(pieces)
    )


def _in_words(part: Block) -> str:
    return plain(part.text) + "." * (part.kind == "row")


def _terms(part: Block, text: str) -> frozenset[str]:
    labels = (label.text for label in part.labels if label.kind in _TELLING)
    return frozenset(terms(" ".join([*labels, text])))


def _labels(statement: Statement) -> list[str]:
    """The last two headings, and every other label but the header, which a row has in its text."""
    own = statement.block.labels
    headings = [label.text for label in own if label.kind == "heading"]
    headings = headings or statement.source.heading.split(" > ")
    others = [label.text for label in own if label.kind not in ("heading", "header", "note")]
    texts = (plain(text).rstrip(":") for text in (*headings[-2:], *others))
    return list(dict.fromkeys(filter(None, texts)))


def _with_code(statement: Statement, code: Sequence[str]) -> Statement:
    held = {f"`{span}`" for span in code if span in statement.text}
    return replace(statement, terms=statement.terms | held)


def _adjacent(one: Statement, other: Statement) -> bool:
    return abs(one.position - other.position) == 1 and one.source == other.source
