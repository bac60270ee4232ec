"""Orders passages for a query: cheap signals choose a shortlist, and a cross-encoder reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from citescout.core.errors import EncoderError, UsageError
from citescout.core.passage import Passage
from citescout.documents.readable import readable
from citescout.ranking.duplicates import originals_first
from citescout.ranking.front_matter import prose_first
from citescout.ranking.fusion import best_first, blend, fuse
from citescout.ranking.models import Models
from citescout.ranking.named import named_first, with_dates_as_filed
from citescout.stores.protocol import IndexStore
from citescout.text.words import holds_phrase, verbatim

Ranking = Literal["hybrid", "keyword", "vector"]

CANDIDATES = 100
"""How many passages each of the cheap signals puts forward."""
SHORTLIST = 30
"""How many the cross-encoder reads. Reading 50 finds little more, for two thirds more time."""
_MULTILINGUAL_TRUST = 4
"""How much more a logit weighs in other languages, where the cheap signals are weaker."""


@dataclass(frozen=True)
class Stages:
    """The weight of each signal in a ranking. One that weighs nothing is never computed.

    `benchmarks/retrieval_ablation.py` shows what each is worth.
    """

    keywords: float = 1.0
    file: float = 0.6
    vectors: float = 2.0
    rerank: float = 0.02
    """For each logit, beside the other three, which together run from 0 to 1."""
    demote_copies: bool = True


_PRESETS: dict[Ranking, Stages] = {
    "hybrid": Stages(),
    "keyword": Stages(vectors=0, rerank=0),
    "vector": Stages(keywords=0, file=0, rerank=0),
}


def stages_of(ranking: Ranking | Stages) -> Stages:
    if isinstance(ranking, Stages):
        return ranking
    if ranking not in _PRESETS:
        raise UsageError(f"There is no ranking called {ranking!r}. Use {', '.join(_PRESETS)}.")
    return _PRESETS[ranking]


@dataclass(frozen=True)
class Hit:
    passage: Passage
    ranks: dict[str, int] = field(default_factory=dict)
    """Where each stage that saw it put it, from 1: `keywords`, `file`, `vectors`, `rerank`.

    `file` is the rank of its file among files. With several queries, each is the best of them.
    """


class Ranker:
    """`within` is handed on as the store's index gave it."""

    def __init__(self, store: IndexStore[Any], models: Models) -> None:
        self._store = store
        self._models = models

    def rank(
        self,
        queries: Sequence[str],
        k: int,
        stages: Stages,
        within: object = None,
        shortlist: int = SHORTLIST,
    ) -> list[Hit]:
        """The best `k` passages for all the queries together.

        The cross-encoder reads the first `shortlist`. A user's own reranker reads `SHORTLIST`.
        """
        results = [self._rank(q, k, stages, within, shortlist) for q in queries if q.strip()]
        fused = fuse(order for order, _ in results)
        if len(results) > 1 and stages.demote_copies:
            fused = originals_first(fused, k)
        hits = [Hit(passage) for passage in fused[:k]]
        for _, ranks_by_stage in results:
            for stage, ranks in ranks_by_stage.items():
                for hit in hits:
                    if rank := ranks.get(hit.passage):
                        hit.ranks[stage] = min(rank, hit.ranks.get(stage, rank))
        return hits

    def _rank(
        self, query: str, k: int, stages: Stages, within: object, shortlist: int
    ) -> tuple[list[Passage], dict[str, dict[Passage, int]]]:
        if stages.rerank and not self._models.is_english(query):
            stages = replace(stages, rerank=stages.rerank * _MULTILINGUAL_TRUST)
        if stages.keywords and not self._models.can_embed(query):
            stages = replace(stages, vectors=0)
        elif len(query.split()) == 1:  # one word is a name to look up, more than a meaning
            stages = replace(stages, vectors=stages.vectors / 4)
        is_final = not (stages.file or stages.vectors or stages.rerank or stages.demote_copies)
        signals = self._cheap_signals(query, k if is_final else max(k, CANDIDATES), stages, within)
        scores = blend((getattr(stages, name), signal) for name, signal in signals.items())
        phrases = verbatim(query) if stages.keywords else ()

        def exact_first(passages: Sequence[Passage]) -> list[Passage]:
            passages = named_first(passages, query) if stages.keywords else passages
            return sorted(passages, key=lambda p: -sum(holds_phrase(p.text, x) for x in phrases))

        order = exact_first(list(scores))
        if stages.demote_copies:
            order = originals_first(order, max(k, SHORTLIST))
        head, own = self._models.shortlist(query, order, shortlist), self._models.own_reranker
        if stages.rerank and own and (chosen := own.scores(query, order[:SHORTLIST])):
            signals["rerank"] = chosen
            order[:SHORTLIST] = exact_first(best_first(chosen))
        elif stages.rerank and (logits := self._models.logits(query, list(map(readable, head)))):
            signals["rerank"] = dict(zip(head, logits, strict=True))
            final = {p: scores[p] + stages.rerank * signals["rerank"][p] for p in head}
            order[: len(head)] = exact_first(best_first(final))
        order[:SHORTLIST] = prose_first(order[:SHORTLIST], query)
        return order, {name: _ranks(signal) for name, signal in signals.items()}

    def _cheap_signals(
        self, query: str, limit: int, stages: Stages, within: object
    ) -> dict[str, dict[Passage, float]]:
        words = with_dates_as_filed(query)
        signals = {"keywords": self._store.search(words, limit, within)} if stages.keywords else {}
        if stages.vectors:
            nearest = self._models.nearest(query, limit, within, [*signals.get("keywords", ())])
            if nearest is not None:
                signals["vectors"] = nearest
            elif not stages.keywords:  # a baseline that quietly used keywords would mislead
                reason = self._models.why_no_vectors(query)
                raise EncoderError(f"Can't rank by vectors alone. {reason}")
        if stages.file:
            candidates = [passage for signal in signals.values() for passage in signal]
            files = self._store.score_files(query, {passage.path for passage in candidates})
            signals["file"] = {passage: files[passage.path] for passage in candidates}
        return signals


def _ranks(scores: Mapping[Passage, float]) -> dict[Passage, int]:
    """Equal scores share a rank, as the passages of one file do in the `file` stage."""
    places = {score: n for n, score in enumerate(sorted(set(scores.values()), reverse=True), 1)}
    return {passage: places[score] for passage, score in scores.items()}
