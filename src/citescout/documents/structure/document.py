"""What every format is read into: text, and an outline that says where it may be cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.structure.blocks import Block, Span

FRONT_MATTER = "front matter"
"""The `place` of the settings at the top of a Markdown file."""
NOTES = frozenset(
    {"note", "tip", "hint", "info", "important", "warning", "caution", "danger", "attention"}
)
"""The titles of boxes."""


class Section(NamedTuple):
    """A stretch of text that runs from `start` to the next section's."""

    start: int
    heading: str
    place: str = ""


@dataclass(frozen=True, slots=True)
class Document:
    """One file's text, with `\\n` line ends. Offsets count characters of `text`."""

    path: str
    text: str
    sections: Sequence[Section] = (Section(0, ""),)
    """In order; the first starts at 0."""
    unbroken: Sequence[Span] = ()
    """Whole lines that belong together, such as code and tables; in order, never overlapping."""
    remark: str = ""
    """What the user should know about how it was read: a guessed encoding, pages without text."""
    encoded: Sequence[Span] = ()
    """Base64, in order. It is part of the lines, and of no passage."""
    blocks: Sequence[Block] | None = None
    """In order. `None` where indexing only scanned the text, which `blocks_of` then parses."""

    def remarking(self, remark: str) -> Self:
        return replace(self, remark="; ".join(filter(None, [self.remark, remark])))


def is_note_title(title: str) -> bool:
    return title.strip(" :*_!").lower() in NOTES


class Trail:
    """The headings above the current point of a document, under its `title` if it has one."""

    def __init__(self, title: str = "") -> None:
        self._title = tidy(title)
        self._open: list[tuple[int, str]] = []

    def __str__(self) -> str:
        titles = [title for _, title in self._open if title]
        # A title is often the first heading again, with the name of the site after it.
        if self._title and not (titles and self._title.lower().startswith(titles[0].lower())):
            titles.insert(0, self._title)
        return " > ".join(titles)

    def enter(self, level: int, title: str) -> str:
        """Pass a heading, and return the trail that it ends."""
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        self._open.append((level, tidy(title)))
        return str(self)


def tidy(title: str) -> str:
    """A title on one line, short enough to be repeated with every passage under it."""
    return " ".join(title[:HEADING_CHARACTERS].split())


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its offset. For finding structure, a bare CR counts as a line end."""
    start = 0
    for line in text.replace("\r", "\n").split("\n"):
        yield start, line
        start += len(line) + 1
