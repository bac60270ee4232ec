"""How good one ranking is, by trec_eval's definitions. The tests hold the two equal."""

from collections.abc import Iterable, Mapping, Sequence
from math import log2


def rank_metrics(ranking: Sequence[str], grades: Mapping[str, int]) -> dict[str, float]:
    """`ranking` has no repeats. `grades` holds what is relevant, each with a gain of 1 or more."""
    ranks = [rank for rank, name in enumerate(ranking, 1) if name in grades]
    found = {k: sum(rank <= k for rank in ranks) for k in (1, 5, 10)}
    gains = [grades.get(name, 0) for name in ranking[:10]]
    best_gains = sorted(grades.values(), reverse=True)[:10]
    return {
        "hit@1": float(found[1] > 0),
        "hit@5": float(found[5] > 0),
        "recall@5": found[5] / len(grades),
        "recall@10": found[10] / len(grades),
        "map": sum(n / rank for n, rank in enumerate(ranks, 1)) / len(grades),
        "mrr": 1 / ranks[0] if ranks else 0.0,
        "ndcg@10": _discounted(gains) / _discounted(best_gains),
    }


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains, 1))
