"""Gives an item's marker to its first words, and its depth to whatever else is inside it."""

from collections.abc import Sequence

from citescout.documents.structure.blocks import Block, BlockKind, Label, Span
from citescout.documents.structure.builder import Builder

MINOR = 9
"""The level of a heading that has none, such as a rubric."""


class ListBuilder(Builder):
    def __init__(self, title: str = "") -> None:
        super().__init__(title)
        self._depth = 0
        self._item: tuple[str, int] | None = None

    def begin_item(self, marker: str, start: int) -> None:
        self._item, self._depth = (marker, start), self._depth + 1

    def end_item(self) -> None:
        self._item, self._depth = None, self._depth - 1

    def paragraph(self, span: Span, text: str) -> None:
        if self._item and text.strip():
            (marker, start), self._item = self._item, None
            self.add("item", Span(start, span.end), text, marker=marker, depth=self._depth - 1)
        else:
            self.inside("paragraph", span, text)

    def inside(self, kind: BlockKind, span: Span, text: str, language: str = "") -> None:
        """Any block at the current depth."""
        self.add(kind, span, text, marker=language, depth=self._depth)

    def extend(self, blocks: Sequence[Block]) -> None:
        """An item that begins with code or a table has no words to take its marker."""
        if any(block.kind != "comment" for block in blocks):
            self._item = None
        super().extend(blocks)

    def in_one_line(self) -> str:
        """All that it has gathered, for a table's cell. Call it once, in place of `blocks`."""
        parts: list[str] = []
        above: tuple[Label, ...] = ()
        for block in self.blocks():
            if block.kind != "comment":
                new = (label for label in block.labels if label not in above)
                parts += [f"{label.text}:" for label in new if label.kind in ("term", "note")]
                parts += [block.marker * (block.kind == "item"), block.text]
                above = block.labels
        return " ".join(" ".join(parts).split())
