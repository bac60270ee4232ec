"""The models that ranking uses: loaded when first needed, and done without when they fail."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any

from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.core.protocols import Embeddings, Reranker
from citescout.ranking.defaults import Defaults
from citescout.ranking.idle_work import IdleWork
from citescout.ranking.kept_vectors import KeptVectors, Shortfall
from citescout.ranking.reranker import OwnReranker
from citescout.stores.tantivy.index import Index
from citescout.text.languages import ENGLISH, is_foreign_to, language_of
from citescout.text.stems import stem

EMBED_ACROSS_LANGUAGES = 2_000
"""The most passages that a question waits for when its words can't be found in the docs."""
_MULTILINGUAL_READING = 400
"""Bytes, which go with tokens in any script, for each place in a shortlist."""
_END_MARKS = " ?.!…？。！؟"


class Models(ABC):
    """A method returns `None` where its model can't serve, and `notices` then says why.

    With no query, it speaks of a question in the documents' own language.
    """

    def __init__(self, embeddings: Embeddings | None, reranker: Reranker | None) -> None:
        self._embeddings = embeddings
        self.own_reranker = OwnReranker(reranker) if reranker is not None else None
        self._english = Defaults(multilingual=False)
        self._multilingual = Defaults(multilingual=True)

    def is_english(self, query: str = "") -> bool:
        """Whether the query and the documents both are, so that the English models serve."""
        return language_of(query) == self._languages()[0] == ENGLISH

    def notices(self, query: str = "", *, of_backlog: bool = False) -> tuple[str, ...]:
        """With `of_backlog`, also of passages that can't yet be found by their meaning alone."""
        notices = []
        if self.own_reranker and self.own_reranker.trouble:
            notices.append(f"Ranking without your reranker. {self.own_reranker.trouble}")
        if failure := self._defaults(query).why_no_cross_encoder:
            if self.why_no_vectors(query) == failure:
                return (*notices, f"Ranking by keywords alone. {failure}")
            notices.append(f"Ranking without the cross-encoder. {failure}")
        return (*notices, *self._vector_notices(query, of_backlog))

    def why_no_vectors(self, query: str = "") -> str:
        return self._shortfall(query).reason

    def logits(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """For each text, from the cross-encoder that reads the language. Repeats cost nothing."""
        cross_encoder = self._defaults(query).cross_encoder()
        return cross_encoder.score(as_encoded(query), texts) if cross_encoder else None

    def is_name(self, word: str, query: str) -> bool:
        """The English cross-encoder's vocabulary serves as a dictionary of everyday words."""
        cross_encoder = self._english.cross_encoder() if self.is_english(query) else None
        return cross_encoder is not None and not any(map(cross_encoder.knows, (word, stem(word))))

    def shortlist(self, query: str, order: list[Passage], places: int) -> list[Passage]:
        """The first passages, up to `places` of them, to rerank. The multilingual model is slow."""
        if self.is_english(query):
            return order[:places]
        starts = accumulate((len(passage.text.encode()) for passage in order), initial=0)
        room = places * _MULTILINGUAL_READING
        return [p for p, start in zip(order[:places], starts, strict=False) if start < room]

    def load_cross_encoder(self, query: str, progress: Progress) -> None:
        self._defaults(query).cross_encoder(progress)

    def can_embed(self, query: str) -> bool:
        return True

    @abstractmethod
    def nearest(
        self, query: str, limit: int, within: Any, also: Sequence[Passage]
    ) -> dict[Passage, float] | None:
        """The nearest passages, and those in `also`, with their cosines, best first."""

    @abstractmethod
    def embed(self, progress: Progress, limit: int | None) -> None:
        """Embed the passages that lack a vector, unless they number over `limit`."""

    @abstractmethod
    def coverage(self) -> tuple[int, int]:
        """How many passages have a vector from the model used last, and how many there are."""

    @abstractmethod
    def get_ready(self, progress: Progress, limit: int) -> None:
        """What any question does about vectors before it searches."""

    def get_ready_for(self, query: str, progress: Progress) -> None:  # noqa: B027
        """What a question in another language than the documents' does besides."""

    def embed_when_idle(self, limit: int) -> None:  # noqa: B027
        """Start on the vectors that `get_ready` left, unless they number over `limit`."""

    def _vector_notices(self, query: str, of_backlog: bool) -> list[str]:
        shortfall = self._shortfall(query)
        return [f"Ranking without vectors. {shortfall.reason}"] if shortfall else []

    @abstractmethod
    def _languages(self) -> tuple[str, ...]: ...

    @abstractmethod
    def _shortfall(self, query: str) -> Shortfall: ...

    def _defaults(self, query: str) -> Defaults:
        return self._english if self.is_english(query) else self._multilingual


def as_encoded(query: str) -> str:
    """Its capitals and its end mark would move an encoder's scores, and mean nothing."""
    return query.lower().rstrip(_END_MARKS).lstrip("¿¡") or query


class LocalModels(Models):
    """Keeps the vectors beside the index. Someone's own embedder is trusted with any language."""

    def __init__(
        self, index: Index, embeddings: Embeddings | None, reranker: Reranker | None
    ) -> None:
        super().__init__(embeddings, reranker)
        self._index = index
        self._idle = IdleWork()
        self._vectors = KeptVectors(
            index, "vectors.sqlite", lambda shown: embeddings or self._english.embeddings(shown)
        )
        self._multilingual_vectors = KeptVectors(
            index, "multilingual-vectors.sqlite", self._multilingual.embeddings
        )

    def nearest(
        self, query: str, limit: int, within: Collection[str] | None, also: Sequence[Passage]
    ) -> dict[Passage, float] | None:
        self._idle.postpone()
        if not self._shortfall(query):
            self.get_ready_for(query, unwatched)
        return self._kept(query).nearest(as_encoded(query), limit, within, also)

    def embed(self, progress: Progress, limit: int | None) -> None:
        usual, other = self._kept(""), self._multilingual_vectors
        usual.embed(progress, limit)
        if other is not usual and not self._embeddings and other.was_wanted():
            other.embed(progress, limit)

    def get_ready(self, progress: Progress, limit: int) -> None:
        self._kept("").embed(progress, limit)

    def get_ready_for(self, query: str, progress: Progress) -> None:
        if (kept := self._kept(query)) is not self._kept(""):
            kept.embed(progress, EMBED_ACROSS_LANGUAGES)

    def coverage(self) -> tuple[int, int]:
        return self._kept("").coverage()

    def embed_when_idle(self, limit: int) -> None:
        kept = self._kept("")
        if 0 < kept.shortfall.backlog <= limit and not kept.shortfall.trouble:
            self._idle.start(kept.embed_in_steps)

    def _vector_notices(self, query: str, of_backlog: bool) -> list[str]:
        kept = self._kept(query)
        if kept.shortfall.trouble:
            return super()._vector_notices(query, of_backlog)
        is_foreign = is_foreign_to(query, self._languages())
        if kept.shortfall and (of_backlog or is_foreign):
            reach = "Only passages that share a word with a question can be found."
            return [*kept.repairs(), f"{reach} {kept.shortfall.reason}"]
        return kept.repairs()

    def _languages(self) -> tuple[str, ...]:
        return self._index.guarded(lambda: self._index.store.languages())

    def _shortfall(self, query: str) -> Shortfall:
        return self._kept(query).shortfall

    def _kept(self, query: str) -> KeptVectors:
        is_usual = self._embeddings is not None or self.is_english(query)
        return self._vectors if is_usual else self._multilingual_vectors
