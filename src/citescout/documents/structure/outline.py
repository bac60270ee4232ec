"""Says from a document's blocks where it may be cut, so that passages break where blocks do."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document, Section
from citescout.documents.structure.implied import leads_in

_SUBJECT = ("heading", "term", "clause")
_DIVIDING = (*_SUBJECT, "tab", "caption", "group")
"""The labels that begin a section, and by which each of its passages is found."""
_TABS_TOGETHER = 1500
"""Characters. Tabs that take no more stay in one passage, with the words that lead in to them."""


def document_of(path: str, text: str, blocks: Sequence[Block], remark: str = "") -> Document:
    """For a reader that makes its blocks at once. The spans are offsets into `text`."""
    pieces = list(_pieces(blocks))
    sections = list(_sections(pieces)) or [Section(0, "")]
    return Document(path, text, sections, _unbroken(pieces), remark, blocks=blocks)


def trail_of(labels: Sequence[Label]) -> str:
    """As a passage's `heading` gives them."""
    return " > ".join(label.text for label in labels if label.kind in _DIVIDING)


def subject_of(block: Block) -> tuple[Label, ...]:
    """The labels that say what it is about. Blocks that share them are read together."""
    return tuple(label for label in block.labels if label.kind in _SUBJECT)


def _pieces(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with a short group of tabs as one."""
    for _, group in groupby(blocks, lambda b: subject_of(b) if b.label("tab") else None):
        first = (run := list(group))[0]
        if tab := first.label("tab"):
            above = first.labels[: first.labels.index(tab)]
            whole = Span((tab.span or first.span).start, run[-1].span.end)
            is_undivided = set(subject_of(first)) <= set(above)
            if is_undivided and whole.end - whole.start <= _TABS_TOGETHER:
                run = [Block("code", whole, "", above, first.place)]
        yield from run


def _sections(blocks: Sequence[Block]) -> Iterator[Section]:
    """Each begins at the first of its labels that the section before it lacks."""
    current, end = None, 0
    for block in blocks:
        dividing = [label for label in block.labels if label.kind in _DIVIDING]
        if (dividing, block.place) != current and block.span.start >= end:
            yield Section(_start(block, end) if current else 0, trail_of(dividing), block.place)
            current = dividing, block.place
        end = max(end, block.span.end)


def _unbroken(blocks: Sequence[Block]) -> list[Span]:
    """Each block with the labels above it, and with the one that leads in to it."""
    spans: list[Span] = []
    is_open = False
    for block in blocks:
        end = spans[-1].end if spans else 0
        if block.span.start >= end:
            spans.append(Span(spans.pop().start if is_open else _start(block, end), block.span.end))
            is_open = leads_in(block) and not is_open
    return spans


def _start(block: Block, floor: int) -> int:
    own = (label.span.start for label in block.labels if label.span)
    return min(at for at in (block.span.start, *own) if at >= floor)
