"""Says from a document's blocks where it may be cut, so that passages break where blocks do."""

from collections.abc import Iterator, Sequence

from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document, Section

_DIVIDING = ("heading", "term", "tab", "clause", "caption", "group")
"""The labels that begin a section, and by which each of its passages is found."""


def document_of(path: str, text: str, blocks: Sequence[Block], remark: str = "") -> Document:
    """For a reader that makes its blocks at once. The spans are offsets into `text`."""
    sections = list(_sections(blocks)) or [Section(0, "")]
    return Document(path, text, sections, _unbroken(blocks), remark, blocks=blocks)


def trail_of(labels: Sequence[Label]) -> str:
    """As a passage's `heading` gives them."""
    return " > ".join(label.text for label in labels if label.kind in _DIVIDING)


def _sections(blocks: Sequence[Block]) -> Iterator[Section]:
    """Each begins at the first of its labels that the section before it lacks."""
    current, end = None, 0
    for block in blocks:
        dividing = [label for label in block.labels if label.kind in _DIVIDING]
        if (dividing, block.place) != current and block.span.start >= end:
            own = (label.span.start for label in block.labels if label.span)
            start = min(at for at in (block.span.start, *own) if at >= end)
            yield Section(start if current else 0, trail_of(dividing), block.place)
            current = dividing, block.place
        end = max(end, block.span.end)


def _unbroken(blocks: Sequence[Block]) -> list[Span]:
    spans: list[Span] = []
    for block in blocks:
        if not spans or block.span.start >= spans[-1].end:
            spans.append(block.span)
    return spans
