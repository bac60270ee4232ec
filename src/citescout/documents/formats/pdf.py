"""PDF: the text of each page, under headings taken from the bookmarks."""

import re
import unicodedata
from collections import defaultdict

from citescout.core.errors import UnreadableError
from citescout.documents.formats.document import Document, Section, Trail, lines_of
from citescout.documents.formats.isolation import convert

# PDFium joins a word that was hyphenated across lines, and leaves U+FFFE or STX at the join.
_NOISE = re.compile(r"[\0-\x08\x0b-\x1f\xad\ufffe\uffff\ud800-\udfff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_NUMBERING = re.compile(r"^\W*(?:chapter|appendix|section)?[\W\d]*|\W")


def read_pdf(path: str, content: bytes) -> Document:
    converted = convert("pdf", content)
    pages = [_clean(page) for page in converted["pages"]]
    blank = [number for number, page in enumerate(pages, 1) if not page]
    if len(blank) == len(pages):
        raise UnreadableError("a scanned PDF, with no text in it; run it through OCR first")
    bookmarks = defaultdict(list)
    for index, level, title in converted["bookmarks"]:
        bookmarks[index].append((level, _clean(title)))

    sections, trail, start = [], Trail(), 0
    for index, page in enumerate(pages):
        place = f"page {index + 1}"
        sections.append(Section(start, str(trail), place))
        offset = 0
        for level, title in bookmarks[index]:
            offset = _find_title(page, title, offset)
            sections.append(Section(start + offset, trail.enter(level, title), place))
        start += len(page) + 2
    return Document(path, "\n\n".join(pages), sections, remark=_remark(blank))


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


def _remark(blank: list[int]) -> str:
    if not blank:
        return ""
    listed = ", ".join(map(str, blank[:10])) + (f" and {len(blank) - 10} more" * (len(blank) > 10))
    return f"no text on page{'s' * (len(blank) > 1)} {listed} (blank or scanned)"
