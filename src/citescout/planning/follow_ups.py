"""Makes a question in a thread fit to search for alone."""

import re
from collections.abc import Sequence

from citescout.planning.intents import is_small_talk
from citescout.planning.questions import points_back
from citescout.text.stems import stem
from citescout.text.words import key_terms, key_words

_CONTINUES = re.compile(
    r"\W*(?:(?:what|how) about|and|but|or|also|then|so|same|i meant?|what if|what else)\b",
    re.IGNORECASE,
)
_ASKS_MEANING = re.compile(r"what (?:is|are) (?!the\b)", re.IGNORECASE)
_BORROWED_FROM_THREAD = 8
_THREAD_READ = 10

_NEW_SUBJECT = re.compile(
    r"(?i:(?:and )?(?:what|how) about|and)(?: the|(?P<preposition> for| on| in))?"
    r" (?P<subject>[\w-]+(?: [\w-]+)?)\W*"
)
_NAME = re.compile(r"(?<= )[A-Z][\w-]+(?: [A-Z][\w-]+)*")
_PREPOSITION = re.compile(r"\b(?:for|on|in|with|under|to|from|at)(?: the| an?)? $")
_PLURAL = re.compile(
    r"\b(?:are|were|(?:I|we|you|to) \w+)(?: the| my| our)? ((?:\w+ )?\w+[^\Ws]s)\b"
)


def standalone(question: str, earlier: Sequence[str]) -> str:
    """The question with what it takes for granted from the thread's earlier questions."""
    earlier = [message for message in earlier if not is_small_talk(message)]
    if earlier and (asked := _with_new_subject(question, earlier)):
        return asked
    borrowed: list[str] = []
    later = question
    for previous in reversed(earlier):
        if not _is_follow_up(later):
            break
        borrowed, later = [*key_words(previous), *borrowed], previous
    own = key_terms(question)
    context = [word for word in dict.fromkeys(borrowed) if stem(word) not in own]
    return f"{question} ({' '.join(context[:_BORROWED_FROM_THREAD])})" if context else question


def _with_new_subject(question: str, earlier: Sequence[str]) -> str | None:
    """The last question again, with a name in place of its name, or a plural of its plural."""
    if (new := _NEW_SUBJECT.fullmatch(question.strip())) is None or points_back(question):
        return None
    subject, previous = new["subject"], standalone(earlier[-1], earlier[-_THREAD_READ:-1])
    if subject[0].isupper() and (names := list(_NAME.finditer(previous))):
        start, end = names[-1].span()
        if new["preposition"] and not _PREPOSITION.search(previous, 0, start):
            return f"{previous.rstrip('?. ')}{new['preposition']} {subject}?"  # it adds a place
    elif subject.islower() and subject.endswith("s") and (old := _PLURAL.search(previous)):
        start, end = old.span(1)
    else:
        return None
    return f"{previous[:start]}{subject}{previous[end:]}"


def _is_follow_up(question: str) -> bool:
    size = len(key_terms(question))
    is_fragment = (size <= 1 and not _ASKS_MEANING.match(question)) or len(question.split()) <= 2
    return is_fragment or (
        size <= 4 and (bool(_CONTINUES.match(question)) or points_back(question))
    )
