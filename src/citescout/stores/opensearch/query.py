"""Builds OpenSearch queries, from words and never from a query syntax."""

from dataclasses import replace

from citescout.stores.opensearch.connection import Cluster, Json
from citescout.stores.opensearch.layout import WORDS
from citescout.stores.opensearch.vocabulary import possible_forms
from citescout.stores.query_terms import TermWeights
from citescout.text.words import Phrase, Wording, parse

_MOST = 50
"""Words, and phrases of each kind, since a cluster refuses a query of over 1,024 clauses."""


class QueryBuilder(TermWeights[Json]):
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._index = cluster, cluster.address.passages
        super().__init__(cluster.count(self._index, {"match_all": {}}))

    def _sample(self, size: int) -> list[str]:
        body = {"size": size, "sort": ["id"], "_source": ["text"], "track_total_hits": False}
        hits = self._cluster.search(self._index, body)["hits"]["hits"]
        return [hit["_source"]["text"] for hit in hits]

    def _count(self, word: str) -> int:
        return self._cluster.count(self._index, phrase((word,)))

    def _relatives(self, word: str) -> list[tuple[str, int]]:
        forms = possible_forms(self._cluster, word)
        counts = self._cluster.counts(self._index, [phrase((form,)) for form in forms])
        return list(zip(forms, counts, strict=True))

    def _meant(self, word: str) -> str | None:
        rule = {"field": WORDS, "max_edits": 1, "prefix_length": 1, "sort": "frequency"}
        body = {"size": 0, "suggest": {"meant": {"text": word, "term": rule}}}
        entries = self._cluster.search(self._index, body)["suggest"]["meant"]
        return next((option["text"] for entry in entries for option in entry["options"]), None)

    def _phrase(self, words: Phrase) -> Json:
        return phrase(words)

    def _boosted(self, query: Json, boost: float) -> Json:
        return {"bool": {"must": query, "boost": boost}}

    def _best_of(self, queries: list[Json], others: float) -> Json:
        return {"dis_max": {"queries": queries, "tie_breaker": others}}

    def _sum_of(self, queries: list[Json]) -> Json:
        return {"bool": {"should": queries}} if queries else {"match_none": {}}


def wording_of(query: str) -> Wording:
    whole = parse(query)
    return replace(
        whole,
        words=whole.words[:_MOST],
        compounds=whole.compounds[:_MOST],
        neighbours=whole.neighbours[:_MOST],
        quoted=whole.quoted[:_MOST],
    )


def phrase(words: Phrase) -> Json:
    if len(words) == 1:
        return {"term": {WORDS: words[0]}}
    return {"match_phrase": {WORDS: " ".join(words)}}


def narrowed(query: Json, *filters: Json) -> Json:
    return {"bool": {"must": query, "filter": filters}} if filters else query
