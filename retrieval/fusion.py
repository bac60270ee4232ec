"""Reciprocal rank fusion: merges rankings whose scores can't be compared."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)

K = 60


def fuse(rankings: Iterable[Iterable[Item]]) -> list[Item]:
    """Each item once, best first. Ties go to the earlier ranking."""
    scores: defaultdict[Item, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, 1):
            scores[item] += 1 / (K + rank)
    return sorted(scores, key=lambda item: -scores[item])
