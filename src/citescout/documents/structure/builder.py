"""Gathers a document's blocks as its reader meets them, under the labels that are open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.structure.blocks import Block, BlockKind, Label, LabelKind, Span
from citescout.documents.structure.document import is_note_title, tidy
from citescout.documents.structure.grid import Row
from citescout.documents.structure.implied import with_implied_labels
from citescout.documents.structure.rows import table_blocks

_SCOPE = -1
"""The level of a label that only `close` ends, so that no heading within it can."""


class Builder:
    """`title` stands above every heading, unless the first of them repeats it."""

    def __init__(self, title: str = "") -> None:
        self.place = ""
        """Of the blocks that follow."""
        self._blocks: list[Block] = []
        self._title = tidy(title)
        self._open: list[tuple[int, Label]] = []
        self._labels = self._trail()
        self._note: Label | None = None
        self._unused: list[Label] = []

    def heading(self, level: int, text: str, span: Span | None = None) -> None:
        """One such as "Note" is the title of a box, and labels only the block after it."""
        if is_note_title(text):
            self.note(text, span)
            return
        while self._open and self._open[-1][0] >= max(level, 0):
            self._leave()
        self._enter(max(level, 0), Label("heading", tidy(text), span))

    def note(self, text: str, span: Span | None = None) -> None:
        """Label the next block, and no other."""
        above, where = self._note or Label("note", ""), self._note and self._note.span
        titles = filter(None, [above.text, tidy(text).rstrip(":")])
        self._note = Label("note", " – ".join(titles), where or span)

    def open(self, kind: LabelKind, text: str, span: Span | None = None) -> None:
        """Begin a term's definition, a tab, a note or the like. `text` may be empty."""
        self._enter(_SCOPE, Label(kind, tidy(text), span))
        if kind == "term" and span and len(text) > HEADING_CHARACTERS:  # or its end would be lost
            self.add("paragraph", span, text)

    def close(self) -> None:
        """End what was opened last, and any headings within it."""
        while self._open and self._leave() != _SCOPE:
            pass

    @contextmanager
    def under(self, kind: LabelKind, text: str, span: Span | None = None) -> Iterator[None]:
        self.open(kind, text, span)
        yield
        self.close()

    def restart(self, title: str = "") -> None:
        """Leave every label behind, as a new slide or sheet does."""
        while self._open:
            self._leave()
        self._title = tidy(title)
        self._labels = self._trail()

    def add(self, kind: BlockKind, span: Span, text: str, **fields: Any) -> None:
        """`fields` are the `Block`'s others. One with no text is markup, and is left out."""
        if text.strip():
            self.extend([Block(kind, span, text, **fields)])

    def table(self, grid: Sequence[Row], spans: Sequence[Span]) -> None:
        """Give a caption that the format marks as one with `under`."""
        self.extend(list(table_blocks(grid, spans)))

    def extend(self, blocks: Sequence[Block]) -> None:
        """Blocks with labels of their own, such as those of a document within this one."""
        if any(block.kind != "comment" for block in blocks):
            above, self._note, self._unused = self._labels + self._noted(), None, []
        else:
            above = self._labels
        self._blocks += (
            replace(block, labels=above + block.labels, place=block.place or self.place)
            for block in blocks
        )

    def blocks(self) -> list[Block]:
        """Call it once, at the end."""
        self.restart()
        return with_implied_labels(self._blocks)

    def _noted(self) -> tuple[Label, ...]:
        return (self._note,) if self._note else ()

    def _enter(self, level: int, label: Label) -> None:
        self._open.append((level, label))
        self._unused.append(label)
        self._labels = self._trail()

    def _leave(self) -> int:
        """A term with nothing under it is all that the document says there, so it is a block.

        So is such a heading if it states something, as "Venue: Town Hall" does.
        """
        level, label = self._open.pop()
        self._labels = self._trail()
        is_alone = label.kind in ("term", "caption") and label in self._unused
        is_statement = label.kind == "heading" and (": " in label.text or label.text[-1:] == ".")
        if label.span and (is_alone or (is_statement and label in self._unused[-1:])):
            self.add("paragraph", label.span, label.text)
        return level

    def _trail(self) -> tuple[Label, ...]:
        labels = tuple(label for _, label in self._open if label.text)
        # A title is often the first heading again, with the name of the site after it.
        if not self._title or (labels and self._title.lower().startswith(labels[0].text.lower())):
            return labels
        return Label("heading", self._title), *labels
