"""Word documents: paragraphs, lists, tables and footnotes, under their headings."""

import re
from dataclasses import replace
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats.document import Document
from citescout.documents.formats.html import read_html
from citescout.documents.formats.isolation import convert, too_much_unpacked
from citescout.documents.formats.rows import may_name_columns

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_FIRST_ROW = re.compile(r"<table><tr>(?:(?!<table>).)*?</tr>", re.DOTALL)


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
    markup = _FIRST_ROW.sub(_as_header, convert("docx", content))
    document = read_html(path, markup, keep_lines=False)
    if not document.text and any("/media/" in member.filename for member in members):
        raise UnreadableError("a Word document with only pictures in it; run it through OCR first")
    # Word has no fixed pages or lines, so a citation must say what its numbers refer to.
    sections = [section._replace(place="extracted text") for section in document.sections]
    return replace(document, sections=sections)


def _as_header(row: re.Match[str]) -> str:
    """Few authors mark one as such. Two columns are often names and values, and have none."""
    cells = re.findall(r"<td[^>]*>(.*?)</td>", row[0], re.DOTALL)
    stands_out = len(cells) > 2 or all("<strong>" in cell for cell in cells)
    if stands_out and may_name_columns([re.sub(r"<[^>]*>", "", cell) for cell in cells]):
        return re.sub(r"(</?)td\b", r"\1th", row[0])
    return row[0]
