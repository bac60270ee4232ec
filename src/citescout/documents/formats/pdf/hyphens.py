"""Tells a hyphen that belongs to a word from one that only broke it at the end of a line."""

import re
from collections.abc import Iterable

# PDFium joins some such lines itself, and leaves U+FFFE or STX where the hyphen was.
_BREAK = re.compile(r"(?<![\w-])([\w-]*\w)(?:[\ufffe\x02]|[-\u2010] ?\r?\n)(?=(\w+)(-?))")
_WORD = re.compile(r"\w+(?:-\w+)?")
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

    def __init__(self, pages: Iterable[str]) -> None:
        unbroken = (re.sub(r"[\ufffe\x02]\w+", "", _BREAK.sub("\x02", page)) for page in pages)
        self._words = {word for page in unbroken for word in _WORD.findall(page.lower())}

    def resolved(self, page: str) -> str:
        return _BREAK.sub(lambda found: found[1] + self._joint(*found.groups()), page)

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
