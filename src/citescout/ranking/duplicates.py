"""Spots passages that say the same thing, as versioned and copied pages do."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from citescout.core.passage import Passage
from citescout.text.words import words

_ALLOWED = 2
"""One copy stays in view, since it may be the version or platform that the reader wants."""
_SHARED = 0.8
"""The share of adjacent word pairs that makes two texts copies of each other."""


def are_copies(text: str, other: str) -> bool:
    ours, theirs = _word_pairs(text), _word_pairs(other)
    if min(len(ours), len(theirs)) < _SHARED * max(len(ours), len(theirs)):
        return False
    shared = len(ours & theirs)
    return shared >= _SHARED * (len(ours) + len(theirs) - shared)


def originals_first(passages: Sequence[Passage], enough: int) -> list[Passage]:
    """Moves surplus copies of better passages to the end, until `enough` others lead."""
    originals: list[Passage] = []
    copies: list[Passage] = []
    for passage in passages:
        alike = (
            o for o in originals if o.path != passage.path and are_copies(passage.text, o.text)
        )
        is_copy = len(originals) < enough and len(list(alike)) >= _ALLOWED
        (copies if is_copy else originals).append(passage)
    return originals + copies


@lru_cache(maxsize=512)
def _word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(["", *words(text)]))
