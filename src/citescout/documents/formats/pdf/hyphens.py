"""Tells a hyphen that belongs to a word from one that only broke it at the end of a line."""

import re
from collections.abc import Iterable
from itertools import pairwise

from citescout.documents.formats.pdf.page import Line, Word

_BEFORE = re.compile(r"(?<![\w-])([\w-]*\w)[-\u2010]$")
_AFTER = re.compile(r"(\w+)(-?)")
_WORD = re.compile(r"\w+(?:-\w+)?")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")
_FIRST_HALVES = frozenset(
    """
    all cross e full half high long low non off quasi read real self short third two well x
    twenty thirty forty fifty sixty seventy eighty ninety three four five six seven eight nine
    """.split()  # noqa: SIM905
)
_SECOND_HALVES = frozenset(
    "based driven facing free friendly level only party related specific".split()  # noqa: SIM905
)


class Hyphens:
    """The rest of the document is the dictionary, so this works in any language."""

    def __init__(self, lines: Iterable[Line]) -> None:
        texts = ["", *(word.text for line in lines for word in line.words)]
        whole = {text for before, text in pairwise(texts) if "-" not in (before[-1:], text[-1])}
        self._words = set(_WORD.findall(" ".join(whole).lower()))

    def mended(self, lines: Iterable[Line]) -> list[list[Word]]:
        """The words of each line. One that a line's end broke is whole on the upper line."""
        mended: list[list[Word]] = []
        last: list[Word] = []
        for line in lines:
            words = list(line.words)
            if last and (whole := self._whole(last[-1].text, words[0].text)):
                last[-1] = last[-1]._replace(text=whole)
                del words[0]
            elif last and _UNSPACED.match(last[-1].text[-1] + words[0].text[0]):
                words[0] = words[0]._replace(is_attached=True)
            mended.append(words)
            last = words or last
        return mended

    def _whole(self, end: str, start: str) -> str:
        if (before := _BEFORE.search(end)) and (after := _AFTER.match(start)):
            return end[:-1] + self._joint(before[1], *after.groups()) + start
        return end + start if re.search(r"\w[–/@]$|://$", end) else ""

    def _joint(self, before: str, after: str, goes_on: str) -> str:
        left, right = before.rpartition("-")[2].lower(), after.lower()
        if before[-1].isdigit() or after[0].isdigit():
            return "-"
        if left + right in self._words:
            return ""
        if f"{left}-{right}" in self._words:
            return "-"
        if right in ("and", "or", "und", "oder"):  # pre- and post-war
            return "- "
        is_name = after[0].isupper() != (before.isupper() and len(before) > 1)
        are_words = min(len(left), len(right)) > 3 and {left, right} <= self._words
        is_usual = left in _FIRST_HALVES or right in _SECOND_HALVES
        return "-" * bool(is_name or are_words or is_usual or "-" in before or goes_on)
