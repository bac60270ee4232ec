"""Divides a block into the smallest parts that can be quoted alone, each with a span of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citescout.documents.structure.blocks import Block, Span
from citescout.text.sentences import split_sentences

_WORD = re.compile(r"\w+")
_MOST_MARKUP = 2000
"""Characters that may stand unseen between two words, as the address of a link does."""
_LINES = 350
"""Characters of code that make a part."""


def parts_of(block: Block, text: str) -> list[Block]:
    """Its sentences, or its code a few lines at a time. `text` is that of its document."""
    if block.kind == "code":
        pieces = list(_few_lines_each(block.text))
    else:
        pieces = split_sentences(block.text) if block.kind in ("paragraph", "item") else []
    if len(pieces) < 2:
        return [block]
    spans = _spans(pieces, text, block.span) or [block.span] * len(pieces)
    return [replace(block, text=p, span=s) for p, s in zip(pieces, spans, strict=True)]


def joined(block: Block, parts: Sequence[Block]) -> Block:
    """Some of the block's parts, which follow each other, as one."""
    end = start = block.text.find(parts[0].text)
    for part in parts:
        end = block.text.find(part.text, end) + len(part.text)
    span = Span(parts[0].span.start, parts[-1].span.end)
    return replace(block, text=block.text[start:end], span=span)


def _few_lines_each(code: str) -> Iterator[str]:
    start = 0
    while start < len(code):
        end = code.rfind("\n\n", start + 1, start + 2 * _LINES)
        if len(code) - start <= 2 * _LINES:
            end = len(code)
        elif end < 0:
            breaks = (code.rfind(each, start + 1, start + _LINES) for each in "\n ,")
            end = next((at for at in breaks if at > 0), start + _LINES)
        if piece := code[start:end].strip("\n").rstrip():
            yield piece
        start = end


def _spans(pieces: Sequence[str], text: str, whole: Span) -> list[Span] | None:
    """Follows each piece's words through the markup. `None` if too many of them aren't there."""
    starts, position = list[int](), whole.start
    for piece in pieces:
        words, floor = _WORD.findall(piece), position
        if starts and piece[0].isascii() and (gap := _space(text, position, whole.end)):
            floor = position = gap  # past the address of any link that ended the last piece
        first, missing = None, 0
        for word in words:
            at = text.find(word, position, min(whole.end, position + _MOST_MARKUP))
            if at < 0:
                missing += 1
            else:
                first, position = first or at, at + len(word)
        if 2 * missing > len(words):
            return None
        starts.append(_opening(text, floor, first or floor, piece) if starts else whole.start)
    ends = [*starts[1:], whole.end]
    return [Span(a, a + len(text[a:b].rstrip())) for a, b in zip(starts, ends, strict=True)]


def _space(text: str, start: int, end: int) -> int | None:
    return next(
        (at for at in range(start, min(end, start + _MOST_MARKUP)) if text[at].isspace()), None
    )


def _opening(text: str, floor: int, word: int, piece: str) -> int:
    """Where a piece begins, with any markup before its first word."""
    line = text.rfind("\n", floor, word) + 1
    if line or not piece[0].isascii():
        return line or word
    return text.find(" ", floor, word) + 1 or word
