"""The models that ranking uses: loaded when first needed, and done without when they fail."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from citescout.core.errors import EncoderError
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.core.protocols import Embeddings
from citescout.index.local import Index
from citescout.index.words import is_latin
from citescout.ranking.vector_cache import VectorCache

if TYPE_CHECKING:
    from citescout.ranking.encoders.local import CrossEncoder
    from citescout.ranking.vectors import Vectors


class Models(ABC):
    """A method returns `None` where its model can't serve, and `notices` then says why."""

    def __init__(self, embeddings: Embeddings | None) -> None:
        self._embeddings = embeddings
        self._cross_encoder: CrossEncoder | None = None
        self._no_local_models = ""
        self._vector_trouble = ""
        self._backlog = 0
        self._lock = threading.RLock()

    def notices(self) -> tuple[str, ...]:
        if self._no_local_models and self._cross_encoder is None:
            if self._embeddings is None:
                return (f"Ranking by keywords alone. {self._no_local_models}",)
            notices = [f"Ranking without the cross-encoder. {self._no_local_models}"]
        else:
            notices = []
        if self._vector_trouble or self._backlog:
            notices.append(f"Ranking without vectors. {self.why_no_vectors()}")
        return tuple(notices)

    def why_no_vectors(self) -> str:
        some = f"About {self._backlog:,}" if self._backlog else "Some"
        advice = f"{some} passages have no vector yet; `citescout index --embed` adds them."
        return self._vector_trouble or advice

    def relevance(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The cross-encoder's logit for each text. Pairs seen before cost nothing."""
        if not is_latin(query):
            return None
        with self._lock:
            if self._cross_encoder is None and not self._no_local_models:
                from citescout.ranking.encoders import local

                try:
                    self._cross_encoder = local.cross_encoder()
                except EncoderError as error:
                    self._no_local_models = str(error)
        return self._cross_encoder.score(query, texts) if self._cross_encoder else None

    def can_embed(self, query: str) -> bool:
        """The default embedder knows English only. Someone's own choice is trusted."""
        return self._embeddings is not None or is_latin(query)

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

    def get_ready(self, progress: Progress, limit: int) -> None:
        """What a question does about vectors before it searches."""
        self.embed(progress, limit)

    def _chosen_embeddings(self) -> Embeddings:
        if self._embeddings:
            return self._embeddings
        from citescout.ranking.encoders import local

        if not self._no_local_models:  # one failed download is enough to wait for
            try:
                return local.embeddings()
            except EncoderError as error:
                self._no_local_models = str(error)
        raise EncoderError(self._no_local_models)

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except EncoderError as error:
            self._note_trouble(error)

    def _note_trouble(self, error: EncoderError) -> None:
        self._vector_trouble = str(error)


class LocalModels(Models):
    """Keeps the vectors beside the index, and searches them in memory."""

    def __init__(self, index: Index, embeddings: Embeddings | None) -> None:
        super().__init__(embeddings)
        self._index = index
        self._cache = VectorCache(index.directory / "vectors.sqlite")
        self._vectors: Vectors | None = None

    def nearest(
        self, query: str, limit: int, within: Collection[str] | None, also: Sequence[Passage]
    ) -> dict[Passage, float] | None:
        if not self._backlog and not self._vector_trouble:
            with self._noting_trouble():
                return self._load_vectors().search(query, limit, within, also)
        return None

    def embed(self, progress: Progress, limit: int | None) -> None:
        self._vector_trouble = ""
        with self._noting_trouble():
            if limit is not None and self._vectors is None:
                # Where there is plainly too much to do, don't even load the model.
                self._backlog = self._index.store.estimate_contents() - self._cache.largest()
                if self._backlog > limit + self._index.store.count() // 10:
                    return
            self._backlog = self._load_vectors().embed(progress, limit)

    def coverage(self) -> tuple[int, int]:
        contents, known = self._index.store.contents(), set[int]()
        with self._noting_trouble():
            known = self._cache.keys()
        return sum(contents.copies(k) for k in contents if k in known), self._index.store.count()

    def _load_vectors(self) -> "Vectors":
        with self._lock:
            if self._vectors is None:
                from citescout.ranking.vectors import Vectors

                self._vectors = Vectors(self._index, self._cache, self._chosen_embeddings())
            return self._vectors

    def _note_trouble(self, error: EncoderError) -> None:
        super()._note_trouble(error)
        self._vectors = None
