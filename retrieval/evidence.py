"""Turns what several searchers found into one body of evidence that fits a budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from citescout.retrieval.fusion import fuse
from citescout.retrieval.library import Library
from citescout.retrieval.passage import Passage


@dataclass(frozen=True)
class Finding:
    """What one searcher brought back."""

    query: str
    passages: tuple[Passage, ...]
    """What its first search found, best first."""
    picked: tuple[Passage, ...] = ()
    """What a model chose, from those or from its further searching."""
    round: int = 1


def first_search(library: Library, question: str, query: str) -> tuple[Passage, ...]:
    """What a searcher starts with, when sent after `query` on behalf of `question`."""
    return tuple(hit.passage for hit in library.search([query], 10))


def is_sure(library: Library, query: str, passages: Sequence[Passage]) -> bool:
    """Whether a search plainly found its answer, so that a model need not look it over."""
    return False


def consolidate(
    library: Library, question: str, findings: Sequence[Finding], budget: int
) -> list[Passage]:
    """Passages that don't overlap, best first, of at most `budget` characters in all.

    The first finding is that of the question as asked. A pick promotes a passage and never
    removes another, so a poor searcher can't lose what one search would have found.
    """
    rankings = [findings[0].passages]
    rankings += [ranking for f in findings for ranking in (f.picked, f.passages)]
    evidence: list[Passage] = []
    for passage in fuse(rankings):
        if len(passage.text) <= budget and not any(map(passage.overlaps, evidence)):
            evidence.append(passage)
            budget -= len(passage.text)
    return evidence
