"""Puts what the user's own retrievers find into one ranking with what the index found."""

from collections.abc import Callable, Sequence
from typing import Protocol

from citescout.core.passage import Passage
from citescout.documents.scope import Scope
from citescout.ranking.fusion import best_first, fuse

_COMPARED = 8
"""From each ranking."""

Warn = Callable[[str], object]


class Retrievers(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def search(self, query: str, scope: Scope, warn: Warn) -> list[list[Passage]]:
        """A ranking from each one that replied, of what is in the scope."""


def merged(
    rankings: Sequence[Sequence[Passage]],
    score: Callable[[list[Passage]], dict[Passage, float] | None],
) -> list[Passage]:
    """Each source has a best result, however poor. Only a reranker can compare them."""
    leading = fuse(ranking[:_COMPARED] for ranking in rankings)
    return list(dict.fromkeys([*best_first(score(leading) or {}), *fuse(rankings)]))
