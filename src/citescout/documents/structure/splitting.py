"""Cuts a document into passages: at headings, then between paragraphs, around code and tables."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter

from citescout.core.passage import Passage
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document

TARGET = 1000
"""Characters aimed at. A passage may run over by a quarter to finish its section."""
OVERSIZED = 3000
"""A code block, table or single line longer than this is cut after all."""


def split(document: Document) -> list[Passage]:
    """Passages that between them hold everything but the document's blank lines and base64."""
    text = document.text
    layout = text.replace("\r", "\n")  # a bare CR may end a passage, though it ends no line
    blocks = [block for block in document.unbroken if block.end - block.start <= OVERSIZED]
    ends = [section.start for section in document.sections[1:]] + [len(text)]
    passages = []
    line, counted = 1, 0
    for section, section_end in zip(document.sections, ends, strict=True):
        pieces = _pieces(layout, section.start, section_end, blocks)
        if document.encoded:
            stretches = _around(document.encoded, section.start, section_end)
            pieces = (piece for s in stretches for piece in _pieces(layout, *s, blocks))
        for start, end in pieces:
            line += text.count("\n", counted, start)
            body = text[start:end]
            last_line = line + body.count("\n")
            passages.append(
                Passage(document.path, line, last_line, section.heading, body, section.place)
            )
            line, counted = last_line, end
    return passages


def _around(encoded: Sequence[Span], start: int, end: int) -> Iterator[tuple[int, int]]:
    for index in range(bisect_right(encoded, start, key=itemgetter(1)), len(encoded)):
        if encoded[index].start >= end:
            break
        yield start, encoded[index].start
        start = encoded[index].end
    yield start, end


def _pieces(text: str, start: int, end: int, blocks: Sequence[Span]) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end if end - start <= TARGET * 1.25 else _cut(text, start, end, blocks)
        piece = text[start:cut]
        if (content_end := len(piece.rstrip())) > 0:
            first = piece.rfind("\n", 0, len(piece) - len(piece.lstrip())) + 1
            last = piece.find("\n", content_end)
            yield start + first, cut if last < 0 else start + last
        start = cut


def _cut(text: str, start: int, end: int, blocks: Sequence[Span]) -> int:
    """Where the passage that begins at `start` should end."""
    earliest, goal = start + TARGET // 3, start + TARGET
    cut = text.rfind("\n\n", earliest, goal)
    if cut < 0:
        cut = text.rfind("\n", earliest, goal)
    if cut < 0:
        cut = text.find("\n", goal, end)
    if cut < 0:
        cut = end - 1
    line_start = max(start, text.rfind("\n", start, cut) + 1)
    if cut - line_start > OVERSIZED:
        return line_start if line_start > start else _cut_within_line(text, earliest, goal)
    index = bisect_right(blocks, (cut, len(text))) - 1
    if index >= 0 and cut < blocks[index].end:
        block = blocks[index]
        return block.start if block.start >= earliest else min(block.end + 1, end)
    return cut + 1


def _cut_within_line(text: str, earliest: int, goal: int) -> int:
    for boundary in ("</tr>", ". ", "。", ";", " ", ","):
        if (found := text.rfind(boundary, earliest, goal)) >= 0:
            return found + len(boundary)
    return goal
