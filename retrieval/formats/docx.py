"""Word documents: paragraphs, lists, tables and footnotes, under their headings."""

from dataclasses import replace
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from citescout.retrieval import limits
from citescout.retrieval.errors import UnreadableError
from citescout.retrieval.formats.document import Document
from citescout.retrieval.formats.html import read_html
from citescout.retrieval.formats.isolation import convert, too_much_unpacked

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_docx(path: str, content: bytes) -> Document:
    if content.startswith(_COMPOUND_FILE):
        raise UnreadableError("an encrypted or old Word document; save it as a plain DOCX")
    try:
        members = ZipFile(BytesIO(content)).infolist()
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError("a damaged Word document, or not one") from error
    # The sizes can be trusted, because `zipfile` never unpacks more than a member declares.
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise too_much_unpacked()
    document = read_html(path, convert("docx", content), keep_lines=False)
    if not document.text and any("/media/" in member.filename for member in members):
        raise UnreadableError("a Word document with only pictures in it; run it through OCR first")
    # Word has no fixed pages or lines, so a citation must say what its numbers refer to.
    sections = [section._replace(place="extracted text") for section in document.sections]
    return replace(document, sections=sections)
