"""AsciiDoc, as Asciidoctor reads it, with the underlined titles of its older form."""

from citescout.documents.formats.asciidoc.body import Body
from citescout.documents.formats.markup.lines import lines_in
from citescout.documents.structure.document import Document
from citescout.documents.structure.outline import document_of


def read_asciidoc(path: str, text: str) -> Document:
    body = Body()
    body.read(lines_in(text))
    return document_of(path, text, body.builder.blocks())
