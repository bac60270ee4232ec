"""The words of an HTML page, without its markup, scripts and navigation."""

import re

from citescout.documents.formats.html.page import Page
from citescout.documents.formats.writer import remark_on
from citescout.documents.structure.document import Document

_ESCAPED_NEWLINE = re.compile(r"&(?:#0*10(?!\d);?|#x0*a(?![\da-f]);?|NewLine;)", re.I)


def read_html(path: str, text: str, *, keep_lines: bool = True) -> Document:
    """With `keep_lines`, every word stays on the line that it has in the file.

    Blocks that share a line of the file are then parted by a bare CR, which ends no line.
    """
    # Browsers read `<![` as a comment, where this parser raises. The last tag flushes the text:
    # `close()` would too, but takes quadratic time over an unfinished tag.
    markup = _ESCAPED_NEWLINE.sub("&#13;", text).replace("<![", "<! [") + "<p>"
    (page := Page(keep_lines)).feed(markup)
    if page.needs_second_reading():
        (page := Page(keep_lines, page)).feed(markup)
    page.finish()
    remark = "" if page.parts or not keep_lines else "no visible text; a script may add it"
    if page.rawdata:
        remark = f"read up to line {page.getpos()[0]}, where a tag or comment is never closed"
    document = Document(path, "".join(page.parts), page.sections(), page.blocks, remark)
    return document.remarking(remark_on(page.left_out))
