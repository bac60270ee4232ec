"""Finds the sentences or the row that a model has quoted. Only the document's own text is shown."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from citescout.answers.claims.remarks import is_denial
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.documents.structure.blocks import Block
from citescout.evidence.quotes import Quote
from citescout.text.words import words

_FOUND = 0.8
"""The share of a quote's words that must stand in the document, in its order."""
_RUN = 3
"""Fewer words in a row than this match by chance."""


class Located(NamedTuple):
    quotes: list[Quote]
    """One for each unbroken stretch."""
    is_faithful: bool
    """Whether the model left out nothing unmarked, and neither dropped nor added a denial."""


def located(quote: str, excerpts: Sequence[Excerpt]) -> Located | None:
    """`None` if the excerpts don't hold the words."""
    parts = [(each, part) for each in excerpts for part in _quotable(each)]
    owners, held = list[int](), list[str]()
    for n, (_, part) in enumerate(parts):
        own = words(plain(" ".join(part.cells) or part.text))
        owners += [n] * len(own)
        held += own
    wanted = words(plain(quote))
    matches = SequenceMatcher(None, wanted, held, autojunk=False).get_matching_blocks()
    runs = [match for match in matches if match.size >= min(_RUN, len(wanted))]
    if not wanted or sum(run.size for run in runs) < _FOUND * len(wanted):
        return None
    inner = [match for match in matches if runs[0].a <= match.a <= runs[-1].a]
    dropped = [word for m, after in pairwise(inner) for word in held[m.b + m.size : after.b]]
    added = [word for m, after in pairwise(inner) for word in wanted[m.a + m.size : after.a]]
    is_marked = not dropped or "…" in quote or "..." in quote
    is_faithful = is_marked and not is_denial(" ".join([*dropped, *added]))
    touched = sorted({owners[at] for run in runs for at in range(run.b, run.b + run.size)})

    def stretch(step: tuple[int, int]) -> object:
        """The same for parts that follow each other in one passage. A row stands alone."""
        place, n = step
        excerpt, part = parts[n]
        return n if part.kind == "row" else (n - place, excerpt.passage)

    groups = ([parts[n] for _, n in group] for _, group in groupby(enumerate(touched), stretch))
    quotes = [Quote.of(group[0][0].page, [part for _, part in group]) for group in groups]
    return Located(quotes, is_faithful)


def _quotable(excerpt: Excerpt) -> list[Block]:
    """Its parts, and the labels that stand among them: a title may be the answer."""
    parts = list(excerpt.parts)
    labels = dict.fromkeys(label for part in parts for label in part.labels)
    titles = [
        Block("paragraph", label.span, label.text)
        for label in labels
        if label.span and not any(label.span.overlaps(part.span) for part in parts)
    ]
    return sorted([*titles, *parts], key=lambda part: part.span)
