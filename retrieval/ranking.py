"""Orders passages for a query."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from citescout.retrieval.fusion import fuse
from citescout.retrieval.index import Index
from citescout.retrieval.passage import Passage

Ranking = Literal["hybrid", "keyword", "vector"]


@dataclass(frozen=True)
class Hit:
    passage: Passage
    ranks: dict[str, int] = field(default_factory=dict)
    """Where each stage of the ranking put it, from 1."""


class Ranker:
    def __init__(self, index: Index, ranking: Ranking) -> None:
        self._ranking = ranking
        self._index = index

    def rank(self, queries: Sequence[str], k: int) -> list[Hit]:
        """The best `k` passages for all the queries together."""
        fused = fuse(self._index.store.search(query, max(k, 30)) for query in queries)
        return [Hit(passage, {"keywords": rank}) for rank, passage in enumerate(fused[:k], 1)]
