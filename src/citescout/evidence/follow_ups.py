"""Makes a question in a thread fit to search for alone."""

import re
from collections.abc import Sequence

from citescout.evidence.questions import points_back
from citescout.index.words import key_terms, key_words, stem

_CONTINUES = re.compile(
    r"\W*(?:(?:what|how) about|and|but|or|also|then|so|same|i meant?|what if|what else)\b",
    re.IGNORECASE,
)
_ASKS_MEANING = re.compile(r"what (?:is|are) (?!the\b)", re.IGNORECASE)
_BORROWED_FROM_THREAD = 8


def standalone(question: str, earlier: Sequence[str]) -> str:
    """The question with what it takes for granted from the thread's earlier questions."""
    borrowed: list[str] = []
    later = question
    for previous in reversed(earlier):
        if not _is_follow_up(later):
            break
        borrowed, later = [*key_words(previous), *borrowed], previous
    own = key_terms(question)
    context = [word for word in dict.fromkeys(borrowed) if stem(word) not in own]
    return f"{question} ({' '.join(context[:_BORROWED_FROM_THREAD])})" if context else question


def _is_follow_up(question: str) -> bool:
    size = len(key_terms(question))
    is_fragment = (size <= 1 and not _ASKS_MEANING.match(question)) or len(question.split()) <= 2
    return is_fragment or (
        size <= 4 and (bool(_CONTINUES.match(question)) or points_back(question))
    )
