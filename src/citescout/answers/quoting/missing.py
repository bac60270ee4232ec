"""Finds the names in a question that no document mentions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citescout.library import Library
from citescout.planning.questions import Topic, parts
from citescout.ranking.named import without_dates
from citescout.ranking.ranker import Stages
from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS, holds_phrase, one_edit_from, words

_TOKEN = re.compile(r"(?<![\w-])-{0,2}\w+(?:[-._]\w+)*")
_IDENTIFIER = re.compile(r"--\w.*|.*[A-Za-z]_[A-Za-z].*|v\d+(?:\.\d+)+|[A-Z]+-\d+")
_LITERAL = re.compile(r"\$\w+|\w+://\S+|\S*[/\\@=]\S*")
"""Someone's own variable, address or path, which the docs needn't know."""
_SENTENCE_START = re.compile(r"(?:^|[.?!:]\s)\W*$")
_ABBREVIATION = re.compile(r"[A-Z]{2,4}s?")
_ENDING = re.compile(r"\w{3}(?:ing|ed|est|less|i[sz]e|ly|ion|ness|ble|ment|ity|phy|ous|ful|ive)s?$")
_PREFIX = re.compile(r"^(?:re|un|de|co|sub|pre|dis|mis|non|auto)(?=\w{4})")
_CHAT = frozenset(
    words("asap btw fyi imo lol oops pls plz thx cant didnt doesnt dont isnt whats wont")
    + words("question urgent help note problem")
)
_ENGLISH = FUNCTION_WORDS.difference(
    words("a also am an as at do for had has he her i in is me of on so to was we will")
)
"""Words that no neighbouring language has. The rules here hold for English alone."""
_WORDS_ONLY = Stages(file=0, vectors=0, rerank=0, demote_copies=False)
_SHORT_SLIP = 4
_MOST_UNKNOWN = 0.6
"""Beyond this share of unknown words, the question is about something else altogether."""


@dataclass(frozen=True)
class Missing:
    word: str
    """As it was typed."""
    is_name: bool
    """False for one such as `whitelist` or `databricks`, which may as well be plain English."""


def missing_words(library: Library, question: str) -> list[Missing]:
    """An everyday word doesn't count, since the docs may use a synonym."""
    topic = Topic.of(library, question)
    is_english = not _ENGLISH.isdisjoint(words(question)) and not Topic.of(library, "the").unknown
    if not is_english or len(topic.unknown) > max(2, _MOST_UNKNOWN * len(topic.weights)):
        return []
    unknown = {topic.spellings[term] for term in topic.unknown} - _CHAT
    # A long story has rare words that are no names, and so has a question with slips in it.
    has_slips = bool(topic.typos) or any(map(_is_slip, unknown))
    reads_lower_case = not has_slips and len(parts(library, question)) <= 2
    text = _LITERAL.sub(" ", without_dates(question))  # which the docs may write in figures
    has_capitals = not (text.isupper() or text.istitle())
    missing = []
    for found in _TOKEN.finditer(text):
        token, opens = found[0], bool(_SENTENCE_START.search(text, 0, found.start()))
        own = [w for w in words(token) if w in unknown and len(w) > 2 and not w[0].isdigit()]
        if _IDENTIFIER.fullmatch(token):
            missing += [Missing(token, True)] * (not _is_mentioned(library, token))
        elif own and has_capitals and any(map(str.isupper, token[opens:])):
            # An abbreviation, such as `VPN`, may be spelt out in the docs.
            missing.append(Missing(token, not _ABBREVIATION.fullmatch(token)))
        elif own and opens and token.istitle() and text.startswith(":", found.end()):
            missing.append(Missing(token, False))  # "Borg: how do I…?"
        elif reads_lower_case and (rare := [word for word in own if _is_rare(library, word)]):
            missing.append(Missing(token, not all(map(_is_compound, rare))))
    return list(dict.fromkeys(missing))


def is_about_the_missing(pieces: Sequence[str], missing: Sequence[Missing]) -> bool:
    """Whether nothing is left to answer. What the first of two parts names, the second is about."""
    names = [each.word for each in missing if each.is_name]
    return any(not pieces or (len(pieces) == 2 and name in pieces[0]) for name in names)


def _is_mentioned(library: Library, identifier: str) -> bool:
    phrase = tuple(words(identifier.removeprefix("v") if identifier[1].isdigit() else identifier))
    hits = library.search([f'"{" ".join(phrase)}"', identifier], 10, ranking=_WORDS_ONLY)
    spellings = {phrase, tuple(words(identifier))}
    texts = [f"{hit.passage.path} {hit.passage.heading} {hit.passage.text}" for hit in hits]
    return any(holds_phrase(text, each) for text in texts for each in spellings) or any(
        holds_phrase(path, each)
        for path in library.sample()[1]
        if phrase[-1] in path.lower()
        for each in spellings
    )


def _is_slip(word: str) -> bool:
    """The index corrects only longer words, since a short one is close to so many."""
    if len(word) != _SHORT_SLIP:
        return False
    longer = [meant for meant in one_edit_from(word) if len(meant) > len(word)]
    return not FUNCTION_WORDS.isdisjoint(longer)


def _is_rare(library: Library, word: str) -> bool:
    """People type names in lower case too. A word with an English ending or prefix is none."""
    if library.relevance(word, []) is None or _ENDING.search(word):
        return False
    root = stem(word)
    forms = {word, _PREFIX.sub("", word), *(root + ending for ending in ("", "e", "ed", "s"))}
    return not any(map(_is_common, forms))


def _is_compound(word: str) -> bool:
    return any(_is_common(word[:n]) and _is_common(word[n:]) for n in range(4, len(word) - 3))


def _is_common(word: str) -> bool:
    """The cross-encoder's vocabulary serves as a dictionary: a common word is one token."""
    from citescout.ranking.encoders import local

    encoder = local.cross_encoder().encoder
    return encoder.inputs(word)["ids"].size == encoder.inputs("a")["ids"].size
