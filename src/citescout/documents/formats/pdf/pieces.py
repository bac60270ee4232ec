"""Puts a document's pages together as one run of headings, paragraphs and tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from citescout.documents.formats.pdf.cells import FIRST, Cells, has_figures, lines_of
from citescout.documents.formats.pdf.layout import Layout, in_reading_order
from citescout.documents.formats.pdf.page import Font, Line, Page
from citescout.documents.formats.pdf.paragraphs import (
    Paragraph,
    body_font,
    carry_over,
    is_same_size,
    looks_like_heading,
    paragraphs_of,
)
from citescout.documents.formats.pdf.running import running_lines
from citescout.documents.formats.pdf.tables import Table, with_tables

Piece = Paragraph | Table

_NUMBERING = re.compile(r"^\W*(?:chapter|appendix|section)?[\W\d]*|\W")
_UNDER_BOOKMARKS = 100
"""The level of the largest heading that has no bookmark."""


class Bookmark(NamedTuple):
    level: int
    title: str


def pieces_of(
    pages: Sequence[Page],
    layouts: Iterable[Layout],
    bookmarks: Mapping[int, Sequence[Bookmark]],
) -> list[Piece]:
    body = body_font(line for page in pages for line in page.lines + page.comments)
    running = running_lines(pages, body)
    pieces: list[Piece] = []
    for page, layout in zip(pages, layouts, strict=True):
        lines = [line for line in page.lines if line not in running]
        for piece in _on_page(lines, layout, bookmarks.get(page.number, ()), body):
            if not _continues(pieces, piece):
                pieces.append(piece)
        pieces += (Paragraph([line], "running") for line in page.lines if line in running)
        pieces += (Paragraph([line], "comment") for line in page.comments)
    _mark_headings(pieces, body)
    return pieces


def _on_page(
    lines: list[Line], layout: Layout, bookmarks: Sequence[Bookmark], body: Font
) -> Iterator[Piece]:
    parts = with_tables(lines, layout)
    runs = [p if isinstance(p, Table) else in_reading_order(p, layout.prose) for p in parts]
    untitled = [line for run in runs if isinstance(run, list) for line in run]
    titles: dict[Line, Bookmark] = {}
    for bookmark in bookmarks:
        if line := _printed(bookmark.title, untitled):
            titles[line] = bookmark
            untitled.remove(line)
        elif not titles:
            yield Paragraph([], "heading", *bookmark)
    for run in runs:
        if isinstance(run, Table):
            yield run
            continue
        for paragraph in paragraphs_of(run, body, set(titles)):
            if (title := titles.get(paragraph.lines[0])) and len(paragraph.lines) <= 3:
                paragraph.kind, paragraph.level = "heading", title.level
            elif title:
                yield Paragraph([], "heading", *title)
            yield paragraph


def _printed(title: str, lines: Sequence[Line]) -> Line | None:
    """The line that prints a bookmark's title, or most of it."""
    wanted = _NUMBERING.sub("", title.lower())
    found = [
        line
        for line in lines
        if (text := _NUMBERING.sub("", line.text.lower()))
        and (text == wanted or (len(text) > 15 and wanted.startswith(text)))
    ]
    return max(found, key=lambda line: (line.font.size, line.font.is_bold), default=None)


def _continues(pieces: list[Piece], piece: Piece) -> bool:
    """Join it to what a column or page broke off, and say whether nothing is left of it."""
    if not piece.lines:
        return False
    if isinstance(piece, Table):
        return _joins_table(pieces, piece)
    first = piece.lines[0]
    for earlier in reversed(pieces):
        if isinstance(earlier, Table):
            return False
        if earlier.kind in ("running", "comment"):
            continue
        if earlier.kind != "text" or earlier.lines[-1].page.number < first.page.number - 1:
            return False
        last = earlier.lines[-1]
        is_footnote = last.font.size < 0.92 * first.font.size and first.at.y < last.at.y
        if not is_footnote:
            if piece.kind == "text" and is_same_size(last, first):
                carry_over(earlier, piece)
            return not piece.lines
    return False


def _joins_table(pieces: list[Piece], more: Table) -> bool:
    """A table goes on at the top of the next page, or under the name of its next group."""
    top, groups = more.lines[0], list[Paragraph]()
    for earlier in reversed(pieces):
        if isinstance(earlier, Table):
            if not (rows := _further_rows(earlier, more)):
                return False
            for group in groups:
                pieces.remove(group)
            earlier.rows += [{FIRST: group.lines} for group in reversed(groups)] + rows
            return True
        if earlier.kind in ("running", "comment"):
            continue
        if earlier.kind != "text":
            return False
        if (
            line := earlier.lines[0]
        ).page.number == top.page.number - 1 and line.font.size < top.font.size:
            continue  # a footnote
        if groups[1:] or earlier.lines[1:] or line.at.right > more.columns[1].left:
            return False
        groups.append(earlier)
    return False


def _further_rows(table: Table, more: Table) -> list[Cells]:
    """None if it is another table. It may have the same header again, or no header."""
    pages = more.lines[0].page.number - lines_of(table.rows[-1])[0].page.number
    if pages > 1 or len(table.columns) != len(more.columns):
        return []
    names, again = ([x for row in each.header for x in lines_of(row)] for each in (table, more))
    if pages and names and [x.text for x in names] == [x.text for x in again]:
        return more.rows
    if any(a.across(b) < -30 for a, b in zip(table.columns, more.columns, strict=True)):
        return []
    # Where there are only words, the first row on a page was taken for a header.
    has_values = any(has_figures(lines_of(row)) for row in more.rows)
    is_header = again and (not pages or has_values or any(line.font.is_bold for line in again))
    return [] if is_header else more.header + more.rows


def _mark_headings(pieces: Sequence[Piece], body: Font) -> None:
    """By their fonts. One with nothing under it is what the document says, and stays text."""
    found = {
        p
        for p in pieces
        if isinstance(p, Paragraph) and p.kind == "text" and looks_like_heading(p, body)
    }
    ranks = sorted({(round(p.font.size), p.font.is_bold) for p in found}, reverse=True)
    following: Piece | None = None
    for piece in reversed(pieces):
        if isinstance(piece, Paragraph):
            if piece.kind in ("running", "comment"):
                continue
            if piece in found and following:
                level = _UNDER_BOOKMARKS + ranks.index((round(piece.font.size), piece.font.is_bold))
                below = following if isinstance(following, Paragraph) else piece
                if below.kind != "heading" or below.level > level:
                    piece.kind, piece.level = "heading", level
        following = piece
