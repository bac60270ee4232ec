"""A question as it is read, once for each turn: its own words, its parts and its context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from citescout.planning.intents import is_small_talk, without_small_talk
from citescout.planning.parts import parts_of, points_back
from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS, key_terms, key_words, words

_CONTINUES = re.compile(
    r"\W*(?:(?:what|how) about|and|but|or|also|then|so|same|i meant?|what if|what else)\b", re.I
)
_ASKS_MEANING = re.compile(r"what (?:is|are) (?!the\b)", re.I)
_BORROWED = 8
"""The most words that a follow-up takes from the questions before it."""


@dataclass(frozen=True)
class Question:
    text: str
    """Its own words, less any greeting and thanks."""
    parts: Sequence[str] = ()
    """The things that it asks, each fit to search for; none if it asks one."""
    context: str = ""
    """For a follow-up, the words of the questions that it follows."""
    cited: Sequence[str] = ()
    """For a follow-up, the files that the last answer cited."""
    clauses: Sequence[tuple[str, str]] = ()
    """The parts again, with the words that each takes from the one before set apart."""

    @property
    def query(self) -> str:
        """What to search for, if there is to be only one search."""
        return f"{self.text} ({self.context})" if self.context else self.text

    def clause(self, part: str) -> tuple[str, str]:
        """Its own words, and those that it borrows."""
        return dict(zip(self.parts, self.clauses, strict=False)).get(part, (part, ""))

    def side(self, part: str) -> str:
        """What a part is about, where several ask the same of different things."""
        own = words(part)
        heads = (_shared_opening(own, words(other)) for other in self.parts if other != part)
        head = max(heads, key=len, default=[])
        return "" if FUNCTION_WORDS.issuperset(head) else " ".join(own[len(head) :])


@lru_cache(maxsize=64)
def read_question(
    asked: str, earlier: tuple[str, ...] = (), cited: tuple[str, ...] = ()
) -> Question:
    """`earlier` are the thread's questions, oldest first, and `cited` its last answer's files."""
    text = without_small_talk(asked)
    own = key_terms(text)
    borrowed = [word for word in _taken_for_granted(text, earlier) if stem(word) not in own]
    context = " ".join(borrowed[:_BORROWED])
    clauses = tuple(parts_of(text))
    parts = tuple(" ".join(clause).strip() for clause in clauses)
    return Question(text, parts, context, cited if context else (), clauses)


def _shared_opening(own: Sequence[str], other: Sequence[str]) -> list[str]:
    pairs = zip(own, other, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def _taken_for_granted(text: str, earlier: Sequence[str]) -> list[str]:
    """The key words of earlier questions, back to one that stands alone."""
    borrowed: list[str] = []
    for previous in (without_small_talk(q) for q in reversed(earlier) if not is_small_talk(q)):
        if not _is_follow_up(text):
            break
        borrowed, text = [*key_words(previous), *borrowed], previous
    return list(dict.fromkeys(borrowed))


def _is_follow_up(text: str) -> bool:
    size = len(key_terms(text))
    is_fragment = (size <= 1 and not _ASKS_MEANING.match(text)) or len(text.split()) <= 2
    return is_fragment or (size <= 4 and (bool(_CONTINUES.match(text)) or points_back(text)))
