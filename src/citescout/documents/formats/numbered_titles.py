"""Finds the sections of a plain text that only their numbers mark, as a contract's are.

A heading is not quoted for its own sake, so steps and minutes must stay the lists that they are.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_NUMBERED = re.compile(
    r"(?P<word>(?i:article|artikel|chapter|clause|part|section) |§ ?|)(?P<number>\d{1,3})"
    r"[.):]?(?: [-–—:]+)?\s+(?P<words>[^\W\d_].*)"
)
_LONGEST = 80
_FEWEST = 3
"""Titles in a series."""
_MINOR_WORD = 4
"""Letters. A title leaves words such as "with" in lower case."""


class _Title(NamedTuple):
    line: int
    word: str
    number: int
    words: str


def numbered_sections(lines: Sequence[str]) -> list[range]:
    """The lines of each, from its title on. Most titles of a series must be in title case."""
    titles = _titles(lines)
    ends = {title: following.line - 1 for title, following in pairwise(titles)}
    sections: list[range] = []
    for series in _in_series(titles):
        is_titled = 2 * sum(_is_title_case(title.words) for title in series) > len(series)
        above = (lines[at] for at in reversed(range(series[0].line)) if lines[at])
        if len(series) >= _FEWEST and is_titled and not next(above, "").endswith(":"):
            starts = [title.line for title in series]
            end = _end(series[-1], lines, ends.get(series[-1], len(lines)))
            sections += map(range, starts, [*starts[1:], end])
    return sections


def _titles(lines: Sequence[str]) -> list[_Title]:
    """Each stands apart, with text before the next, unlike the lines of a list or the contents."""
    apart = {
        at: _Title(at, found["word"].lower(), int(found["number"]), found["words"])
        for at, line in enumerate(lines[:-1])
        if len(line) <= _LONGEST and not (at and lines[at - 1]) and line[-1:] not in ",;:"
        if (found := _NUMBERED.fullmatch(line)) and not found["words"][0].islower()
        if not lines[at + 1] or (line.isupper() and 2 * len(line) < len(lines[at + 1]))
    }
    listed: set[_Title] = set()
    for one, other in pairwise(apart.values()):
        if not any(lines[one.line + 1 : other.line]):
            listed |= {one, other} if other.number == one.number + 1 else {one}
    return [title for title in apart.values() if title not in listed]


def _is_title_case(text: str) -> bool:
    """With a figure in it, it is more likely a date or a step."""
    *others, last = text.split()
    major = [last, *(word for word in others if len(word) > _MINOR_WORD)]
    return not any(map(str.islower, major)) and not any(map(str.isdigit, text))


def _in_series(titles: Iterable[_Title]) -> Iterator[list[_Title]]:
    series: list[_Title] = []
    for title in sorted(titles, key=lambda each: each.word):  # an article may hold a numbered list
        if series and (title.word, title.number) != (series[-1].word, series[-1].number + 1):
            yield series
            series = []
        series.append(title)
    if series:
        yield series


def _end(last: _Title, lines: Sequence[str], latest: int) -> int:
    """A later number may have no title of its own, and is still no part of the last section."""
    for at in range(last.line + 1, latest):
        found = not lines[at - 1] and _NUMBERED.match(lines[at])
        if found and found["word"].lower() == last.word and int(found["number"]) > last.number:
            return at
    return latest
