"""Finds running heads and feet, page numbers and watermarks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citescout.documents.formats.pdf.page import Font, Line, Page, in_rows

_MARGIN = 0.17
"""Of the page's height."""
_FRONT_MATTER = 50
"""By how many pages a number beside other words may differ from the page's position."""


def running_lines(pages: Sequence[Page], body: Font) -> set[Line]:
    """What stands apart in the margin, and comes again on other pages or counts them."""
    alike = defaultdict(list)
    for page in pages:
        rows = in_rows(phrase for line in page.lines for phrase in line.phrases)
        for row in (*_margin(rows, page, 0), *_margin(rows[::-1], page, page.height)):
            if max(part.font.size for part in row) <= 1.2 * body.size:
                for key in _keys(" ".join(part.text for part in row), page):
                    alike[key, row[0].at.y < page.height / 2].append(row[0])
    least = 2 if len(pages) < 5 else 3
    found = defaultdict(list)
    for lines in alike.values():
        if len({line.page for line in lines}) >= least:
            for line in lines:
                found[line.page].append(line.at)
    return {
        line
        for page in pages
        for line in page.lines
        if 20 < line.font.angle % 90 < 70 < 3 * line.font.size
        or any(abs(line.at.y - at.y) < 0.6 * at.height for at in found[page])
    }


def without_line_numbers(page: Page) -> list[Line]:
    """A bill or a transcript counts its lines in the margin. A list has an item at each number."""
    rows = [row for row in in_rows(page.lines) if row[0].at.left < page.width / 4]
    rows = [row for row in rows if row[0].words[0].text.isdecimal()]
    if len(rows) < 15 or any(row[0].words[0].text != str(n) for n, row in enumerate(rows, 1)):
        return page.lines
    texts = [[word.text for line in row for word in line.words][1:] for row in rows]
    no_items = sum(not words or words[0].islower() for words in texts)
    is_table = sum(sum(len(line.phrases) for line in row) > 2 for row in rows) > len(rows) / 2
    if is_table or no_items < len(rows) / 10 or not any(texts):
        return page.lines
    numbered = {row[0] for row in rows}
    return [Line(page, words) for line in page.lines if (words := line.words[line in numbered :])]


def _margin(rows: list[list[Line]], page: Page, edge: float) -> list[list[Line]]:
    """The rows from the edge up to the last wide gap. A table's header is not apart from it."""
    count = 0
    for n, (row, following) in enumerate(pairwise(rows[:5]), 1):
        if abs(row[0].at.y - edge) > _MARGIN * page.height or len(following) >= len(row) > 2:
            break
        if abs(row[0].at.y - following[0].at.y) > 2 * row[0].font.size:
            count = n
    return rows[:count]


def _keys(text: str, page: Page) -> Iterator[object]:
    yield text
    if text.lower() == page.label.lower() or re.fullmatch(r"[ivxl]+", text):
        yield "page number"
    for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d.,])", text):
        before, after = text[: number.start()], text[number.end() :]
        offset = int(number[0]) - page.number
        if abs(offset) < _FRONT_MATTER or not re.search(r"\w", before + after):
            yield before, after, offset
            if not before or not after:  # the words beside it may change with the chapter
                yield offset
