"""PDF: the text of each page, under headings taken from the bookmarks."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats import CAN_OCR
from citescout.documents.formats.pdf.hyphens import Hyphens
from citescout.documents.formats.writer import remark_on
from citescout.documents.structure.document import Document, Section, Trail, lines_of

on_scanned_page: ContextVar[Callable[[], None]] = ContextVar(
    "on_scanned_page", default=lambda: None
)
"""Called before OCR reads a page, which takes as long as thousands of ordinary ones."""

_GET_OCR = "to read scans, run `pip install 'citescout[ocr]'`"
_NOISE = re.compile(r"[\0-\x08\x0b-\x1f\xad\ufffe\uffff\ud800-\udfff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_NUMBERING = re.compile(r"^\W*(?:chapter|appendix|section)?[\W\d]*|\W")


def read_pdf(path: str, content: bytes) -> Document:
    pdf = _open(content)
    left_out = Counter({"attached file": pdf.count_attachments()})
    texts, scans, recognised, flattened = _pages(pdf, left_out)
    hyphens = Hyphens(texts)
    pages = [_clean(hyphens.resolved(text)) for text in texts]
    if not any(pages):
        advice = "OCR found none" if CAN_OCR else _GET_OCR
        raise UnreadableError(f"a scanned PDF, with no text in it; {advice}")
    bookmarks = defaultdict(list)
    for bookmark in pdf.get_toc():
        if target := bookmark.get_dest():
            bookmarks[target.get_index()].append((bookmark.level, _clean(bookmark.get_title())))
    pdf.close()

    sections, trail, start = [], Trail(), 0
    for number, page in enumerate(pages, 1):
        place = f"page {number}" + ", OCR" * (number in recognised)
        sections.append(Section(start, str(trail), place))
        offset = 0
        for level, title in bookmarks[number - 1]:
            offset = _find_title(page, title, offset)
            sections.append(Section(start + offset, trail.enter(level, title), place))
        start += len(page) + 2
    blank = [n for n, page in enumerate(pages, 1) if not page and n not in scans]
    advice = f"OCR reads {limits.OCR_PAGES} pages of a file" if CAN_OCR else _GET_OCR
    remarks = [
        blank and f"no text on {_listed(blank)} (blank or scanned)",
        scans and f"the scan on {_listed(scans)} is not read; {advice}",
        recognised and f"OCR read {_listed(recognised)}, and may have misread figures",
        flattened and f"the columns of a table are lost on {_listed(flattened)}",
        remark_on(left_out),
    ]
    return Document(path, "\n\n".join(pages), sections, remark="; ".join(r for r in remarks if r))


def _open(content: bytes) -> Any:
    import pypdfium2 as pdfium  # the converter imports this module whatever it reads

    try:
        pdf = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("an encrypted PDF; save a copy without the password") from error
        raise UnreadableError("a damaged PDF, or not a PDF") from error
    pdf.init_forms()
    return pdf


def _pages(pdf: Any, left_out: Counter[str]) -> tuple[list[str], list[int], list[int], list[int]]:
    """The text of each; and the numbers of unread scans, of read ones, and of flattened tables."""
    from citescout.documents.formats.pdf import ocr, pages

    left_out["XFA form"] += pages.has_xfa(pdf)
    texts, scans, recognised, flattened = [], [], list[int](), list[int]()
    for number, page in enumerate(pdf, 1):
        (text, has_flat_table), pictures = pages.text_of(page), pages.pictures_on(page)
        flattened += [number] * has_flat_table
        if not pages.is_scan(page, text, pictures):
            left_out["picture"] += len(pictures)
        elif CAN_OCR and len(recognised) < limits.OCR_PAGES:
            on_scanned_page.get()()
            if len(seen := ocr.recognise(page)) > len(text.strip()):
                text = seen
                recognised.append(number)
        else:
            scans.append(number)
        texts.append(text)
        page.close()
    return texts, scans, recognised, flattened


def _clean(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _NOISE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def _find_title(page: str, title: str, earliest: int) -> int:
    """The offset of the line that prints a bookmark's title, or `earliest` if none does."""
    wanted = _NUMBERING.sub("", title.lower())
    for start, line in lines_of(page):
        if start >= earliest and wanted and _NUMBERING.sub("", line.lower()) == wanted:
            return start
    return earliest


def _listed(pages: Sequence[int]) -> str:
    more = f" and {len(pages) - 10} more" * (len(pages) > 10)
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages[:10]))}{more}"
