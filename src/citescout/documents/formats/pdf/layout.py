"""Asks LiteParse where a page's tables and columns of prose are.

Only its geometry is used. Its text reads 50¹ as 501, drops ligatures, and joins rows.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from liteparse import LiteParse
from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage

from citescout.core import limits
from citescout.documents.formats.pdf import on_progress
from citescout.documents.formats.pdf.page import Area, Line, Page, in_rows

_PROSE_WORDS = 4


class Frame(NamedTuple):
    """Where a table stands."""

    at: Area
    columns: list[Area]
    ruled_rows: list[Area]


class Layout(NamedTuple):
    tables: Sequence[Frame] = ()
    prose: Sequence[Area] = ()
    """In reading order."""
    rules: Sequence[Area] = ()
    """The horizontal lines."""


def layouts_of(content: bytes, pages: Sequence[Page]) -> Iterator[Layout]:
    """One for each page. Only those on which anything stands side by side need a look."""
    for start in range(0, len(pages), limits.TIMED_PAGES):
        if start:
            on_progress.get()()
        batch = pages[start : start + limits.TIMED_PAGES]
        wanted = [page for page in batch if _is_divided(page)]
        typed = {page.number: page.turn for page in wanted if not page.is_recognised}
        found = dict(_parsed(content, typed))
        for scan in (page for page in wanted if page.is_recognised):
            found[scan.number] = dict(_parsed(_typeset(scan), {1: 0})).get(1, Layout())
        yield from (found.get(page.number, Layout()) for page in batch)


def in_reading_order(lines: list[Line], prose: Sequence[Area]) -> list[Line]:
    """As the file stores them, unless it goes to and fro between columns."""
    phrases = [phrase for line in lines for phrase in line.phrases]
    homes = [next((n for n, at in enumerate(prose) if at.holds(p.at)), None) for p in phrases]
    crossings = Counter(
        (round(prose[here].left / 30), round(prose[there].left / 30))
        for (a, here), (b, there) in pairwise(zip(phrases, homes, strict=True))
        if here is not None and there is not None and prose[here].right < prose[there].left
        if is_prose([a]) and is_prose([b]) and abs(a.at.y - b.at.y) < 2 * a.font.size
    )
    if max(crossings.values(), default=0) < 3:
        return lines
    order: dict[int, list[Line]] = {}
    home = 0
    for phrase, found in zip(phrases, homes, strict=True):
        order.setdefault(home := home if found is None else found, []).append(phrase)
    rows = (row for home in sorted(order) for row in in_rows(order[home]))
    return [Line(row[0].page, [word for part in row for word in part.words]) for row in rows]


def is_prose(phrases: Sequence[Line]) -> bool:
    return bool(phrases) and median(len(phrase.words) for phrase in phrases) >= _PROSE_WORDS


def _is_divided(page: Page) -> bool:
    rows = in_rows(phrase for line in page.lines for phrase in line.phrases)
    is_staggered = any(a[0].at.right < b[0].at.left for a, b in pairwise(rows))
    return sum(len(row) > 1 for row in rows) + is_staggered > 1


def _typeset(scan: Page) -> bytes:
    """A PDF that has letters wherever OCR found some, so that a scan is laid out like any page."""
    ink = "".join(
        f"BT /F 1 Tf {p.at.width / 0.6 / len(p.text):.2f} 0 0 {p.font.size:.2f} {p.at.left:.2f} "
        f"{scan.height - p.at.bottom + 0.2 * p.at.height:.2f} Tm "
        f"({re.sub(r'[^ .,0-9A-Za-z]', 'x', p.text)}) Tj ET\n"
        for line in scan.lines
        for p in line.phrases
    )
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {scan.width:.2f} {scan.height:.2f}]"
        "/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>",
        f"<</Length {len(ink)}>>stream\n{ink}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def _parsed(content: bytes, turns: dict[int, int]) -> Iterator[tuple[int, Layout]]:
    """`turns` has the pages by number, with how far each must be turned."""
    if not turns:
        return
    parser = LiteParse(
        ocr_enabled=False,  # or it would download Tesseract's data
        quiet=True,
        extract_blocks=True,
        extract_vector_graphics=True,
        extract_links=False,
        keep_headers_footers=True,  # or it drops rows at the top of a page
        continue_on_page_error=True,
        max_pages=max(turns),
        target_pages=",".join(map(str, turns)),
        page_orientation_corrections=[(number, turn) for number, turn in turns.items() if turn],
    )
    # What doesn't begin as a PDF does, it would hand to LibreOffice.
    for page in parser.parse(content[content.index(b"%PDF") :]).pages:
        yield page.page_num, _layout(page)


def _layout(page: ParsedPage) -> Layout:
    blocks = [(block, _area(block.bbox)) for block in page.blocks or () if block.bbox]
    frames = [_frame(block, at) for block, at in blocks if block.rows]
    lines = page.vector_graphics.lines if page.vector_graphics else ()
    return Layout(
        [frame for frame in frames if frame.columns[1:]],
        [at for block, at in blocks if block.text or block.kind == "code"],
        [Area(min(x.x1, x.x2), x.y1, max(x.x1, x.x2), x.y1) for x in lines if abs(x.y1 - x.y2) < 1],
    )


def _frame(table: LayoutBlock, at: Area) -> Frame:
    rows = [row for row in (table.header, *(table.rows or ())) if row]
    cells = [{n: _area(cell.bbox) for n, cell in enumerate(row) if cell.bbox} for row in rows]
    is_ruled = any(
        abs(a.right - b.left) < 0.01
        for row in cells
        for a, b in pairwise(row.values())
        if a.width and b.width
    )
    columns = set()
    for n in range(max(map(len, rows))):
        if found := [row[n] for row in cells if n in row and row[n].width]:
            left, right = median(c.left for c in found), median(c.right for c in found)
            columns.add(at._replace(left=left, right=right))
    ruled = [min(row.values(), key=lambda cell: cell.height) for row in cells if row and is_ruled]
    return Frame(at, sorted(columns), ruled)


def _area(rect: AnnotationRect) -> Area:
    return Area(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)
