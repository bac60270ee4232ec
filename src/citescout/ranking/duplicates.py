"""Spots passages that say the same thing, as versioned and copied pages do."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from citescout.core.passage import Passage
from citescout.text.words import words

_ALLOWED = 2
"""One near copy stays in view, since it may be the version or platform that the reader wants."""
_SHARED = 0.8
"""The share of adjacent word pairs that makes two texts copies of each other."""


def are_copies(text: str, other: str) -> bool:
    ours, theirs = _word_pairs(text), _word_pairs(other)
    if min(len(ours), len(theirs)) < _SHARED * max(len(ours), len(theirs)):
        return False
    shared = len(ours & theirs)
    return shared >= _SHARED * (len(ours) + len(theirs) - shared)


def originals_first(passages: Sequence[Passage], enough: int) -> list[Passage]:
    """Each passage of a copied file once, and surplus near copies last, until `enough` lead."""
    originals: list[Passage] = []
    surplus: list[Passage] = []
    for passage in _once_each(passages):
        is_surplus = len(originals) < enough and _is_surplus(passage, originals)
        (surplus if is_surplus else originals).append(passage)
    return originals + surplus


def _once_each(passages: Sequence[Passage]) -> Iterator[Passage]:
    """A file is taken for a copy if it has the passage at the same line, or has the same name."""
    kept: dict[tuple[str, str], list[Passage]] = {}
    for passage in passages:
        same = kept.setdefault(_content(passage), [])
        if not any(
            other.path != passage.path
            and (other.first_line == passage.first_line or _name(other) == _name(passage))
            for other in same
        ):
            same.append(passage)
            yield passage


def _is_surplus(passage: Passage, better: Sequence[Passage]) -> bool:
    """One that differs in nothing must not take the place of one that differs in a value."""
    alike = [o for o in better if o.path != passage.path and are_copies(passage.text, o.text)]
    return len(alike) >= _ALLOWED or _content(passage) in map(_content, alike)


def _content(passage: Passage) -> tuple[str, str]:
    return passage.heading, passage.text.replace("\r", "").strip()


def _name(passage: Passage) -> str:
    return passage.path.rpartition("/")[2]


@lru_cache(maxsize=512)
def _word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(["", *words(text)]))
