"""One embedder's vectors beside the index, and what keeps them from being used."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citescout.core.errors import EncoderError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.core.protocols import Embeddings
from citescout.stores.tantivy.index import Index
from citescout.stores.tantivy.vector_cache import DamagedVectorsError, VectorCache

if TYPE_CHECKING:
    from citescout.ranking.vectors import Vectors


@dataclass
class Shortfall:
    """True while vectors can't search all of the passages."""

    backlog: int = 0
    """How many passages lack one."""
    trouble: str = ""

    def __bool__(self) -> bool:
        return bool(self.backlog or self.trouble)

    @property
    def reason(self) -> str:
        some = f"About {self.backlog:,}" if self.backlog else "Some"
        advice = f"{some} passages have no vector yet; `citescout index --embed` adds them."
        return self.trouble or advice

    @contextmanager
    def noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except EncoderError as error:
            self.trouble = str(error)


class KeptVectors:
    """Loads neither the model nor numpy until there is something to embed or to search."""

    def __init__(self, index: Index, name: str, load: Callable[[Progress], Embeddings]) -> None:
        self._index, self._file, self._load = index, index.directory / name, load
        self._cache = VectorCache(self._file)
        self._vectors: Vectors | None = None
        self._lock = threading.Lock()
        self._was_damaged = threading.Event()
        self.shortfall = Shortfall()

    def was_wanted(self) -> bool:
        """Whether any process has set out to embed, even if it found too much to do."""
        return self._file.exists()

    def repairs(self) -> list[str]:
        """A notice, once, if damage has been found."""
        if not self._was_damaged.is_set():
            return []
        self._was_damaged.clear()
        return ["Some saved vectors were damaged, so they are made again."]

    def nearest(
        self, query: str, limit: int, within: Collection[str] | None, also: Sequence[Passage]
    ) -> dict[Passage, float] | None:
        """Of all passages if all have vectors, and until then of those in `also` and their like."""
        if self.shortfall.trouble:
            return None
        with self.shortfall.noting_trouble():
            if not self.shortfall.backlog:
                found = self._loaded(unwatched).search(query, limit, within, also)
                if found is not None:
                    return found
            if also:
                return self._loaded(unwatched).around(query, within, also)
        return None

    def embed(self, progress: Progress, limit: int | None) -> None:
        if self.shortfall.trouble:
            self.shortfall.trouble, self._vectors = "", None
        with self.shortfall.noting_trouble():
            try:
                self.shortfall.backlog = self._embed(progress, limit)
            except DamagedVectorsError:
                self._was_damaged.set()
                self._cache, self._vectors = VectorCache(self._file), None
                self.shortfall.backlog = self._embed(progress, limit)

    def embed_in_steps(self) -> Iterator[None]:
        """Works off the backlog, a fraction of a second at each step."""
        with self.shortfall.noting_trouble():
            yield from self._loaded(unwatched).embed_in_steps()

    def coverage(self) -> tuple[int, int]:
        contents, known = self._index.store.contents(), set[int]()
        with self.shortfall.noting_trouble():
            known = self._cache.keys()
        return sum(contents.copies(k) for k in contents if k in known), self._index.store.count()

    def _embed(self, progress: Progress, limit: int | None) -> int:
        store = self._index.store
        if limit is not None and (self._vectors is None or self.shortfall.backlog):
            # Where there is plainly too much to do, don't even list the passages.
            lacking = store.estimate_contents() - self._cache.largest()
            if lacking > limit + store.count() // 10:
                return lacking
        return self._loaded(progress).embed(progress, limit)

    def _loaded(self, progress: Progress) -> "Vectors":
        with self._lock:
            if self._vectors is None:
                from citescout.ranking.vectors import Vectors

                embeddings = self._load(progress)
                self._vectors = Vectors(self._index, self._cache, embeddings, self._was_damaged.set)
            return self._vectors
