"""The words of an HTML page, without its markup, scripts and navigation."""

from citescout.documents.formats.html.page import blocks_of
from citescout.documents.formats.html.transcript import Source, Transcript
from citescout.documents.formats.html.tree import parse
from citescout.documents.formats.html.visible import Visible
from citescout.documents.formats.remarks import remark_on
from citescout.documents.structure.blocks import Block
from citescout.documents.structure.document import Document
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.rows import with_column_names


def read_html(path: str, text: str, *, keep_lines: bool = True) -> Document:
    """With `keep_lines`, every word stays on the line that it has in the file.

    Blocks that share a line of the file are then parted by a bare CR, which ends no line.
    """
    root, unclosed = parse(text)
    page, out = Visible(root), Transcript(keep_lines=keep_lines)
    blocks = blocks_of(page.root, out, page.title)
    words = out.text()
    remark = "" if words or not keep_lines else "no visible text; a script may add it"
    if unclosed:
        remark = f"read up to line {unclosed}, where a tag or comment is never closed"
    document = with_column_names(document_of(path, words, blocks, remark))
    return document.remarking(remark_on(page.left_out))


def fragment_blocks(markup: str) -> list[Block]:
    """For HTML within another format: the spans are offsets into `markup` itself."""
    return blocks_of(Visible(parse(markup)[0]).root, Source(markup))
