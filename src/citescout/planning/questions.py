"""Reads a question: what its parts are, which of its words matter, and what a text leaves open."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from citescout.core.passage import Passage
from citescout.library import Library
from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS, key_words, terms, words

_ASKING = (
    r"(?:how|what|when|where|which|who|why|whether"
    r"|(?:can|could|do|does|is|are|should|will) (?:i|we|you|it|there|they)|i (?:also|want|need))\b"
)
_NEW_SENTENCE = re.compile(r"(?<=[?!;])\s+|(?<=[\w)`]{2}\.)(?<!\bvs\.)(?<!\betc\.)\s+|\n+")
_COMMA = re.compile(r"[,:]\s+(?![^()]*\))(?:(?:and|or|then|plus|also)\s+)*")
_LAST_ITEM = re.compile(r",\s+(?:and|or|then|plus)\s|,[^,]*\sand\s")
_NEW_CLAUSE = re.compile(
    rf"""(?i:,?\s(?:and|but|or)\s(?:also\s|then\s)?(?={_ASKING.replace(" ", r"[ ]")}))
       | ,\s(?:and|or)\s | ,\s(?=(?:how|what|why)\s)""",
    re.VERBOSE,
)
_ASKS = re.compile(rf"\b{_ASKING}", re.IGNORECASE)
_SCENE = re.compile(r"(?:[^,:?\n]*?[\w)`]{2}[.:]|(?i:in|on|for|with|using|as) [^,.?]*,)\s+")
_ADDS = re.compile(r"(?:\w+ )?(?:also|and|plus)\b", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\s(?:and|AND|or|versus|vs\.?|as well as)\s(?!the [A-Z])")
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|these|those|each|both|this|that(?=\W*$))\b", re.IGNORECASE
)
_MOST_PARTS = 6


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


def points_back(text: str) -> bool:
    """Whether the text leans on something said before it, as "how do I undo it?" does."""
    return bool(_POINTS_BACK.search(text))


def parts(library: Library, question: str) -> list[str]:
    """The things that a compound question asks, each fit to search for; none if it asks one."""
    sentences = _NEW_SENTENCE.split(question.removeprefix(scene_of(question)))
    items = [item for sentence in sentences for item in _items(sentence)]
    clauses = [c for item in items for piece in _NEW_CLAUSE.split(item) for c in _conjuncts(piece)]
    clauses = [clause.strip() for clause in clauses if _says_something(clause)]
    # Beside two full clauses, a short one such as "Which flags do I need?" only rounds them off.
    if len(full := [c for n, c in enumerate(clauses) if _is_full(c, clauses[:n])]) > 1:
        clauses = full
    if len(clauses) < 2:
        return []
    found: list[str] = []
    for clause in clauses[-_MOST_PARTS:]:  # a long question sets the scene first, and asks last
        size = len(key_words(clause))
        if found and (size < 2 or (size < 4 and points_back(clause))):
            found.append(" ".join([clause, *Topic.of(library, found[-1]).rarest(3)]))
        else:
            found.append(clause)
    return found


def scene_of(question: str) -> str:
    """An opening such as "Docker:" or "We use Docker.", which asks nothing itself."""
    scene = _SCENE.match(question)
    if scene is None or _ASKS.search(scene[0]) or _ADDS.match(question, scene.end()):
        return ""
    return scene[0]


def _is_full(clause: str, earlier: list[str]) -> bool:
    """Whether it has a subject of its own, rather than asking about what was just described."""
    follows_a_statement = not all(map(_ASKS.search, earlier))
    leans = bool(earlier) and (points_back(clause) or (follows_a_statement and _ASKS.match(clause)))
    return len(key_words(clause)) > (2 if leans else 1)


def _says_something(clause: str) -> bool:
    found = words(clause)
    return len(found) > 1 and not FUNCTION_WORDS.issuperset(found)


def _items(sentence: str) -> list[str]:
    """Splits "rotate keys, restore backups and pay invoices", but not "red, green and blue"."""
    if not _LAST_ITEM.search(sentence):
        return [sentence]
    items: list[str] = []
    for piece in _COMMA.split(sentence):
        if items and min(len(piece.split()), len(items[-1].split())) < 2:
            items[-1] += f", {piece}"
        else:
            items.append(piece)
    return items


def _conjuncts(clause: str) -> list[str]:
    """Splits "rotate keys and restore backups", but not "terms and conditions"."""
    pieces = _CONJUNCTION.split(clause)
    least = max(2, len(key_words(clause)) // 4)
    return pieces if all(len(key_words(piece)) >= least for piece in pieces) else [clause]
