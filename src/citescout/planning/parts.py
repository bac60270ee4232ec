"""Splits a question into the things that it asks, without a model."""

import re
from itertools import pairwise

from citescout.text.words import FUNCTION_WORDS, key_words, words

_ASKING = (
    r"(?:how|what|when|where|which|who|why|whether"
    r"|(?:can|could|do|does|is|are|should|will) (?:i|we|you|it|there|they)|i (?:also|want|need))\b"
)
_ASKS = re.compile(rf"\b{_ASKING}", re.I)
_NEW_SENTENCE = re.compile(r"(?<=[?!;])\s+|(?<=[\w)`]{2}\.)(?<!\bvs\.)(?<!\betc\.)\s+|\n+", re.I)
_COMMA = re.compile(r"[,:]\s+(?![^()]*\))(?:(?:and|or|then|plus|also)\s+)*", re.I)
_LAST_ITEM = re.compile(r",\s+(?:and|or|then|plus)\s|,[^,]*\sand\s", re.I)
_NEW_CLAUSE = re.compile(
    rf",?\s(?:and|but|or)\s(?:also\s|then\s)?(?={_ASKING})|,\s(?:and|or)\s|,\s(?=(?:how|what|why)\s)",
    re.I,
)
_SCENE = re.compile(r"(?:[^,:?\n]*?[\w)`]{2}[.:]|(?:in|on|for|with|using|as) [^,.?]*,)\s+", re.I)
_ADDS = re.compile(r"(?:\w+ )?(?:also|and|plus)\b", re.I)
_CONJUNCTION = re.compile(r"\s(?:and|or|versus|vs\.?|as well as)\s", re.I)
_TWO_SIDES = re.compile(
    r"(?P<head>.*\b(?:between|for|of|in|on|at|under))\s(?P<sides>(?:\S+\s){1,4}?"
    r"(?:and|or|versus|vs\.?)(?:\s\S+){1,4})",
    re.I,
)
_DOER = re.compile(r"\b(?:i|we|you|how to)\b", re.I)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|these|those|each|both|this|that(?=\W*$))\b", re.I
)
_MOST_PARTS = 6
_BORROWED = 4
"""Words that a clause such as "how do I undo it" takes from the one before."""


def parts_of(question: str) -> list[tuple[str, str]]:
    """The things that a compound question asks, with the words that each takes for granted."""
    sentences = _NEW_SENTENCE.split(question.removeprefix(scene_of(question)))
    items = [item for sentence in sentences for item in _items(sentence)]
    clauses = [c for item in items for piece in _NEW_CLAUSE.split(item) for c in _conjuncts(piece)]
    clauses = [clause.strip() for clause in clauses if _says_something(clause)]
    # Beside two full clauses, a short one such as "Which flags do I need?" only rounds them off.
    if len(full := [c for n, c in enumerate(clauses) if _is_full(c, clauses[:n])]) > 1:
        clauses = full
    if len(clauses) < 2:
        return []
    found: list[tuple[str, str]] = []
    for clause in clauses[-_MOST_PARTS:]:  # a long question sets the scene first, and asks last
        size = len(key_words(clause))
        leans = found and (size < 2 or (size < 4 and points_back(clause)))
        borrowed = key_words(" ".join(found[-1]))[-_BORROWED:] if leans else []
        found.append((clause, " ".join(borrowed)))
    return found


def scene_of(question: str) -> str:
    """An opening such as "Docker:" or "We use Docker.", which asks nothing itself."""
    scene = _SCENE.match(question)
    if scene is None or asks(scene[0]) or _ADDS.match(question, scene.end()):
        return ""
    return scene[0]


def asks(clause: str) -> bool:
    return bool(_ASKS.search(clause))


def is_one_of_several(word: str, question: str) -> bool:
    """Whether it stands next to an "and" or the like, and so is one of the things asked about."""
    ends = (words(piece) for piece in _CONJUNCTION.split(question))
    return any(word in (*one[-1:], *other[:1]) for one, other in pairwise(ends))


def points_back(text: str) -> bool:
    """Whether the text leans on something said before it, as "how do I undo it?" does."""
    return bool(_POINTS_BACK.search(text))


def _is_full(clause: str, earlier: list[str]) -> bool:
    """Whether it has a subject of its own, rather than asking about what was just described."""
    follows_a_statement = not all(map(asks, earlier))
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
    """Splits "rotate keys and restore backups", but not "terms and conditions".

    Where nobody does anything, the conjuncts are things, and what comes before is asked of both:
    "the rent for Dock Street and Mill Road".
    """
    if (both := _TWO_SIDES.fullmatch(clause.strip())) and not _DOER.search(clause):
        sides = _CONJUNCTION.split(both["sides"])
        if both["head"].lower().endswith("between") or min(map(len, map(key_words, sides))) > 1:
            return [f"{both['head']} {side}" for side in sides]
    pieces = _CONJUNCTION.split(clause)
    least = max(2, len(key_words(clause)) // 4)
    return pieces if all(len(key_words(piece)) >= least for piece in pieces) else [clause]
