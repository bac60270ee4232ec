"""The rows of an HTML table that stands in a Markdown file, and so must be quoted with its tags."""

import re
from collections.abc import Iterator

from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell, header_of, lay_out

_OPENING = re.compile(r"\s*(?:</?t(?:able|head|body|foot)\b[^<>]*>\s*)*<tr\b", re.I)
_ROW_TAG = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:\n[ \t]*(?P=fence)|\Z)|`[^`\n]+`"
    r"|<(?P<closes>/?)(?P<tag>tr|table)\b[^<>]*>",
    re.I | re.DOTALL | re.MULTILINE,
)
_CELL_TAG = re.compile(r"<(/?)(td|th|tr|table)\b([^<>]*)>", re.I)
_SPAN = re.compile(r"""\b(rowspan|colspan)\s*=\s*["'{]*(\d+)""", re.I)
_ABOVE_HEADER = re.compile(r"<t(?:able|head)\b[^<>]*>(?:(?!<tr\b).)*\Z", re.I | re.DOTALL)


def begins_with_row(text: str) -> bool:
    return _OPENING.match(text) is not None


def row_spans(text: str) -> list[Span]:
    """Each row; but rows that share a cell go together, and so do the tiers of a header."""
    if "<tr" not in text and "<TR" not in text:
        return []
    rows = list(_single_rows(text))
    spans: list[Span] = []
    owed = 0
    for n, row in enumerate(rows):
        if opens_table(text, row.start):
            top = [cells for a, b in rows[n : n + 6] for cells in _cells(text[a:b])]
            header = header_of(lay_out([*top, [Cell()]]))
            owed = 0
        else:
            header = range(0)
        if owed > 0:
            spans[-1] = Span(spans[-1].start, row.end)
        else:
            spans.append(row)
        found = _SPAN.findall(text, *row)
        heights = [int(size[:9]) for name, size in found if name.lower() == "rowspan"]
        owed = max(owed, header.stop, *heights) - 1
    return spans


def opens_table(text: str, start: int) -> bool:
    """Whether the row at `start` is its table's first."""
    return _ABOVE_HEADER.search(text, max(0, start - 1000), start) is not None


def grid_of(rows: str) -> list[list[Cell]]:
    """They are laid out over a row of single cells, or a merged one at the end would shrink."""
    cells = _cells(rows)
    width = min(sum(cell.columns for cell in cells[0]), 64) if cells else 0
    return lay_out([*cells, [Cell() for _ in range(width)]])[:-1]


def _single_rows(text: str) -> Iterator[Span]:
    start, depth = None, 0
    for found in _ROW_TAG.finditer(text):
        tag = (found["tag"] or "").lower()
        if tag == "table" and start is not None and (depth or not found["closes"]):
            depth += -1 if found["closes"] else 1  # a table within a cell
        elif tag and not depth:
            if start is not None:
                yield Span(start, found.end() if tag == "tr" and found["closes"] else found.start())
            start = found.start() if tag == "tr" and not found["closes"] else None
    if start is not None:
        yield Span(start, len(text))


def _cells(markup: str) -> list[list[Cell]]:
    from citescout.documents.formats.html import read_html  # few searches meet such a table
    from citescout.documents.formats.html.tables import cell_of

    rows: list[list[Cell]] = []
    start, depth = None, 0
    for found in _CELL_TAG.finditer(f"{markup}</tr>"):
        closes, tag = found[1], found[2].lower()
        if tag == "table" or depth:
            depth = max(depth + (tag == "table") * (-1 if closes else 1), 0)
            continue
        if start is not None:
            inner = markup[start : found.start()]
            text = (
                read_html("", inner, keep_lines=False).text if re.search("[<&]", inner) else inner
            )
            rows[-1][-1].text = " ".join(text.split())
            rows[-1][-1].is_bold = bool(re.match(r"\s*(?:<b>|<strong>|\*\*)", inner))
        start = None
        if tag == "tr" and not closes:
            rows.append([])
        elif rows and not closes:
            spans = {name.lower(): size for name, size in _SPAN.findall(found[3])}
            rows[-1].append(cell_of(tag, spans, in_head=False))
            start = found.end()
    return rows
