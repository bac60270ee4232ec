"""Reads each kind of file into a `Document`. A format's parser is imported on first use."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from citescout.core.decoding import decode
from citescout.core.errors import UnreadableError
from citescout.documents.formats.document import Document
from citescout.documents.formats.kinds import SECRET, Kind, kind_of

VERSION = 5
"""Raised whenever the same bytes would give other passages, so that older indexes are rebuilt."""

EXTRACTED = frozenset({Kind.HTML, Kind.NOTEBOOK, Kind.PDF, Kind.DOCX})
"""The kinds whose text is not simply the file, decoded."""

_READERS = {
    Kind.MARKDOWN: "markdown.read_markdown",
    Kind.TEXT: "markdown.read_markdown",
    Kind.RESTRUCTURED: "restructured.read_restructured",
    Kind.ASCIIDOC: "asciidoc.read_asciidoc",
    Kind.HTML: "html.read_html",
    Kind.NOTEBOOK: "notebook.read_notebook",
    Kind.PDF: "pdf.read_pdf",
    Kind.DOCX: "docx.read_docx",
    Kind.CODE: "source.read_code",
    Kind.TABLES: "source.read_tables",
    Kind.KEYS: "source.read_keys",
    Kind.ROWS: "rows.read_rows",
}
_MANUALS = EXTRACTED | {Kind.MARKDOWN, Kind.RESTRUCTURED, Kind.ASCIIDOC}
_COMMENTS = re.compile(r"#!|(?:#(?!#)[^\r\n]*[\r\n]){2}")  # where `#` opens no heading
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z\d+/]{60}", re.DOTALL
)


def read_document(path: str, content: bytes) -> Document:
    """Read a file's bytes by its name, or raise `UnreadableError` with the reason."""
    if not content:
        return Document(path, "")
    kind = kind_of(path)
    if kind in (Kind.PDF, Kind.DOCX):
        return reader_of(kind)(path, content)
    if content.startswith(b"%PDF-"):
        raise UnreadableError("a PDF under another name; end its name with .pdf")
    text, guess = decode(content)
    # A manual may well show a sample key. Anywhere else, a key is taken to be real.
    if _PRIVATE_KEY.match(text) if kind in _MANUALS else _PRIVATE_KEY.search(text):
        raise UnreadableError(f"{SECRET} (a private key)")
    if kind is Kind.TEXT and _COMMENTS.match(text):
        kind = Kind.CODE
    document = reader_of(kind)(path, text)
    if guess:
        remarks = f"not UTF-8, so read as {guess}", document.remark
        return replace(document, remark="; ".join(filter(None, remarks)))
    return document


@cache
def reader_of(kind: Kind) -> Callable[[str, Any], Document]:
    module, _, function = _READERS[kind].partition(".")
    reader: Callable[[str, Any], Document] = getattr(
        import_module(f"{__name__}.{module}"), function
    )
    return reader
