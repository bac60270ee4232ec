"""The lines of a text, each with its place, for the markups that are read line by line."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from citescout.documents.structure.blocks import Block, Span


class Line(NamedTuple):
    text: str
    """With no space at either end."""
    indent: int
    start: int
    end: int

    def after(self, characters: int) -> Self:
        """What follows a marker, as if it were a line of its own."""
        rest = self.text[characters:].lstrip()
        indent = self.indent + len(self.text) - len(rest)
        return self._replace(text=rest, indent=indent, start=self.end - len(rest))

    def before(self, rest: "Line") -> Span:
        """Where the marker stands."""
        marker = self.text[: len(self.text) - len(rest.text)]
        return Span(self.start, rest.start - len(marker) + len(marker.rstrip()))


Lines = Sequence[Line]


def lines_in(text: str) -> list[Line]:
    lines, start = [], 0
    for line in text.replace("\r", "\n").split("\n"):
        end = len(line.rstrip())
        indent = end - len(words := line.strip())
        width = len(line[:indent].expandtabs()) if "\t" in line else indent
        lines.append(Line(words, width, start, start + end))
        start += len(line) + 1
    return lines


def trimmed(lines: Lines) -> Lines:
    """Without the blank ones at either end."""
    first, end = 0, len(lines)
    while first < end and not lines[first].text:
        first += 1
    while first < end and not lines[end - 1].text:
        end -= 1
    return lines[first:end]


def span_of(lines: Lines) -> Span:
    filled = trimmed(lines) or lines
    return Span(filled[0].start, filled[-1].end)


def unwrapped(lines: Lines) -> str:
    return " ".join(line.text for line in lines if line.text)


def dedented(lines: Lines) -> str:
    margin = min((line.indent for line in lines if line.text), default=0)
    return "\n".join(" " * (line.indent - margin) + line.text for line in trimmed(lines))


def html_blocks(lines: Lines) -> list[Block]:
    """Those of HTML that the markup passes through to its page."""
    from citescout.documents.formats.html import fragment_blocks  # few pages hold any

    markup = "".join(
        line.text.rjust(line.end - line.start).ljust(below.start - line.start, "\n")
        for line, below in zip(lines, [*lines[1:], *lines[-1:]], strict=True)
    )
    return [block.moved(lines[0].start) for block in fragment_blocks(markup)]


def backticked(code: str) -> str:
    return f"`` {code} ``" if "`" in code else f"`{code}`"
