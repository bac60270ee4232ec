"""Builds the store's Tantivy queries, from words and never from Tantivy's query syntax."""

from collections.abc import Callable

from tantivy import Occur, Order, Query, Schema, Searcher

from citescout.stores.query_terms import TermWeights, is_lone_character
from citescout.text.languages import ENGLISH
from citescout.text.stems import beginnings, stem
from citescout.text.words import Phrase, one_edit_from

BODY = "body"


class QueryBuilder(TermWeights[Query]):
    def __init__(self, schema: Schema, searcher: Searcher, text_of: Callable[[bytes], str]) -> None:
        super().__init__(searcher.num_docs)
        self._schema = schema
        self._searcher = searcher
        self._text_of = text_of

    def completions(self, start: str) -> list[str]:
        found = self._searcher.terms_with_prefix(BODY, start)
        return [word for word, _ in sorted(found, key=lambda entry: -entry[1])]

    def _sample(self, size: int) -> list[str]:
        passages = Query.exists_query("id")
        found = self._searcher.search(passages, size, False, "id", order=Order.Asc)
        return [self._text_of(bytes(self._searcher.doc(at)["stored"][0])) for _, at in found.hits]

    def _count(self, word: str) -> int:
        return self._searcher.doc_freq(BODY, word)

    def _relatives(self, word: str) -> list[tuple[str, int]]:
        if is_lone_character(word):
            return self._searcher.terms_with_prefix(BODY, word)
        # English always takes part: docs in any language have its terms, and others its plurals.
        languages = dict.fromkeys([ENGLISH, *self.languages])
        return list({f: n for each in languages for f, n in self._same_stem(word, each)}.items())

    def _same_stem(self, word: str, language: str) -> list[tuple[str, int]]:
        if len(word) < 3:
            return [(word, self._count(word))]
        root, listed = stem(word, language), self._searcher.terms_with_prefix
        found = [term for start in beginnings(word, language) for term in listed(BODY, start)]
        return [(f, n) for f, n in found if len(f) < len(root) + 9 and stem(f, language) == root]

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
