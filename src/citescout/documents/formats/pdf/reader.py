"""Reads each page of a PDF, and says what could not be read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import pypdfium2 as pdfium

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats import CAN_OCR
from citescout.documents.formats.pdf import ocr, on_progress
from citescout.documents.formats.pdf.annotations import Annotations
from citescout.documents.formats.pdf.characters import Characters, cleaned
from citescout.documents.formats.pdf.layout import layouts_of
from citescout.documents.formats.pdf.page import Page
from citescout.documents.formats.pdf.pieces import Bookmark, pieces_of
from citescout.documents.formats.pdf.running import without_line_numbers
from citescout.documents.formats.pdf.writing import written
from citescout.documents.formats.remarks import remark_on
from citescout.documents.structure.document import Document
from citescout.documents.structure.outline import document_of

_GET_OCR = "to read scans, run `pip install 'citescout[ocr]'`"
_OTHER_SCRIPT = (
    "in a script that OCR can't read, or too faint; it reads Latin letters, Chinese and Japanese, "
    "so add the text with another OCR program"
)


def read_pdf(path: str, content: bytes) -> Document:
    pdf, reading = _open(content), _Reading()
    reading.left_out["attached file"] = pdf.count_attachments()
    reading.left_out["XFA form"] = pdf.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL
    pages = [reading.page(pdf, index) for index in range(len(pdf))]
    bookmarks = defaultdict(list)
    for bookmark in pdf.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            title = cleaned(" ".join(bookmark.get_title().split()))
            bookmarks[index + 1].append(Bookmark(bookmark.level, title))
    pdf.close()
    blank = [page.number for page in pages if not page.lines and not page.comments]
    if len(blank) == len(pages):
        if reading.illegible:
            raise UnreadableError(f"a scanned PDF {_OTHER_SCRIPT}")
        advice = "OCR found none" if CAN_OCR else _GET_OCR
        raise UnreadableError(f"a scanned PDF, with no text in it; {advice}")
    text, blocks = written(pieces_of(pages, layouts_of(content, pages), bookmarks))
    lost = sorted({block.boxes[0].page for block in blocks if block.doubt})
    return document_of(path, text, blocks, reading.remark(blank, lost))


def _open(content: bytes) -> Any:
    try:
        pdf = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("an encrypted PDF; save a copy without the password") from error
        raise UnreadableError("a damaged PDF, or not a PDF") from error
    pdf.init_forms()
    return pdf


class _Reading:
    """Keeps the numbers of the scanned pages, by what became of them."""

    def __init__(self) -> None:
        self.left_out = Counter[str]()
        self.recognised: list[int] = []
        self.illegible: list[int] = []
        self.unread: list[int] = []
        self._scans = 0

    def page(self, pdf: Any, index: int) -> Page:
        if index and not index % limits.TIMED_PAGES:
            on_progress.get()()
        characters = Characters(source := pdf[index], index + 1)
        page, annotations = characters.page, Annotations(characters)
        page.label = cleaned(" ".join(pdf.get_page_label(index).split()))
        page.lines, pictures = characters.lines(annotations.struck_out), characters.pictures()
        if characters.is_scan(pictures):
            self._scan(source, page)
        else:
            self.left_out["picture"] += len(pictures)
        page.lines = without_line_numbers(page)
        annotations.add_to(page)
        source.close()
        return page

    def remark(self, blank: Sequence[int], lost: Sequence[int]) -> str:
        blank = [n for n in blank if n not in self.unread + self.illegible]
        advice = f"OCR reads {limits.OCR_PAGES} pages of a file" if CAN_OCR else _GET_OCR
        remarks = [
            blank and f"no text on {_listed(blank)} (blank or scanned)",
            self.unread and f"the scan on {_listed(self.unread)} is not read; {advice}",
            self.illegible and f"the scan on {_listed(self.illegible)} is {_OTHER_SCRIPT}",
            self.recognised
            and f"OCR read {_listed(self.recognised)}, and may have misread figures",
            lost and f"the columns of a table are lost on {_listed(lost)}",
            remark_on(self.left_out),
        ]
        return "; ".join(remark for remark in remarks if remark)

    def _scan(self, source: Any, page: Page) -> None:
        if not CAN_OCR or self._scans >= limits.OCR_PAGES:
            self.unread.append(page.number)
            return
        self._scans += 1
        on_progress.get()()
        if (lines := ocr.recognise(source, page)) is None:
            self.illegible.append(page.number)
        elif sum(len(x.text) for x in lines) > sum(len(x.text) for x in page.lines):
            page.lines, page.is_recognised = lines, True
            self.recognised.append(page.number)


def _listed(pages: Sequence[int]) -> str:
    more = f" and {len(pages) - 10} more" * (len(pages) > 10)
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages[:10]))}{more}"
