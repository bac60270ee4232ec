"""Gives a document's blocks, parsing it now if indexing only scanned it."""

from collections.abc import Callable, Sequence
from importlib import import_module

from citescout.documents.formats.kinds import Kind, is_markdown, kind_of
from citescout.documents.structure.blocks import Block
from citescout.documents.structure.document import Document

PARSERS: dict[Kind, str] = {
    Kind.MARKDOWN: "markdown.blocks.markdown_blocks",
    Kind.TEXT: "markdown.blocks.text_blocks",
    Kind.ROWS: "rows.parse_rows",
}
"""For each kind whose reader leaves `blocks` out, a function of its path and its text."""


def blocks_of(document: Document) -> Sequence[Block]:
    if document.blocks is not None:
        return document.blocks
    kind = Kind.MARKDOWN if is_markdown(document.path) else kind_of(document.path)
    module, _, function = PARSERS.get(kind, PARSERS[Kind.TEXT]).rpartition(".")
    parse: Callable[[str, str], list[Block]] = getattr(
        import_module(f"{__package__}.{module}"), function
    )
    return parse(document.path, document.text)
