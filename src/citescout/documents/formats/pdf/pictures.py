"""Draws the pages of a PDF. It runs in the converter, as all use of PDFium does."""

import json
from contextlib import closing
from io import BytesIO

import pypdfium2 as pdfium

from citescout.core.errors import UnreadableError

_TALLEST = 4
"""Times its width. A page may be a strip that is miles long."""


def page_sizes(content: bytes) -> bytes:
    """As JSON: each one's width and height in points, turned as a viewer shows it."""
    with closing(_open(content)) as pdf:
        return json.dumps([pdf.get_page_size(index) for index in range(len(pdf))]).encode()


def page_picture(content: bytes, number: int, width: int) -> bytes:
    """As a PNG that is `width` pixels wide."""
    with closing(_open(content)) as pdf:
        if not 1 <= number <= len(pdf):
            raise UnreadableError(f"it has pages 1 to {len(pdf)}")
        pdf.init_forms()
        try:
            page = pdf[number - 1]
            scale = width / max(page.get_width(), page.get_height() / _TALLEST)
            picture = page.render(scale=scale).to_pil()
        except (pdfium.PdfiumError, ValueError) as error:
            raise UnreadableError(f"its page {number} is damaged") from error
        picture.save(png := BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        raise UnreadableError("a damaged PDF, or not a PDF") from error
