"""The typed pieces that every format is read into, each with the labels that it is read under."""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from citescout.core.citation import Box

BlockKind = Literal["paragraph", "item", "code", "row", "include", "comment"]
LabelKind = Literal[
    "heading", "term", "clause", "tab", "note", "lead_in", "speaker",
    "caption", "unit", "header", "group",
]  # fmt: skip
Stored = float | str | None
"""What a spreadsheet keeps behind a cell's text: a number, of which `12%` is 12, or an ISO date."""
_CODE_SPAN = re.compile(r"`[^`\s](?:[^`\n]*[^`\s])?`")
"""Not the backticks with which plain text may open a quotation."""


class Span(NamedTuple):
    """Offsets into a document's text."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Label(NamedTuple):
    """Something that a person needs in order to read a block right."""

    kind: LabelKind
    text: str
    span: Span | None = None
    """Where it stands, with its markup. A sheet's name or a page's title may stand nowhere."""


@dataclass(frozen=True, slots=True)
class Block:
    """What is in no block and no label is markup, such as an anchor, a rule or a running head.

    A `comment` is whatever a reader of the page doesn't see, or sees struck out. An `include`
    stands for the text of another file.
    """

    kind: BlockKind
    span: Span
    """With its markup. Rows share one where their tables stand side by side."""
    text: str
    """As a reader sees it: unwrapped, with nothing that is struck.

    Backticks and Markdown's links to the web are its only markup. Code has no fences, an item no
    marker, and each cell of a row follows its column's name.
    """
    labels: tuple[Label, ...] = ()
    """Outermost first."""
    place: str = ""
    """Such as `page 3`, `sheet Prices, row 7` or `00:12:05`."""
    marker: str = ""
    """An item's bullet or number, such as `-`, `3.` or `(a)`; or the language of code."""
    depth: int = 0
    """How many list items it is inside."""
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """A name for each cell, from every tier of the header. None where that is ambiguous."""
    boxes: tuple[Box, ...] = ()
    """In a PDF, one for each line of the span."""
    doubt: str = ""
    """Why it may be misread, such as `the columns of its table are lost`."""
    stored: tuple[Stored, ...] = ()
    """One for each cell, if any of them has one."""

    @property
    def has_code(self) -> bool:
        return self.kind == "code" or _CODE_SPAN.search(self.text) is not None

    def label(self, kind: LabelKind) -> Label | None:
        """The innermost of that kind."""
        return next((label for label in reversed(self.labels) if label.kind == kind), None)

    def moved(self, offset: int) -> Self:
        """For a block of a text that stands at this offset in another."""

        def shifted(span: Span) -> Span:
            return Span(span.start + offset, span.end + offset)

        labels = (label._replace(span=label.span and shifted(label.span)) for label in self.labels)
        return replace(self, span=shifted(self.span), labels=tuple(labels))
