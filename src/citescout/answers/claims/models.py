"""The local models that read claims: entailment, relevance, and the embedder for remarks."""

from typing import Protocol

from citescout.answers.claims import remarks
from citescout.answers.claims.scores import Reading
from citescout.config.settings import EntailmentModel
from citescout.core.progress import Progress, unwatched

MINILM_TRUST = 0.6
"""The score's weights are the default model's, and this one is as sure but more often wrong. Of
the factors from 0.4 to 1, this gave the least log loss on the sets that the score is fitted on."""


class Models(Protocol):
    def read(self, premise: str, claim: str) -> Reading: ...

    def remark_odds(self, text: str) -> float: ...


class LocalModels:
    """Raises `EncoderError` if they can't be had. Every instance shares one copy of each."""

    def __init__(self, progress: Progress = unwatched, name: EntailmentModel = "deberta") -> None:
        from citescout.ranking.encoders import local

        self._is_default = name == "deberta"
        load = local.entailment if self._is_default else local.entailment_without_anli
        self._entailment = load(progress)
        self._relevance, self._embedder = local.cross_encoder(), local.embeddings()

    def read(self, premise: str, claim: str) -> Reading:
        [logits] = self._entailment.logits([(premise, claim)])
        [relevance] = self._relevance.score(claim, [premise])
        if self._is_default:
            entails, neutral, contradicts = logits
            return Reading.of(entails, neutral, contradicts, relevance)
        contradicts, entails, neutral = logits
        read = Reading.of(entails, neutral, contradicts, relevance)
        return Reading(MINILM_TRUST * read.entails, MINILM_TRUST * read.contradicts, relevance)

    def remark_odds(self, text: str) -> float:
        return remarks.log_odds(text, self._embedder.embed_query)
