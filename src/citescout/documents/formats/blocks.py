"""Gives a document's blocks, parsing it now if indexing only scanned it."""

from collections.abc import Sequence

from citescout.documents.formats.kinds import Kind, is_markdown, kind_of
from citescout.documents.formats.rows import parse_rows, rows_near
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.document import Document
from citescout.documents.structure.packing import PackedBlocks

_WINDOW = 200_000
"""Characters of a long CSV file that are parsed at a time."""


def blocks_of(document: Document, window: Span | None = None) -> Sequence[Block]:
    if document.blocks is not None:
        return document.blocks
    if _is_rows(document):
        return parse_rows(document.path, document.text, window)
    from citescout.documents.formats.markdown.blocks import parse  # which a search doesn't need

    return parse(document.path, document.text)


def blocks_near(document: Document, span: Span) -> Sequence[Block] | None:
    """Of a long document, those in and near the span, quickly. `None` for any other."""
    if isinstance(document.blocks, PackedBlocks):
        return document.blocks.near(span)
    return rows_near(document, span) if window_for(document, span) else None


def window_for(document: Document, span: Span) -> Span | None:
    """The stretch that must be parsed to read this span; `None` for the whole document."""
    if len(document.text) <= _WINDOW or not _is_rows(document):
        return None
    return Span(span.start // _WINDOW * _WINDOW, (span.end // _WINDOW + 1) * _WINDOW)


def _is_rows(document: Document) -> bool:
    return kind_of(document.path) is Kind.ROWS and not is_markdown(document.path)
