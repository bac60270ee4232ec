"""Finds passages by meaning. Imports numpy, so keyword ranking never imports this."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.core.protocols import Embeddings
from citescout.documents.sentences import readable
from citescout.index.local import Index
from citescout.index.protocol import best_then_by_place
from citescout.index.store import Contents, content_key
from citescout.ranking.embedder import Embedder, packed
from citescout.ranking.vector_cache import VectorCache

_BATCH = 64  # the most work that an interruption loses


@dataclass(frozen=True)
class _Space:
    version: bytes | None
    contents: Contents
    rows: dict[int, int]
    """The matrix's row for each content key."""
    matrix: NDArray[np.float32]


class Vectors:
    """Exact search by cosine, which takes milliseconds at 250,000 passages."""

    def __init__(self, index: Index, cache: VectorCache, embeddings: Embeddings) -> None:
        self._index = index
        self._cache = cache
        self._embedder = Embedder(embeddings)
        self._loaded: _Space | None = None
        self._lock = threading.Lock()
        self._recognise_model()

    def embed(self, progress: Progress, limit: int | None) -> int:
        """Embed the passages that lack a vector, unless they number over `limit`.

        Returns how many still lack one.
        """
        with self._lock:
            if self._loaded and self._loaded.version == self._index.store.version():
                return 0
            contents, known = self._index.store.contents(), self._cache.keys()
            missing = [key for key in contents if key not in known]
            if limit is not None and len(missing) > limit:
                return len(missing)
            for start in range(0, len(missing), _BATCH):
                keys = missing[start : start + _BATCH]
                vectors = self._embedder.texts([readable(contents[key][0]) for key in keys])
                self._cache.save(dict(zip(keys, map(packed, vectors), strict=True)))
                progress("Embedding", start + len(keys), len(missing))
            # Unused vectors stay for a while: switching branches brings old text back.
            if len(known) > 2 * len(contents):
                self._cache.forget(known.difference(contents))
            return 0

    def search(
        self, query: str, limit: int, within: Collection[str] | None, also: Sequence[Passage] = ()
    ) -> dict[Passage, float] | None:
        """The nearest passages, and those in `also`, with their cosines, best first.

        `None` while any passage lacks a vector, since the others would have an unfair lead.
        """
        if (space := self._space()) is None:
            return None
        contents = space.contents if within is None else self._index.store.contents(within)
        keys = [key for key in contents if key in space.rows]
        if not keys:
            return {}
        every = np.einsum("ij,j->i", space.matrix, self._embedder.query(query))  # no BLAS threads
        cosines = every if within is None else every[[space.rows[key] for key in keys]]
        nearest = [p for row in np.argsort(-cosines)[:limit] for p in contents[keys[row]]]
        rows = {p: space.rows.get(content_key(p)) for p in (*nearest[:limit], *also)}
        found = [(p, float(every[row])) for p, row in rows.items() if row is not None]
        return best_then_by_place(found)

    def _space(self) -> _Space | None:
        if not self._lock.acquire(timeout=2):  # held for long only by a thread that is embedding
            return None
        try:
            version = self._index.store.version()
            if self._loaded is None or self._loaded.version != version:
                self._loaded = self._load(version)
            return self._loaded
        finally:
            self._lock.release()

    def _load(self, version: bytes | None) -> _Space | None:
        contents, saved = self._index.store.contents(), self._cache.load()
        if not contents or any(key not in saved for key in contents):
            return None
        matrix = np.frombuffer(b"".join(saved[key] for key in contents), np.float16)
        rows = {key: row for row, key in enumerate(contents)}
        return _Space(version, contents, rows, matrix.reshape(len(rows), -1).astype(np.float32))

    def _recognise_model(self) -> None:
        for model, saved in self._cache.probes().items():
            if self._embedder.made(saved):
                return self._cache.choose(model, saved)
        return self._cache.choose(None, packed(self._embedder.probe))
