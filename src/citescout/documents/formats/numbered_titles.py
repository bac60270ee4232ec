"""Finds the sections of a plain text that only their numbers mark, as a contract's are."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

_NUMBERED = re.compile(
    r"(?P<word>(?i:article|artikel|chapter|clause|part|section) |§ ?|)(?P<number>\d{1,3})"
    r"(?P<mark>[.):]?)(?: [-–—:]+)?\s+(?P<words>[^\W\d_].*)"
)
_LONGEST = 80
_MINOR_WORD = 4
"""Letters. A title leaves words such as "with" in lower case."""


class _Title(NamedTuple):
    line: int
    word: str
    number: int
    may_be_item: bool
    """As a step of a list is, with the rest of it set in below."""


def numbered_sections(lines: Sequence[str], indent: Callable[[int], int]) -> list[range]:
    """The lines of each, from its title on. A title counts only as one of a series."""
    every = _in_series(_titles(lines, indent))
    found = [each for each in every if each[1:] and not all(t.may_be_item for t in each)]
    sections: list[range] = []
    for series, following in zip_longest(found, found[1:]):
        starts = [title.line for title in series]
        end = _end(series[-1], lines, following[0].line - 1 if following else len(lines))
        sections += map(range, starts, [*starts[1:], end])
    return sections


def _titles(lines: Sequence[str], indent: Callable[[int], int]) -> Iterator[_Title]:
    """Each stands apart, and has some text under it, unlike a line of the contents."""
    apart = {
        at: found
        for at, line in enumerate(lines[:-1])
        if len(line) <= _LONGEST and not (at and lines[at - 1])
        if (found := _NUMBERED.fullmatch(line)) and _is_title(found["words"])
        if not lines[at + 1] or (line.isupper() and line[-1].isalnum() and len(line) < _LONGEST / 2)
    }
    for at, found in apart.items():
        below = next((n for n in range(at + 1, len(lines)) if lines[n]), at)
        if below not in apart:
            is_set_in = indent(below) > indent(at) and not lines[below].startswith(found["number"])
            may_be_item = bool(found["mark"]) and is_set_in and not lines[at].isupper()
            yield _Title(at, found["word"].lower(), int(found["number"]), may_be_item)


def _is_title(words: str) -> bool:
    """With a full stop, it takes capitals to tell one from a sentence."""
    if words[0].islower() or words[-1] in ",;:" or "  " in words or "\t" in words:
        return False
    major = (word for word in re.findall(r"[^\W\d_][\w'’-]*", words) if len(word) > _MINOR_WORD)
    return words[-1] != "." or not any(word.islower() for word in major)


def _in_series(titles: Iterable[_Title]) -> Iterator[list[_Title]]:
    series: list[_Title] = []
    for title in titles:
        if series and (title.word, title.number) != (series[-1].word, series[-1].number + 1):
            yield series
            series = []
        series.append(title)
    yield series


def _end(last: _Title, lines: Sequence[str], latest: int) -> int:
    """The next number may have no title of its own, and is still no part of the last section."""
    for at in range(last.line + 1, latest):
        found = not lines[at - 1] and _NUMBERED.match(lines[at])
        if found and (found["word"].lower(), int(found["number"])) == (last.word, last.number + 1):
            return at
    return latest
