"""Merges rankings whose scores can't be compared as they are."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)

K = 60


def fuse(rankings: Iterable[Iterable[Item]]) -> list[Item]:
    """Reciprocal rank fusion: each item once, best first. Ties go to the earlier ranking."""
    scores: defaultdict[Item, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, 1):
            scores[item] += 1 / (K + rank)
    return best_first(scores)


def blend(signals: Iterable[tuple[float, Mapping[Item, float]]]) -> dict[Item, float]:
    """A weighted mean of scores, each signal first stretched to run from 0 to 1.

    Unlike ranks, this keeps the difference between a clear lead and a near tie. An item that a
    signal lacks gets that signal's lowest score.
    """
    weighted = [(weight, scores) for weight, scores in signals if scores]
    total = sum(weight for weight, _ in weighted)
    blended: defaultdict[Item, float] = defaultdict(float)
    for weight, scores in weighted:
        low, high = min(scores.values()), max(scores.values())
        for item, score in scores.items():
            blended[item] += weight / total * ((score - low) / (high - low) if high > low else 1)
    return {item: blended[item] for item in best_first(blended)}


def best_first(scores: Mapping[Item, float]) -> list[Item]:
    return sorted(scores, key=lambda item: -scores[item])
