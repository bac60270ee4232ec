"""Which words of a question matter, and how much of it a text holds."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from citescout.core.passage import Passage
from citescout.library import Library
from citescout.text.stems import stem
from citescout.text.words import key_words, terms


@dataclass(frozen=True)
class Topic:
    """A text's words, each weighted by how rare it is in the docs."""

    weights: Mapping[str, float]
    """By stem. A misspelt word stands under the stem of its correction."""
    spellings: Mapping[str, str]
    unknown: frozenset[str]
    """The stems that no document uses."""
    typos: Mapping[str, str]
    inflections: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For each stem, those of its other forms that only the docs' own language relates to it."""

    @classmethod
    def of(cls, library: Library, text: str) -> Self:
        weights, spellings, unknown, typos, inflections = {}, {}, set(), {}, {}
        for word in key_words(text):
            known, rarity = library.lookup(word)
            term = stem(known or word)
            weights[term], spellings[term] = rarity, known or word
            if not known:
                unknown.add(term)
            elif term != stem(word) and not _share_a_stem(word, known, library.languages()):
                typos[word] = known
            if len(word) > 1 and (others := frozenset(map(stem, library.forms(word))) - {term}):
                inflections[term] = others
        return cls(weights, spellings, frozenset(unknown), typos, inflections)

    def held_in(self, found: Container[str]) -> list[str]:
        """Its stems that are among these, in any form."""
        return [
            term
            for term in self.weights
            if term in found or any(other in found for other in self.inflections.get(term, ()))
        ]

    def share(self, found: Container[str]) -> float:
        """How much of the weight lies on these stems, from 0 to 1."""
        held = sum(self.weights[term] for term in self.held_in(found))
        return held / sum(self.weights.values()) if held else 0.0

    def covered_by(self, *passages: Passage) -> float:
        return self.share(frozenset[str]().union(*map(terms_of, passages)))

    def corrected(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self.typos.get(word[0].lower(), word[0]), text)

    def rarest(self, count: int) -> list[str]:
        """The words that say most and that the docs use, in their order in the text."""
        known = [term for term in self.weights if term not in self.unknown]
        best = sorted(known, key=lambda term: -self.weights[term])[:count]
        return [self.spellings[term] for term in known if term in best]


def _share_a_stem(word: str, other: str, languages: tuple[str, ...]) -> bool:
    return any(stem(word, language) == stem(other, language) for language in languages)


@lru_cache(maxsize=1024)
def terms_of(passage: Passage) -> frozenset[str]:
    return frozenset(terms(f"{passage.path}\n{passage.heading}\n{passage.text}"))
