"""Builds the store's Tantivy queries, from words and never from Tantivy's query syntax."""

from os.path import commonprefix

from tantivy import Occur, Query, Schema, Searcher

from citescout.index.query_terms import TermWeights, is_lone_character
from citescout.index.words import Phrase, one_edit_from, stem

BODY = "body"


class QueryBuilder(TermWeights[Query]):
    def __init__(self, schema: Schema, searcher: Searcher) -> None:
        super().__init__(searcher.num_docs)
        self._schema = schema
        self._searcher = searcher

    def _count(self, word: str) -> int:
        return self._searcher.doc_freq(BODY, word)

    def _relatives(self, word: str) -> list[tuple[str, int]]:
        root = stem(word)
        prefix = commonprefix([word, root.removesuffix("i").removesuffix("e")])  # noqa: RUF071
        if is_lone_character(word):
            return self._searcher.terms_with_prefix(BODY, word)
        if len(word) < 3 or not prefix:
            return [(word, self._count(word))]
        found = self._searcher.terms_with_prefix(BODY, prefix)
        return [(form, n) for form, n in found if len(form) < len(root) + 9 and stem(form) == root]

    def _meant(self, word: str) -> str | None:
        count, meant = max((self._count(other), other) for other in one_edit_from(word))
        return meant if count else None

    def _phrase(self, phrase: Phrase) -> Query:
        if len(phrase) == 1:
            return Query.term_query(self._schema, BODY, phrase[0], index_option="freq")
        return Query.phrase_query(self._schema, BODY, list(phrase))

    def _boosted(self, query: Query, boost: float) -> Query:
        return Query.boost_query(query, boost)

    def _best_of(self, queries: list[Query], others: float) -> Query:
        return Query.disjunction_max_query(queries, others or None)

    def _sum_of(self, queries: list[Query]) -> Query:
        return Query.boolean_query([(Occur.Should, query) for query in queries])
