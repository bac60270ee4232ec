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
_ALIKE = 5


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


def ends_sentence(line: str) -> bool:
    return line.rstrip("\"'”’)*_ ").endswith((".", "!", "?", ":", "。", "！", "？"))


def unwrapped(lines: Sequence[str]) -> str:
    """A paragraph with only the line ends that were meant, or marked with two spaces."""
    pieces = [lines[0]]
    for is_meant, above, line in zip(meant_breaks(lines), lines, lines[1:], strict=False):
        is_one_word = _is_wide(above[-1:]) and _is_wide(line[:1])
        gap = "" if is_one_word or (above[-1:] == "-" and above[-2:-1].isalpha()) else " "
        pieces += ["\n" if is_meant or above.endswith(("  ", "\\")) else gap, line]
    return tidied("".join(pieces))


def tidied(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def meant_breaks(lines: Sequence[str]) -> list[bool]:
    """For each line of a paragraph but the last, whether its writer ended it on purpose.

    They did if the lines are records, which begin alike; or if the next word would have fitted,
    unless that word goes on with a sentence.
    """
    if len(lines) < 2:
        return []
    width, is_prose = max(_NARROWEST, *map(_width, lines)), any(map(ends_sentence, lines))

    def is_meant(line: str, following: str) -> bool:
        line, word = line.strip(), following.strip().partition(" ")[0]
        first = word[:1]
        is_alike = line[:_ALIKE] == following[:_ALIKE] or (
            not first.isalpha() and line[:1] == first
        )
        if (is_alike and first != "`") or ">" in (line[:1], first):
            return True
        is_open = line[-1:].islower() and _width(line) > width / 2
        goes_on = is_prose and (is_open or first.islower() or first.isdigit())
        return not goes_on and _width(line) + (1 if _is_wide(first) else len(word)) < _FULL * width

    return [is_meant(*pair) for pair in pairwise(lines)]


def _is_wide(character: str) -> bool:
    """Whether it is of a script that fills two columns, and is wrapped without spaces."""
    return bool(character) and unicodedata.east_asian_width(character) in "WF"


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(_is_wide, line))
