"""The local models that read claims: entailment, relevance, and the embedder for remarks."""

from typing import Protocol

from citescout.answers.claims import remarks
from citescout.answers.claims.scores import Reading
from citescout.core.progress import Progress, unwatched


class Models(Protocol):
    def read(self, premise: str, claim: str) -> Reading: ...

    def remark_odds(self, text: str) -> float: ...


class LocalModels:
    """Raises `EncoderError` if they can't be had. Every instance shares one copy of each."""

    def __init__(self, progress: Progress = unwatched) -> None:
        from citescout.ranking.encoders import local

        self._entailment = local.entailment(progress)
        self._relevance, self._embedder = local.cross_encoder(), local.embeddings()

    def read(self, premise: str, claim: str) -> Reading:
        [(entails, neutral, contradicts)] = self._entailment.logits([(premise, claim)])
        [relevance] = self._relevance.score(claim, [premise])
        return Reading.of(entails, neutral, contradicts, relevance)

    def remark_odds(self, text: str) -> float:
        return remarks.log_odds(text, self._embedder.embed_query)
