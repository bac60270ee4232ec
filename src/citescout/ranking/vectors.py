"""Finds passages by meaning. Imports numpy, so keyword ranking never imports this."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.core.protocols import Embeddings
from citescout.documents.readable import readable
from citescout.ranking.embedder import Embedder, packed
from citescout.stores.protocol import best_then_by_place
from citescout.stores.tantivy.index import Index
from citescout.stores.tantivy.store import Contents, content_key
from citescout.stores.tantivy.vector_cache import VectorCache

_BATCH = 64  # the most work that an interruption loses
_STEP = 8  # the most that a question waits for, when it comes between steps
_LEADERS, _RELATED = 3, 30


@dataclass(frozen=True)
class _Space:
    version: bytes | None
    contents: Contents
    rows: dict[int, int]
    """The matrix's row for each content key."""
    matrix: NDArray[np.float32]


class Vectors:
    """Exact search by cosine, which takes milliseconds at 250,000 passages."""

    def __init__(
        self, index: Index, cache: VectorCache, model: Embeddings, on_damage: Callable[[], None]
    ) -> None:
        self._index = index
        self._cache = cache
        self._on_damage = on_damage
        self._embedder = Embedder(model)
        self._loaded: _Space | None = None
        self._completing = threading.RLock()
        self._embedding = threading.Lock()  # parallel searchers share most of their candidates
        self._recognise_model()

    def embed(self, progress: Progress, limit: int | None) -> int:
        """Embed the passages that lack a sound vector, unless they number over `limit`.

        Returns how many still lack one.
        """
        with self._completing:
            version = self._index.store.version()
            if self._loaded and self._loaded.version == version:
                return 0
            contents, known = self._index.store.contents(), self._cache.keys()
            if limit is not None and (lacking := len(contents.keys() - known)) > limit:
                return lacking
            saved = self._sound(self._cache.load())
            missing = [key for key in contents if key not in saved]
            if limit is not None and len(missing) > limit:
                return len(missing)
            for start in range(0, len(missing), _BATCH):
                keys = missing[start : start + _BATCH]
                saved |= self._vectors_of({key: contents[key][0] for key in keys})
                progress("Embedding", start + len(keys), len(missing))
            # Unused vectors stay until `index` is run: switching branches brings old text back.
            if len(known) > 2 * len(contents):
                self._cache.forget(known.difference(contents))
            rows = {key: row for row, key in enumerate(contents)}
            matrix = self._embedder.unpacked([saved[key] for key in rows])
            self._loaded = _Space(version, contents, rows, matrix)
            return 0

    def embed_in_steps(self) -> Iterator[None]:
        """Embed the passages that lack a vector, a few at each step."""
        contents, known = self._index.store.contents(), self._cache.keys()
        missing = [key for key in contents if key not in known]
        for start in range(0, len(missing), _STEP):
            yield
            self._vectors_of({key: contents[key][0] for key in missing[start : start + _STEP]})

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
        every = self._cosines(space.matrix, query)
        cosines = every if within is None else every[[space.rows[key] for key in keys]]
        nearest = [p for row in np.argsort(-cosines)[:limit] for p in contents[keys[row]]]
        rows = {p: space.rows.get(content_key(p)) for p in (*nearest[:limit], *also)}
        found = [(p, float(every[row])) for p, row in rows.items() if row is not None]
        return best_then_by_place(found)

    def around(
        self, query: str, within: Collection[str] | None, candidates: Sequence[Passage]
    ) -> dict[Passage, float]:
        """`search` among the candidates and their like, whose vectors are made now, and kept.

        The headings of the nearest candidates are the docs' own words for what is asked, so they
        lead to passages that have none of the query's.
        """
        found = self._among(query, candidates)
        headings = " ".join(passage.heading for passage in islice(found, _LEADERS))
        related = self._index.store.search(headings, len(found) + _RELATED, within)
        more = [passage for passage in related if passage not in found][:_RELATED]
        return best_then_by_place((found | self._among(query, more)).items())

    def _among(self, query: str, candidates: Sequence[Passage]) -> dict[Passage, float]:
        keys = list(map(content_key, candidates))
        vectors = self._vectors_of(dict(zip(keys, candidates, strict=True)))
        cosines = self._cosines(self._embedder.unpacked([vectors[key] for key in keys]), query)
        return best_then_by_place(zip(candidates, cosines.tolist(), strict=True))

    def _space(self) -> _Space | None:
        if not self._completing.acquire(timeout=2):  # held for long only while embedding
            return None
        try:
            return None if self.embed(unwatched, limit=0) else self._loaded
        finally:
            self._completing.release()

    def _vectors_of(self, passages: Mapping[int, Passage]) -> dict[int, bytes]:
        with self._embedding:
            vectors = self._sound(self._cache.load(passages))
            if missing := [key for key in passages if key not in vectors]:
                made = self._embedder.texts([readable(passages[key]) for key in missing])
                new = dict(zip(missing, map(packed, made), strict=True))
                self._cache.save(self._embedder.sound(new))  # all zeros would pass for damage
                vectors |= new
            return vectors

    def _sound(self, saved: Mapping[int, bytes]) -> dict[int, bytes]:
        """Without the damaged ones, which the cache forgets."""
        sound = self._embedder.sound(saved)
        if damaged := saved.keys() - sound.keys():
            self._cache.forget(damaged)
            self._on_damage()
        return sound

    def _cosines(self, matrix: NDArray[np.float32], query: str) -> NDArray[np.float32]:
        cosines = np.einsum("ij,j->i", matrix, self._embedder.query(query))  # no BLAS threads
        return np.asarray(cosines, np.float32)

    def _recognise_model(self) -> None:
        for model, saved in self._cache.probes().items():
            if self._embedder.made(saved):
                return self._cache.choose(model, saved)
        return self._cache.choose(None, packed(self._embedder.probe))
