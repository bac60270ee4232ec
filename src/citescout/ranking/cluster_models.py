"""Vectors in the cluster, through its k-NN plug-in."""

import threading
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from citescout.core.errors import EncoderError
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.core.protocols import Embeddings, Reranker
from citescout.documents.filters import Filters
from citescout.documents.readable import readable
from citescout.ranking.kept_vectors import Shortfall
from citescout.ranking.models import Models, as_encoded
from citescout.stores.opensearch.bulk import Action, send_all
from citescout.stores.opensearch.connection import Json
from citescout.stores.opensearch.globs import path_queries
from citescout.stores.opensearch.index import ClusterIndex
from citescout.stores.opensearch.layout import VECTOR, passage_of, with_words
from citescout.stores.opensearch.state import Lease, State, writing
from citescout.stores.opensearch.store import MOST_HITS
from citescout.stores.protocol import best_then_by_place
from citescout.text.words import is_latin

if TYPE_CHECKING:
    from citescout.ranking.embedder import Embedder

_BATCH = 64  # the most work that an interruption loses
_EMBEDDED: Json = {"term": {"embedded": True}}
_LACKING: Json = {"bool": {"must_not": _EMBEDDED}}
_METHOD = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}


class ClusterModels(Models):
    """Vectors take part only when every passage has one, since a replica writes nothing."""

    def __init__(
        self, index: ClusterIndex, embeddings: Embeddings | None, reranker: Reranker | None
    ) -> None:
        super().__init__(embeddings, reranker)
        self._index, self._cluster = index, index.cluster
        self._passages = index.address.passages
        self._embedder: Embedder | None = None
        self._lack = Shortfall()
        self._lock = threading.Lock()

    def can_embed(self, query: str) -> bool:
        """A cluster has one vector a passage, by default from the English embedder."""
        return self._embeddings is not None or is_latin(query)

    def get_ready(self, progress: Progress, limit: int) -> None:
        """A replica writes nothing, so it only finds out whether the vectors can be used."""
        with self._lack.noting_trouble():
            self._lack.backlog = self._count_lacking()
            if not self._lack.backlog:
                self._embedder_for(self._index.state)
            self._lack.trouble = ""

    def nearest(
        self, query: str, limit: int, within: Filters | None, also: Sequence[Passage]
    ) -> dict[Passage, float] | None:
        if self._lack or not self._index.state.probe:
            return None
        with self._lack.noting_trouble():
            vector = self._embedder_for(self._index.state).query(as_encoded(query)).tolist()
            found = self._knn(vector, limit, path_queries(within or ()), within)
            if others := [passage.id for passage in also if passage not in found]:
                found |= self._knn(vector, len(others), [{"terms": {"id": others}}], within)
            return best_then_by_place((p, 2 * score - 1) for p, score in found.items())
        return None

    def embed(self, progress: Progress, limit: int | None) -> None:
        with self._lack.noting_trouble():
            self._lack.backlog = self._count_lacking()
            if self._lack.backlog and (limit is None or self._lack.backlog <= limit):
                with writing(self._cluster, progress) as lease:
                    self._embed_lacking(lease, progress)
                self._index.catch_up()
                self._lack.backlog = self._count_lacking()
            self._lack.trouble = ""

    def coverage(self) -> tuple[int, int]:
        return self._cluster.count(self._passages, _EMBEDDED), self._index.store.count()

    def _languages(self) -> tuple[str, ...]:
        return self._index.store.languages()

    def _shortfall(self, query: str) -> Shortfall:
        return self._lack

    def _count_lacking(self) -> int:
        if not self._index.state.knn:
            raise EncoderError("The cluster had no k-NN plug-in when the index was made.")
        return self._cluster.count(self._passages, _LACKING)

    def _embed_lacking(self, lease: Lease, progress: Progress) -> None:
        from citescout.ranking.embedder import packed

        cluster, embedder = lease.cluster, self._embedder_for(lease.state)
        if not lease.state.probe:
            field = {"type": "knn_vector", "dimension": len(embedder.probe), "method": _METHOD}
            cluster.call("PUT", f"{self._passages}/_mapping", {"properties": {VECTOR: field}})
            lease.save(probe=b64encode(packed(embedder.probe)).decode())
        cluster.refresh(self._passages)
        hits = cluster.scan(self._passages, {"query": _LACKING, "sort": ["edition", "number"]})
        done = 0
        while batch := list(islice(hits, _BATCH)):
            vectors = embedder.texts([readable(passage_of(hit["_source"])) for hit in batch])
            lease.save()
            # An update would lose the words, which aren't stored, so the passage is written anew.
            actions = (
                Action("index", h["_id"], with_words(h["_source"]) | {VECTOR: v, "embedded": True})
                for h, v in zip(batch, vectors.tolist(), strict=True)
            )
            send_all(cluster, self._passages, actions)
            progress("Embedding", done := done + len(batch), max(done, self._lack.backlog))
        cluster.refresh(self._passages)

    def _knn(
        self, vector: list[float], k: int, filters: list[Json], within: Filters | None
    ) -> dict[Passage, float]:
        """The plug-in's score is (1 + cosine) / 2."""
        wanted: Json = {"vector": vector, "k": min(k, MOST_HITS)}
        if filters:
            wanted["filter"] = {"bool": {"filter": filters}}
        return self._index.store.best({"knn": {VECTOR: wanted}}, k, within)

    def _embedder_for(self, state: State) -> "Embedder":
        from citescout.ranking.embedder import Embedder

        with self._lock:
            self._embedder = self._embedder or Embedder(
                self._embeddings or self._english.embeddings()
            )
        if state.probe and not self._embedder.made(b64decode(state.probe)):
            raise EncoderError(
                "The index's vectors are from another embedding model. "
                "Use that one, or index again under another name."
            )
        return self._embedder
