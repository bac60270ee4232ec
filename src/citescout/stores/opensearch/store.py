"""Passages in OpenSearch, as ranking reads them."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from threading import Lock

from citescout.core.passage import Passage
from citescout.documents.filters import Filters, passing
from citescout.stores.opensearch.connection import Cluster, Json
from citescout.stores.opensearch.globs import path_queries
from citescout.stores.opensearch.layout import VECTOR, passage_of, records_of
from citescout.stores.opensearch.query import QueryBuilder, narrowed, wording_of
from citescout.stores.protocol import best_then_by_place, file_scores

MOST_HITS = 10_000
"""What a cluster gives for one search, unless it is set up otherwise."""
_DESCRIPTIONS_KEPT = 10_000
_SOURCE = {"_source": {"excludes": [VECTOR]}}


class ClusterStore:
    """The `IndexStore` in a cluster. It gives only passages that their file's record names."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._index = cluster, cluster.address.passages
        self._descriptions: OrderedDict[Passage, str] = OrderedDict()
        self._lock = Lock()

    def reload(self) -> None:
        """Forget the counts of words, which an ingest has changed."""
        self._queries = QueryBuilder(self._cluster)

    def count(self) -> int:
        return self._queries.total

    def search(self, query: str, limit: int, within: Filters | None = None) -> dict[Passage, float]:
        wanted = narrowed(self._queries.build(wording_of(query)), *path_queries(within or ()))
        # Otherwise each shard would weigh a word by how rare it is in that shard alone.
        return self.best(wanted, limit, within, search_type="dfs_query_then_fetch")

    def best(
        self, query: Json, limit: int, within: Filters | None = None, **params: str
    ) -> dict[Passage, float]:
        body = _SOURCE | {"query": query, "size": min(limit, MOST_HITS), "track_total_hits": False}

        def find() -> Iterable[Json]:
            hits: list[Json] = self._cluster.search(self._index, body, **params)["hits"]["hits"]
            return hits

        return best_then_by_place(self._current(find, within or ()))

    def score_files(self, query: str, paths: Collection[str]) -> dict[str, float]:
        if not paths or not (concepts := self._queries.concepts(wording_of(query))):
            return dict.fromkeys(paths, 0.0)
        by_word = {"words": {"filters": {"filters": [concept.query for concept in concepts]}}}
        by_file = {"files": {"terms": {"field": "path", "size": len(paths)}, "aggs": by_word}}
        body = {"size": 0, "query": {"terms": {"path": list(paths)}}, "aggs": by_file}
        files = self._cluster.search(self._index, body)["aggregations"]["files"]["buckets"]
        words = (
            (concept.rarity, {f["key"]: f["words"]["buckets"][n]["doc_count"] for f in files})
            for n, concept in enumerate(concepts)
        )
        return file_scores(paths, {file["key"]: file["doc_count"] for file in files}, words)

    def lookup(self, word: str) -> tuple[str | None, float]:
        return self._queries.lookup(word)

    def forms(self, word: str) -> list[str]:
        return list(self._queries.forms(word))

    def completions(self, start: str) -> list[str]:
        return []

    def languages(self) -> tuple[str, ...]:
        return self._queries.languages

    def passage(self, passage_id: str) -> Passage | None:
        return next(iter(self.best({"term": {"id": passage_id}}, 10)), None)

    def passages_of(self, path: str) -> list[Passage]:
        body = _SOURCE | {"query": {"term": {"path": path}}, "sort": ["edition", "number"]}
        found = self._current(lambda: self._cluster.scan(self._index, body))
        return [passage for passage, _ in found]

    def description(self, passage: Passage) -> str:
        """What came with the passage when it was last found."""
        return self._descriptions.get(passage, "")

    @cached_property
    def _queries(self) -> QueryBuilder:
        return QueryBuilder(self._cluster)

    def _current(
        self, find: Callable[[], Iterable[Json]], within: Filters = ()
    ) -> list[tuple[Passage, float]]:
        """Finds again if a file was replaced between the search and the look at its record."""
        for _ in range(2):
            scored = [(hit["_source"], hit["_score"]) for hit in find()]
            records = records_of(self._cluster, passing(within, {s["path"] for s, _ in scored}))
            editions = {record.edition for record in records.values() if record.edition}
            if editions <= {source["edition"] for source, _ in scored}:
                break
        scored = [(source, score) for source, score in scored if source["edition"] in editions]
        found = []
        with self._lock:
            for source, score in scored:
                found.append((passage := passage_of(source), score))
                self._descriptions.pop(passage, None)
                if description := source.get("description"):
                    self._descriptions[passage] = description
            while len(self._descriptions) > _DESCRIPTIONS_KEPT:
                self._descriptions.popitem(last=False)
        return found
