"""reStructuredText, with the directives of Sphinx.

Docutils gives only the line at which a node begins, and a citation needs both ends. It also drops
the content of Sphinx's directives, and is about five times slower.
"""

from citescout.documents.formats.markup.lines import lines_in
from citescout.documents.formats.restructured.body import Body
from citescout.documents.formats.restructured.inline import Inline
from citescout.documents.structure.document import Document
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.rows import with_column_names


def read_restructured(path: str, text: str) -> Document:
    body = Body(Inline(text))
    body.read(lines_in(text))
    return with_column_names(document_of(path, text, body.builder.blocks()))
