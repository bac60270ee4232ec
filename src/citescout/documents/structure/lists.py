"""Gives an item's marker to its first words, and its depth to whatever else is inside it."""

from collections.abc import Sequence

from citescout.documents.structure.blocks import Block, BlockKind, Label, Span
from citescout.documents.structure.builder import Builder

MINOR = 9
"""The level of a heading that has none, such as a rubric."""
_DEEPEST = 20
"""Lists that are never closed pile up, and each level is a label of all within it."""


class ListBuilder(Builder):
    def __init__(self, title: str = "") -> None:
        super().__init__(title)
        self.marker = ""
        """Of the item that has begun, until its first block."""
        self._start: int | None = None
        self._depth = 0

    def begin_item(self, marker: str, start: int | None = None) -> None:
        """`start` is where the marker stands, if the span of the item's words won't hold it."""
        self.marker, self._start, self._depth = marker, start, self._depth + 1

    def end_item(self) -> None:
        self.marker, self._depth = "", self._depth - 1

    def paragraph(self, span: Span, text: str) -> None:
        if self.marker:
            span = span if self._start is None else Span(self._start, span.end)
            self.add("item", span, text, marker=self.marker, depth=min(self._depth - 1, _DEEPEST))
        else:
            self.inside("paragraph", span, text)

    def inside(self, kind: BlockKind, span: Span, text: str, language: str = "") -> None:
        """Any block at the current depth."""
        self.add(kind, span, text, marker=language, depth=min(self._depth, _DEEPEST))

    def extend(self, blocks: Sequence[Block]) -> None:
        if any(block.kind != "comment" for block in blocks):
            self.marker = ""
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
