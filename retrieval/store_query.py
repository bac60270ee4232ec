"""Builds the store's Tantivy queries, from words and never from Tantivy's query syntax."""

import math
from dataclasses import dataclass
from os.path import commonprefix

from tantivy import Occur, Query, Schema, Searcher

from citescout.retrieval.words import Phrase, Wording, one_edit_from, stem

BODY = "body"

_OTHER_FORMS = 0.3
"""What a second form of a word adds to a passage's score: about what a repeat adds in BM25."""
_NEIGHBOUR_BOOST = 0.1
_COMPOUND_BOOST = 0.5
_QUOTE_BOOST = 2.0
_MOST_FORMS = 8
_TYPO_LENGTHS = range(5, 25)
"""Shorter words are too often one letter away from some other word."""


@dataclass(frozen=True)
class Concept:
    """One word of a query, in all the forms that the index holds."""

    query: Query
    rarity: float


class QueryBuilder:
    """Knows the vocabulary of one snapshot of the index."""

    def __init__(self, schema: Schema, searcher: Searcher) -> None:
        self._schema = schema
        self._searcher = searcher
        self._forms: dict[str, dict[str, int]] = {}

    def build(self, wording: Wording) -> Query:
        queries = [concept.query for concept in self.concepts(wording)]
        boosts = dict.fromkeys(wording.neighbours, _NEIGHBOUR_BOOST)
        for phrase, boost in (boosts | dict.fromkeys(wording.compounds, _COMPOUND_BOOST)).items():
            spellings = [self._phrase(phrase), self._phrase(("".join(phrase),))]
            queries.append(Query.boost_query(Query.disjunction_max_query(spellings), boost))
        queries += [Query.boost_query(self._phrase(q), _QUOTE_BOOST) for q in wording.quoted]
        return Query.boolean_query([(Occur.Should, query) for query in queries])

    def concepts(self, wording: Wording) -> list[Concept]:
        concepts = []
        for word in wording.words:
            parts = wording.humped.get(word, ())
            if forms := self.forms(word):
                concepts.append(self._concept(forms, parts))
            elif parts:  # the docs may spell `maxRetryCount` as `max_retry_count`
                concepts += [self._concept(found) for found in map(self.forms, parts) if found]
                concepts.append(Concept(self._phrase(parts), self.rarity({})))
        return concepts

    def forms(self, word: str) -> dict[str, int]:
        """The indexed words that `word` stands for, each with the number of passages it is in."""
        if word not in self._forms:
            self._forms[word] = self._inflections(word) or self._corrections(word)
        return self._forms[word]

    def rarity(self, forms: dict[str, int]) -> float:
        """BM25's inverse document frequency, had the forms been indexed as one word."""
        counts = forms.values()
        # Forms tend to share passages, so their union lies between the largest and the sum.
        return self._idf((max(counts, default=0) + sum(counts)) / 2)

    def _concept(self, forms: dict[str, int], parts: Phrase = ()) -> Concept:
        rarity = self.rarity(forms)
        # Tantivy weighs each form by its own rarity, which would favour the odd ones.
        queries = [
            Query.boost_query(self._phrase((form,)), rarity / self._idf(count))
            for form, count in forms.items()
        ]
        if parts:
            own = sum(self._idf(self._searcher.doc_freq(BODY, part)) for part in parts)
            queries.append(Query.boost_query(self._phrase(parts), rarity / own))
        return Concept(Query.disjunction_max_query(queries, _OTHER_FORMS), rarity)

    def _inflections(self, word: str) -> dict[str, int]:
        root = stem(word)
        prefix = commonprefix([word, root.removesuffix("i").removesuffix("e")])  # noqa: RUF071
        if len(word) == 1 and not word.isascii():  # a lone character of a script indexed in pairs
            found = self._searcher.terms_with_prefix(BODY, word)
        elif len(word) < 3 or not prefix:
            found = [(word, self._searcher.doc_freq(BODY, word))]
        else:
            found = self._searcher.terms_with_prefix(BODY, prefix)
            found = [(form, n) for form, n in found if len(form) < len(root) + 9]
            found = [(form, n) for form, n in found if stem(form) == root]
        found.sort(key=lambda entry: (entry[0] != word, -entry[1]))
        return {form: count for form, count in found[:_MOST_FORMS] if count}

    def _corrections(self, word: str) -> dict[str, int]:
        if not (word.isascii() and word.isalpha() and len(word) in _TYPO_LENGTHS):
            return {}
        count, meant = max((self._searcher.doc_freq(BODY, w), w) for w in one_edit_from(word))
        return self._inflections(meant) if count else {}

    def _idf(self, count: float) -> float:
        total = max(self._searcher.num_docs, count)
        return math.log(1 + (total - count + 0.5) / (count + 0.5))

    def _phrase(self, phrase: Phrase) -> Query:
        if len(phrase) == 1:
            return Query.term_query(self._schema, BODY, phrase[0], index_option="freq")
        return Query.phrase_query(self._schema, BODY, list(phrase))
