"""Finds the acronyms of a question that the documents spell out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citescout.core.passage import Passage
from citescout.text.words import FUNCTION_WORDS, holds_phrase, words

_ACRONYM = re.compile(r"\b[A-Z][A-Z\d]{1,7}\b")
_REACH = 120
"""Characters on either side of an acronym within which it may be spelt out."""


@dataclass(frozen=True)
class Acronym:
    """Both ways to name one thing, in lower case."""

    asked: str
    """As the question has it, whether short or in full."""
    other: str

    def in_other_words(self, question: str) -> str:
        return _pattern(self.asked).sub(self.other, question)

    def glossed(self, text: str) -> str:
        """The text with the question's name after the other one, if it has only that."""
        if _pattern(self.asked).search(text):
            return text
        return _pattern(self.other).sub(rf"\g<0> ({self.asked})", text)


def acronyms_in(question: str, passages: Sequence[Passage]) -> list[Acronym]:
    defined = dict(pair for passage in reversed(passages) for pair in _defined(passage.text))
    return [
        Acronym(asked, other)
        for pair in defined.items()
        for asked, other in (pair, pair[::-1])
        if asked not in FUNCTION_WORDS
        and holds_phrase(question, tuple(asked.split()))
        and not holds_phrase(question, tuple(other.split()))
    ]


def _defined(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym that stands next to the words whose initials it is."""
    for found in _ACRONYM.finditer(text):
        short = found[0].lower()
        before = words(text[max(0, found.start() - _REACH) : found.start()])
        after = words(text[found.end() : found.end() + _REACH])
        if long := _spelling(short, after) or _spelling(short[::-1], before[::-1])[::-1]:
            yield short, " ".join(long)


def _spelling(letters: str, following: Sequence[str]) -> list[str]:
    """The first words, if they begin with these letters. Words such as "of" may be passed over."""
    taken: list[str] = []
    for word in following:
        if word[0] == letters[0]:
            letters = letters[1:]
        elif word not in FUNCTION_WORDS:
            break
        elif not taken:
            continue
        taken.append(word)
        if not letters:
            return taken
    return []


def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(r"\b" + r"\W+".join(map(re.escape, name.split())) + r"s?\b", re.IGNORECASE)
