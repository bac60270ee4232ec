"""AsciiDoc, as Asciidoctor reads it, with the underlined titles of its older form.

asciidoctrine, the library for it, reads the files that a page includes and refuses real pages.
"""

from citescout.documents.formats.asciidoc.body import Body
from citescout.documents.formats.markup.lines import lines_in
from citescout.documents.structure.document import Document
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.rows import with_column_names


def read_asciidoc(path: str, text: str) -> Document:
    body = Body()
    body.read(lines_in(text))
    return with_column_names(document_of(path, text, body.builder.blocks()))
