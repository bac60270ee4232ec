"""Tells a writer's remarks from claims: a courtesy, a pointer, or a word on what the sources lack.

A logistic regression on the embedder's vectors does it, so no wording is special. A remark is
still checked: it can be supported, and a wrong figure in it is still wrong.
"""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from math import hypot

from citescout.answers.claims.names import prose
from citescout.text import figures

Embed = Callable[[str], Sequence[float]]

MISSING = "Some information is missing."
"""What a remark on the sources entails, in whatever words it is made."""
NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|neither|cannot|without)\b|n['’]t", re.I)
_CLAUSE_END = re.compile(r"(?:[,;:!]| [-–—]+|(?<![Hh]ope)(?P<that> that)) (?:(?:but|and|so) )?|—")
"""What is hoped is not asserted, so that sentence stays whole."""
_LONGEST_OPENING = 12
"""Words in a clause."""


def features(text: str, embed: Embed) -> list[float]:
    """The vectors of its start and of its end too, since that of the whole is mostly its topic."""
    words = text.split()
    vectors = map(embed, (" ".join(words[:3]), " ".join(words[-2:]), text))
    return [1.0, *(x / length for each in vectors for length in [hypot(*each)] for x in each)]


def log_odds(text: str, embed: Embed) -> float:
    """That it is a remark."""
    return sum(w * x for w, x in zip(_weights(), features(text, embed), strict=True))


def is_denial(text: str) -> bool:
    return NEGATION.search(text) is not None


def without_opening(claim: str, is_remark: Callable[[str], bool]) -> str:
    """What is left to check after "I can confirm that" or "The docs give no limit, but"."""
    start = 0
    for end in _CLAUSE_END.finditer(claim):
        opening = claim[start : end.start()]
        is_exact = "`" in opening or bool(figures.claimed(prose(opening)))
        # To deny "that" something is so is to speak of it. To deny knowing a figure claims none.
        is_needed = bool(end["that"]) if is_denial(opening) else is_exact
        is_clause = len(opening.split()) <= _LONGEST_OPENING and not opening.count("`") % 2
        if is_needed or not is_clause or not is_remark(opening):
            break
        start = end.end()
    rest = claim[start:] if start and len(claim[start:].split()) > 1 else claim
    return rest[:1].upper() + rest[1:]


@cache
def _weights() -> list[float]:
    weights: list[float] = json.loads(files(__package__).joinpath("remarks.json").read_text())
    return weights
