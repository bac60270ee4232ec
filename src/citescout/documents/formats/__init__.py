"""Reads each kind of file into a `Document`. A format's parser is imported on first use."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats.encoded import encoded_spans
from citescout.documents.formats.kinds import Kind, kind_of
from citescout.documents.structure.document import Document
from citescout.text.decoding import decode

CAN_OCR = find_spec("rapidocr") is not None
_REVISION = 20
"""Raised whenever the same bytes would give other passages."""
VERSION = 10 * _REVISION + CAN_OCR
"""An index of another version is rebuilt. So scans are read as soon as OCR is installed."""

_READERS = {
    Kind.MARKDOWN: "markdown.read_markdown",
    Kind.TEXT: "plain.read_text",
    Kind.RESTRUCTURED: "restructured.read_restructured",
    Kind.ASCIIDOC: "asciidoc.read_asciidoc",
    Kind.LATEX: "latex.read_latex",
    Kind.SUBTITLES: "subtitles.read_subtitles",
    Kind.HTML: "html.read_html",
    Kind.NOTEBOOK: "notebook.read_notebook",
    Kind.CODE: "source.read_code",
    Kind.TABLES: "source.read_tables",
    Kind.KEYS: "source.read_keys",
    Kind.DATA: "data.read_data",
    Kind.ROWS: "rows.read_rows",
    Kind.PDF: "pdf.reader.read_pdf",
    Kind.DOCX: "office.word.read_docx",
    Kind.WORKBOOK: "office.excel.read_workbook",
    Kind.SLIDES: "office.slides.read_slides",
    Kind.OPENDOCUMENT: "office.opendocument.read_opendocument",
    Kind.RTF: "office.rtf.read_rtf",
    Kind.EPUB: "office.epub.read_epub",
    Kind.MAIL: "office.mail.read_mail",
}
_BINARY = {
    Kind.PDF: "PDF",
    Kind.DOCX: "Word document",
    Kind.WORKBOOK: "workbook",
    Kind.SLIDES: "presentation",
    Kind.OPENDOCUMENT: "OpenDocument file",
    Kind.RTF: "RTF file",
    Kind.EPUB: "EPUB",
    Kind.MAIL: "message",
}
"""The kinds whose readers take bytes and run in the converter, by what a notice calls them."""

EXTRACTED = frozenset({Kind.HTML, Kind.NOTEBOOK, *_BINARY})
"""The kinds whose text is not simply the file, decoded."""
PROSE = frozenset({Kind.MARKDOWN, Kind.TEXT, Kind.RESTRUCTURED, Kind.ASCIIDOC, Kind.LATEX})

_COMMENTS = re.compile(r"#!|(?:#(?!#)[^\r\n]*[\r\n]){2}")  # where `#` opens no heading
_EXPLICIT_MARKUP = re.compile(r"(?m)^\.\. (?:[\w:-]{1,40}::(?: |$)|_[\w. -]{1,99}:)")


def read_document(path: str, content: bytes) -> Document:
    """Read a file's bytes by its name, or raise `UnreadableError` with the reason."""
    if (kind := kind_of(path)) in _BINARY and content:
        from citescout.documents.formats.isolation import convert  # most searches start none

        return convert(path, content)
    return _read(kind, path, content)


def read_here(path: str, content: bytes) -> Document:
    """As `read_document`, with no protection from a file that makes its reader spin or crash."""
    return _read(kind_of(path), path, content)


def _read(kind: Kind, path: str, content: bytes) -> Document:
    if not content:
        return Document(path, "")
    document = (_read_binary if kind in _BINARY else _read_text)(kind, path, content)
    if encoded := encoded_spans(document.text):
        return replace(document, encoded=encoded).remarking("its base64 data is not searched")
    return document


def _read_text(kind: Kind, path: str, content: bytes) -> Document:
    if content.startswith(b"%PDF-"):
        raise UnreadableError("a PDF under another name; end its name with .pdf")
    text, guess = decode(content)
    if kind is Kind.TEXT and _COMMENTS.match(text):
        kind = Kind.CODE
    elif kind is Kind.TEXT and ".. " in text and _EXPLICIT_MARKUP.search(text):
        kind = Kind.RESTRUCTURED  # as Django's manual is kept
    document = reader_of(kind)(path, text)
    return document.remarking(f"not UTF-8, so read as {guess}") if guess else document


def _read_binary(kind: Kind, path: str, content: bytes) -> Document:
    read, noun = reader_of(kind), _BINARY[kind]
    try:
        document = read(path, content)
    except (UnreadableError, MemoryError, ImportError):
        raise
    except RecursionError as error:
        raise UnreadableError(f"this {noun} is nested too deeply") from error
    except Exception as error:  # the libraries have no error of their own for a malformed file
        raise UnreadableError(f"a damaged {noun}, or not one ({type(error).__name__})") from error
    if len(document.text) > limits.UNPACKED_BYTES:
        raise too_much_unpacked()
    if document.remark and not document.text:
        raise UnreadableError(f"this {noun} has no text ({document.remark})")
    return document


def too_much_unpacked() -> UnreadableError:
    megabytes = limits.UNPACKED_BYTES // limits.MEGABYTE
    return UnreadableError(f"unpacks to over {megabytes} MB; split it up")


@cache
def reader_of(kind: Kind) -> Callable[[str, Any], Document]:
    module, _, function = _READERS[kind].rpartition(".")
    reader: Callable[[str, Any], Document] = getattr(
        import_module(f"{__name__}.{module}"), function
    )
    return reader
