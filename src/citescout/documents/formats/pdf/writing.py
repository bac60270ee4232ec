"""Writes a PDF's text line for line, and gives each piece of it to a `Builder`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from citescout.core.citation import Box
from citescout.documents.formats.captions import CAPTION
from citescout.documents.formats.pdf.cells import (
    Cells,
    has_figures,
    is_crowded,
    is_figure,
    lines_of,
)
from citescout.documents.formats.pdf.hyphens import Hyphens
from citescout.documents.formats.pdf.page import Line, around, text_of, unstruck
from citescout.documents.formats.pdf.paragraphs import Paragraph, marker_of
from citescout.documents.formats.pdf.pieces import Piece
from citescout.documents.formats.pdf.tables import Table
from citescout.documents.structure.blocks import Block, BlockKind, Span
from citescout.documents.structure.builder import Builder
from citescout.documents.structure.grid import Cell, between_bars

LOST_COLUMNS = "the columns of its table are lost"


def written(pieces: Sequence[Piece]) -> tuple[str, list[Block]]:
    writer = _Writer(Hyphens(line for piece in pieces for line in piece.lines))
    start = 0
    for end, piece in enumerate(pieces):
        if isinstance(piece, Table):
            above = [p for p in pieces[start:end] if isinstance(p, Paragraph)]
            caption = _caption(above)
            writer.paragraphs(above[: len(above) - len(caption)])
            writer.table(piece, caption)
            start = end + 1
    writer.paragraphs(p for p in pieces[start:] if isinstance(p, Paragraph))
    return writer.finished()


def _caption(above: Sequence[Paragraph]) -> Sequence[Paragraph]:
    """From `Table 3` down to the table, if that is only a few lines."""
    for count in range(1, min(len(above), 4) + 1):
        found = above[-count:]
        if not found[0].lines or found[0].kind not in ("text", "heading"):
            break
        if CAPTION.match(found[0].text) and sum(len(p.text) for p in found) < 400:
            return found
    return ()


class _Writer:
    def __init__(self, hyphens: Hyphens) -> None:
        self._hyphens, self._builder = hyphens, Builder()
        self._parts: list[str] = []
        self._length = 0
        self._indents: list[float] = []
        self._rows: dict[int, tuple[Line, Box, str]] = {}

    def finished(self) -> tuple[str, list[Block]]:
        blocks = self._builder.blocks()
        for n, block in enumerate(blocks):
            if row := self._rows.get(block.span.start):
                line, box, doubt = row
                blocks[n] = replace(block, place=line.page.place, boxes=(box,), doubt=doubt)
        return "".join(self._parts), blocks

    def paragraphs(self, paragraphs: Iterable[Paragraph]) -> None:
        for paragraph in paragraphs:
            if not paragraph.lines:
                self._builder.heading(paragraph.level, paragraph.title)
            elif paragraph.kind == "running":
                self._write(paragraph.text)
            else:
                self._builder.place = paragraph.lines[0].page.place
                (self._code if paragraph.kind == "code" else self._paragraph)(paragraph)

    def table(self, table: Table, caption: Sequence[Paragraph]) -> None:
        title = [line for paragraph in caption for line in paragraph.lines]
        span = self._write("\n".join(line.text for line in title)) if title else None
        width, grid, spans = len(table.columns), [], []
        # Two columns of words are often names and values, with no header.
        is_sure = width > 2 or all(has_figures(lines_of(row)) for row in table.rows)
        is_lost = table.is_lost
        for number, row in enumerate(table.header + table.rows):
            texts, cells = self._cells(row, width, is_sure and number < len(table.header))
            spans.append(self._write(between_bars(texts), "\n" if number else "\n\n"))
            grid.append(cells)
            line = lines_of(row)[0]
            box = line.page.box(around(line.at for line in lines_of(row)))
            self._rows[spans[-1].start] = line, box, LOST_COLUMNS * (is_lost or is_crowded(row))
            if number + 1 == len(table.header):
                self._write("|---" * width, "\n")
        with self._builder.under("caption", self._shown(title), span):
            self._builder.table(grid, spans)
        self._indents = []

    def _cells(self, row: Cells, width: int, is_header: bool) -> tuple[list[str], list[Cell]]:
        """As the text has them, and as a reader sees them."""
        texts, cells = [""] * width, [Cell() for _ in range(width)]
        for covered, lines in row.items():
            is_bold = all(line.font.is_bold for line in lines)
            cell = Cell(self._shown(lines), 1, len(covered), is_header, is_bold)
            for n in covered:
                texts[n], cells[n] = text_of(chain(*self._hyphens.mended(lines))), cell
        return texts, cells

    def _paragraph(self, paragraph: Paragraph) -> None:
        mended = zip(paragraph.lines, self._hyphens.mended(paragraph.lines), strict=True)
        lines = [(line, words) for line, words in mended if words]
        span = self._write("\n".join(text_of(words) for _, words in lines))
        boxes = tuple(line.page.box(line.at) for line, _ in lines)
        words = unstruck([word for _, each in lines for word in each])
        if paragraph.kind == "comment" or not words:
            self._builder.add("comment", span, paragraph.text, boxes=boxes)
        elif paragraph.kind == "heading":
            self._builder.heading(paragraph.level, text_of(words), span)
            self._indents = []
        else:
            marker = marker_of(words)
            depth = self._depth(paragraph.lines[0])
            self._indents += [paragraph.lines[0].at.left] * bool(marker)
            kind: BlockKind = "item" if marker else "paragraph"
            text = text_of(words[bool(marker) :])
            is_row = any(sum(map(is_figure, line.phrases[1:])) > 1 for line, _ in lines)
            doubt = LOST_COLUMNS * is_row
            self._builder.add(
                kind, span, text, marker=marker, depth=depth, boxes=boxes, doubt=doubt
            )

    def _code(self, code: Paragraph) -> None:
        left = min(line.at.left for line in code.lines)
        text = "\n".join(_spaced(line, left) for line in code.lines)
        boxes = tuple(line.page.box(line.at) for line in code.lines)
        self._builder.add(
            "code", self._write(text), text, depth=self._depth(code.lines[0]), boxes=boxes
        )

    def _depth(self, line: Line) -> int:
        """How many of the items before it begin further left."""
        inside = line.at.left - line.font.size / 2
        self._indents = [left for left in self._indents if 0 < inside - left < line.page.width / 4]
        return len(self._indents)

    def _shown(self, lines: Sequence[Line]) -> str:
        return text_of(unstruck(list(chain(*self._hyphens.mended(lines)))))

    def _write(self, text: str, gap: str = "\n\n") -> Span:
        start = self._length + len(gap) if self._parts else 0
        self._parts += [gap, text] if self._parts else [text]
        self._length = start + len(text)
        return Span(start, self._length)


def _spaced(line: Line, left: float) -> str:
    """Code keeps its indents."""
    text, longest = "", max(line.words, key=lambda word: len(word.text))
    pitch = max(longest.at.width / len(longest.text), 1)
    for word in line.words:
        spaces = max(round((word.at.left - left) / pitch), bool(text) and not word.is_attached)
        text, left = text + " " * min(spaces, 80) + text_of([word]), word.at.right
    return text
