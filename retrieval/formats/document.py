"""What every format is read into: text, and an outline that says where it may be cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Section(NamedTuple):
    """A stretch of text that runs from `start` to the next section's."""

    start: int
    heading: str
    place: str = ""


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Document:
    """One file's text, with `\\n` line ends. Offsets count characters of `text`."""

    path: str
    text: str
    sections: Sequence[Section] = (Section(0, ""),)
    """In order; the first starts at 0."""
    blocks: Sequence[Span] = ()
    """Whole lines that belong together, such as code and tables; in order, never overlapping."""


class Trail:
    """The headings above the current point of a document."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, level: int, title: str) -> str:
        """Pass a heading, and return the trail that it ends."""
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        self._open.append((level, title))
        return " > ".join([title for _, title in self._open if title])
