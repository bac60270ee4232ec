"""Turns a query's words into a weighted query, in the same way for every store."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from citescout.text.languages import languages_of
from citescout.text.words import Phrase, Wording

_Query = TypeVar("_Query")

_OTHER_FORMS = 0.3
"""What a second form of a word adds to a passage's score: about what a repeat adds in BM25."""
_NEIGHBOUR_BOOST = 0.1
_COMPOUND_BOOST = 0.5
_QUOTE_BOOST = 2.0
_MOST_FORMS = 8
_TYPO_LENGTHS = range(5, 25)
"""Shorter words are too often one letter away from some other word."""
_WORDS_REMEMBERED = 50_000
_SAMPLED = 48
"""How many passages are read to tell the documents' languages."""


@dataclass(frozen=True)
class Concept(Generic[_Query]):
    """One word of a query, in all the forms that the index holds."""

    query: _Query
    rarity: float


class TermWeights(ABC, Generic[_Query]):
    """Knows the vocabulary of one snapshot of an index, which holds `total` passages."""

    def __init__(self, total: int) -> None:
        self.total = total
        self._forms: dict[str, dict[str, int]] = {}

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Found when first asked for, so that indexing pays nothing for it."""
        return languages_of(self._sample(_SAMPLED))

    def build(self, wording: Wording) -> _Query:
        queries = [concept.query for concept in self.concepts(wording)]
        boosts = dict.fromkeys(wording.neighbours, _NEIGHBOUR_BOOST)
        for phrase, boost in (boosts | dict.fromkeys(wording.compounds, _COMPOUND_BOOST)).items():
            spellings = [self._phrase(phrase), self._phrase(("".join(phrase),))]
            queries.append(self._boosted(self._best_of(spellings, 0), boost))
        queries += [self._boosted(self._phrase(q), _QUOTE_BOOST) for q in wording.quoted]
        return self._sum_of(queries)

    def concepts(self, wording: Wording) -> list[Concept[_Query]]:
        concepts = []
        for word in wording.words:
            parts = wording.humped.get(word, ())
            if forms := self.forms(word):
                concepts.append(self._concept(forms, parts))
            elif parts:  # the docs may spell `maxRetryCount` as `max_retry_count`
                concepts += [self._concept(found) for found in map(self.forms, parts) if found]
                concepts.append(Concept(self._phrase(parts), self.rarity({})))
        return concepts

    def lookup(self, word: str) -> tuple[str | None, float]:
        forms = self.forms(word)
        return next(iter(forms), None), self.rarity(forms)

    def forms(self, word: str) -> dict[str, int]:
        """The indexed words that `word` stands for, each with the number of passages it is in."""
        if (forms := self._forms.get(word)) is None:
            if len(self._forms) >= _WORDS_REMEMBERED:  # a server may keep one snapshot for months
                self._forms.clear()
            forms = self._forms[word] = self._inflections(word) or self._corrections(word)
        return forms

    def rarity(self, forms: dict[str, int]) -> float:
        """BM25's inverse document frequency, had the forms been indexed as one word."""
        counts = forms.values()
        # Forms tend to share passages, so their union lies between the largest and the sum.
        return self._idf((max(counts, default=0) + sum(counts)) / 2)

    def _concept(self, forms: dict[str, int], parts: Phrase = ()) -> Concept[_Query]:
        rarity = self.rarity(forms)
        # A store weighs each form by its own rarity, which would favour the odd ones.
        queries = [
            self._boosted(self._phrase((form,)), rarity / self._idf(count))
            for form, count in forms.items()
        ]
        if parts:
            own = sum(self._idf(self._count(part)) for part in parts)
            queries.append(self._boosted(self._phrase(parts), rarity / own))
        return Concept(self._best_of(queries, _OTHER_FORMS), rarity)

    def _inflections(self, word: str) -> dict[str, int]:
        found = sorted(self._relatives(word), key=lambda entry: (entry[0] != word, -entry[1]))
        return {form: count for form, count in found[:_MOST_FORMS] if count}

    def _corrections(self, word: str) -> dict[str, int]:
        if not (word.isascii() and word.isalpha() and len(word) in _TYPO_LENGTHS):
            return {}
        return self._inflections(meant) if (meant := self._meant(word)) else {}

    def _idf(self, count: float) -> float:
        total = max(self.total, count)
        return math.log(1 + (total - count + 0.5) / (count + 0.5))

    @abstractmethod
    def _sample(self, size: int) -> list[str]:
        """The texts of the passages with the lowest ids, which are hashes: a fair, fixed sample."""

    @abstractmethod
    def _count(self, word: str) -> int:
        """How many passages hold exactly this word."""

    @abstractmethod
    def _relatives(self, word: str) -> list[tuple[str, int]]:
        """The words with the same stem, or that begin with a lone character; and their counts."""

    @abstractmethod
    def _meant(self, word: str) -> str | None:
        """The commonest word that is one edit away and has the same first letter."""

    @abstractmethod
    def _phrase(self, phrase: Phrase) -> _Query: ...

    @abstractmethod
    def _boosted(self, query: _Query, boost: float) -> _Query: ...

    @abstractmethod
    def _best_of(self, queries: list[_Query], others: float) -> _Query:
        """Scores as the best of them, plus the share `others` of the rest."""

    @abstractmethod
    def _sum_of(self, queries: list[_Query]) -> _Query: ...


def is_lone_character(word: str) -> bool:
    """Of a script that is indexed in pairs."""
    return len(word) == 1 and not word.isascii()
