"""A document as its reader sees it, with the way from a passage to its blocks and back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, takewhile
from operator import itemgetter

from citescout.core.passage import Passage
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.document import Document
from citescout.documents.structure.implied import leads_in
from citescout.documents.structure.outline import subject_of
from citescout.documents.structure.parts import joined, parts_of

_REACH = 200
"""Blocks on either side of a passage within which the ends of its list or table are sought."""
_NEIGHBOURS = 3
"""Rows on either side that help to read one whose columns have no names."""


class Page:
    """`like` is a passage that is the whole of the text, and gives it its lines and its origin."""

    def __init__(
        self, document: Document, blocks: Sequence[Block], like: Passage | None = None
    ) -> None:
        self.document = document
        self.blocks = [block for block in blocks if block.kind != "comment"]
        """Those that can be seen."""
        self._text = document.text
        self._like = like or Passage(document.path, 1, 1, "", "")
        self._parts: dict[Block, list[Block]] = {}

    def span(self, passage: Passage) -> Span | None:
        """`None` if the file has changed since the passage was found."""
        first, last = (n - self._like.first_line for n in (passage.first_line, passage.last_line))
        starts = self._line_starts
        if not 0 <= first < len(starts) - 1:
            return None
        start = self._text.find(passage.text, starts[first], starts[min(last + 1, len(starts) - 1)])
        return Span(start, start + len(passage.text)) if start >= 0 else None

    def passage(self, span: Span) -> Passage:
        """The text between two offsets, less the blank lines at either end."""
        text = self._text[slice(*span)].rstrip()
        blank = len(text) - len(text.lstrip())
        start = span.start + max(text.rfind("\n", 0, blank), text.rfind("\r", 0, blank)) + 1
        end = span.start + len(text)
        first, last = (self.line_of(at) for at in (start, max(start, end - 1)))
        section = self.document.sections[self._section_at(start)]
        heading, place = self._like.heading or section.heading, self._like.place or section.place
        like, text = self._like, self._text[start:end]
        return Passage(like.path, first, last, heading, text, place, like.origin, like.url)

    def quote(self, blocks: Sequence[Block]) -> Passage:
        """The lines that hold these blocks."""
        found = self.passage(Span(blocks[0].span.start, max(b.span.end for b in blocks)))
        return replace(found, place=blocks[0].place or found.place)

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1 + self._like.first_line

    def touched(self, span: Span) -> list[Block]:
        near = (self.blocks[n] for n in self._positions(span))
        return [block for block in near if block.span.overlaps(span)]

    def within(self, span: Span) -> list[Block]:
        """The blocks there; of one that reaches beyond, the sentences or the lines that are."""
        return [self._clipped(block, span) for block in self.touched(span)]

    def parts(self, block: Block) -> list[Block]:
        """They are kept, since one block may be the whole file and be cut for each passage."""
        if block not in self._parts:
            self._parts[block] = parts_of(block, self._text)
        return self._parts[block]

    def after(self, span: Span) -> Block | None:
        position = self._positions(span).stop
        return self.blocks[position] if position < len(self.blocks) else None

    def extent(self, blocks: Sequence[Block]) -> Span:
        """With the labels that stand directly above them, such as a term or a table's header."""
        span = Span(blocks[0].span.start, max(block.span.end for block in blocks))
        position = self._positions(span).start
        if self.blocks[position].span.start < span.start:
            return span
        floor = max(
            self.document.sections[self._section_at(span.start)].start,
            self.blocks[position - 1].span.end if position else 0,
            *(data.end for data in self.document.encoded if data.end <= span.start),
        )
        starts = (label.span.start for label in blocks[0].labels if label.span)
        start = min([span.start, *(at for at in starts if at >= floor)])
        return Span(start, span.end)

    def section(self, span: Span) -> Span:
        """The sections that it is in."""
        sections, after = (
            self.document.sections,
            self._section_at(max(span.start, span.end - 1)) + 1,
        )
        end = sections[after].start if after < len(sections) else len(self._text)
        return Span(sections[self._section_at(span.start)].start, end)

    def sections(self, span: Span) -> list[Span]:
        """The span, cut wherever a section begins."""
        inner = self.document.sections[
            self._section_at(span.start) + 1 : self._section_at(span.end - 1) + 1
        ]
        starts = [span.start, *(section.start for section in inner)]
        spans = map(Span, starts, [*starts[1:], span.end])
        return [each for each in spans if self._text[slice(*each)].strip()]

    def units(self, span: Span) -> list[list[Block]]:
        """The blocks there and near it under the same heading, in groups that make sense alone.

        A paragraph is one. A list, a table or some code is one with the paragraph before it.
        """
        if not (touched := self._positions(span)):
            return []
        subjects = {subject_of(self.blocks[n]) for n in touched}

        def outwards(positions: range) -> list[Block]:
            near = (self.blocks[n] for n in positions[:_REACH])
            return list(takewhile(lambda block: subject_of(block) in subjects, near))

        above = outwards(range(touched.start - 1, -1, -1))[::-1]
        below = outwards(range(touched.stop, len(self.blocks)))
        units: list[list[Block]] = []
        for block in (*above, *self.blocks[touched.start : touched.stop], *below):
            if units and _continues(units[-1], block):
                units[-1].append(block)
            else:
                units.append([block])
        return units

    def with_neighbours(self, row: Block) -> list[Block]:
        """A row among those that a reader needs where its table's layout is ambiguous.

        If its columns have no names, they are the rows around it. If its first cells are empty,
        which may mean "as above" or "none", they are the nearest rows above that have them.
        """
        if row.kind != "row" or (row.columns and any(row.cells[:1])):
            return [row]
        at = next(n for n in self._positions(row.span) if self.blocks[n] == row)

        def is_alike(position: int) -> bool:
            block = self.blocks[position]
            return (block.kind, block.labels, block.columns) == ("row", row.labels, row.columns)

        reach = 0 if row.columns else _NEIGHBOURS
        near = set(filter(is_alike, range(len(self.blocks))[max(0, at - reach) : at + reach + 1]))
        empty = len(row.cells)
        for position in filter(is_alike, range(at, -1, -1)[:_REACH]):
            if any(cells := self.blocks[position].cells[:empty]):
                empty = next(n for n, cell in enumerate(cells) if cell)
                near.add(position)
        return [self.blocks[n] for n in sorted(near)]

    def _positions(self, span: Span) -> range:
        first = bisect_right(self._ends, span.start)
        return range(first, max(first, bisect_left(self._starts, span.end)))

    def _clipped(self, block: Block, span: Span) -> Block:
        if span.start <= block.span.start and block.span.end <= span.end:
            return block
        if block.kind == "code" and self._text.startswith(block.text, block.span.start):
            own = Span(max(span.start, block.span.start), min(span.end, block.span.end))
            return replace(block, span=own, text=self._text[slice(*own)])
        inside = [part for part in self.parts(block) if part.span.overlaps(span)]
        return joined(block, inside) if inside else block

    def _section_at(self, offset: int) -> int:
        return bisect_right(self.document.sections, offset, key=itemgetter(0)) - 1

    @cached_property
    def _starts(self) -> list[int]:
        """For each block, the earliest start from it on. Tables side by side share their lines."""
        starts = (block.span.start for block in reversed(self.blocks))
        return list(accumulate(starts, min))[::-1]

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate((block.span.end for block in self.blocks), max))

    @cached_property
    def _line_starts(self) -> list[int]:
        """With one more for the end of the text."""
        ends = (found.end() for found in re.finditer("\n", self._text))
        return [0, *ends, len(self._text) + 1]


def _continues(unit: Sequence[Block], block: Block) -> bool:
    last = unit[-1]
    if subject_of(block) != subject_of(last):
        return False
    if block.depth or leads_in(last) or block.kind in ("code", "row", "include"):
        return True
    if note := block.label("note"):
        return note == last.label("note")
    if block.label("tab"):
        return len(unit) == 1 or last.label("tab") is not None
    return block.kind == "item" and (len(unit) == 1 or last.kind == "item" or last.depth > 0)
