"""Where sentences end, in documents and in answers alike, and which line ends are only wrapping."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

_ABBREVIATIONS = "e.g i.e vs cf approx incl Mr Mrs Ms Dr Prof St Mt Jr Inc Ltd Co Fig"
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(each)})" for each in _ABBREVIATIONS.split())
_END = re.compile(
    rf"""(?P<ticks>`+)[^`\n]+(?P=ticks) | ^[ \t]*[\d.]+(?=[ ]) | \bNo\.[ ]\d    # these end nothing
      | (?P<end>(?=[.!?]){_NO_ABBREVIATION}(?:
            (?<!\b[A-Z])[.!?]+["'”’)*_]*(?=\s*\Z|[ \t]*\n|[ \t]+[^\sa-z])
          | (?<!\betc)(?<!\bmin)(?<!\bmax)(?<=[\w`]{{3}})\.(?=[ ][a-z])     # a name in lower case
        ) | [。！？])
    """,
    re.VERBOSE | re.MULTILINE,
)
_NARROWEST = 60
"""Characters. Nobody wraps prose at fewer."""
_FULL = 0.8


def sentence_ends(text: str) -> Iterator[int]:
    """The offset after each full stop."""
    return (found.end() for found in _END.finditer(text) if found["end"])


def split_sentences(text: str) -> list[str]:
    """Of unwrapped text, in which each line end was meant, and so ends a sentence too."""
    pieces = (
        line[start:end].strip()
        for line in text.split("\n")
        for start, end in pairwise([0, *sentence_ends(line), len(line)])
    )
    return list(filter(None, pieces))


def meant_breaks(lines: Sequence[str]) -> list[bool]:
    """For each line of a paragraph but the last, whether its writer ended it on purpose.

    They did if the next word would have fitted, or if the lines are records, as those of a log are.
    """
    width = max([_NARROWEST, *map(_width, lines)])

    def is_meant(line: str, following: str) -> bool:
        line, word = line.strip(), following.strip().partition(" ")[0]
        if not line[:1].isalpha() and line[:1] == word[:1] != "`":
            return True
        goes_on = word[:1].islower() or word[:1].isdigit()
        return (
            not goes_on and _width(line) + (1 if is_wide(word[:1]) else len(word)) < _FULL * width
        )

    return [is_meant(*pair) for pair in pairwise(lines)]


def is_wide(character: str) -> bool:
    """Whether it is of a script that fills two columns, and is wrapped without spaces."""
    return bool(character) and unicodedata.east_asian_width(character) in "WF"


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(is_wide, line))
