"""Sets a stretch of a document out as elements for a reader, with a quote marked among them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from citescout.core.view import Element, ElementKind
from citescout.documents.formats.inline_markup import has_markup
from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document
from citescout.documents.structure.page import Page

_ROWS = re.compile(r", rows? (?P<first>\d+)(?:-(?P<last>\d+))?$")
_WORTH_SHOWING = re.compile(r"\d")
"""A place with no number, such as `extracted text`, tells a reader nothing."""
_KINDS: dict[str, ElementKind] = {"paragraph": "paragraph", "item": "item", "row": "row"}
MARGIN = 4000
"""Characters on either side of a stretch whose blocks are needed to set it out."""
_MOST_CONTENTS = 200
LONGEST_LINE = 5000
"""A longer one may be shared out among several parts."""


class Window(Page):
    """With only some blocks of a long document. It counts lines from an offset near them."""

    def __init__(self, document: Document, blocks: Sequence[Block], near: int) -> None:
        super().__init__(document, blocks)
        self._near, self._line = near, document.text.count("\n", 0, near) + 1

    def line_of(self, offset: int) -> int:
        count = self.document.text.count
        return self._line + count("\n", self._near, offset) - count("\n", offset, self._near)


def lines_in(document: Document, stretch: Span, quote: Span) -> Iterator[Element]:
    """The lines that begin in the stretch, as they stand."""
    text = document.text

    def boundary(offset: int) -> int:
        found = text.find("\n", offset - 1, offset + LONGEST_LINE) if offset else -1
        return offset if found < 0 else found + 1

    start, end = map(boundary, stretch)
    lines = text[start:end].removesuffix("\n").split("\n") if text[start:end] else []
    for number, line in enumerate(lines, text.count("\n", 0, start) + 1):
        inside = max(quote.start - start, 0), min(quote.end - start, len(line))
        is_marked = quote.overlaps(Span(start, start + len(line) + 1))
        yield Element(
            "line", line, number, marker=str(number), marked=inside if is_marked else None
        )
        start += len(line) + 1


def elements_in(page: Page, stretch: Span, quote: Span) -> Iterator[Element]:
    """The blocks that begin in the stretch, each after the labels that begin with it."""
    blocks = [block for block in page.touched(stretch) if block.span.start >= stretch.start]
    above = page.touched(Span(max(0, stretch.start - MARGIN), stretch.start))
    last = above[-1] if above else None
    for block in blocks:
        is_new_table = last is None or _table_of(last) != _table_of(block)
        if (block.kind != "row" or is_new_table) and block.place != (last and last.place):
            yield from _place(page, block)
        new = [label for label in block.labels if last is None or label not in last.labels]
        titles = [_title(page, block, label, quote) for label in new if _is_apart(page, label)]
        yield from (title for title in titles if title.kind != "group")
        if block.kind == "row" and (is_new_table or block is blocks[0]):
            yield _header(page, block, quote, continues=not is_new_table)
        yield from (title for title in titles if title.kind == "group")
        yield _element(page, block, quote)
        last = block


def contents_of(document: Document) -> list[tuple[str, int]]:
    """Its headings with their lines, from the outermost level at which there is a choice."""
    trails = [(section.heading.split(" > "), section.start) for section in document.sections]
    levels = (
        [(trail[depth], start) for trail, start in trails if "".join(trail[depth : depth + 1])]
        for depth in range(3)
    )
    titled = next((level for level in levels if len(dict(level)) > 1), [])
    contents, line, counted = list[tuple[str, int]](), 1, 0
    for title, run in groupby(titled, lambda pair: pair[0]):
        _, start = next(run)
        line, counted = line + document.text.count("\n", counted, start), start
        contents.append((title, line))
    return contents if len(contents) <= _MOST_CONTENTS else []


def _table_of(block: Block) -> object:
    labels = [label for label in block.labels if label.kind != "group"]
    return block.kind, labels, block.columns


def _place(page: Page, block: Block) -> Iterator[Element]:
    if _WORTH_SHOWING.search(block.place) and not _ROWS.search(block.place):
        yield Element("place", block.place, page.line_of(block.span.start))


def _is_apart(page: Page, label: Label) -> bool:
    """Whether it is more than an echo of a block, as a lead-in or a clause's number is."""
    if label.kind in ("lead_in", "header", "clause"):
        return False
    holders = page.touched(label.span) if label.span else []
    return not any(label.text in block.text for block in holders)


def _title(page: Page, block: Block, label: Label, quote: Span) -> Element:
    kind: ElementKind = "label"
    level = block.depth
    if label.kind == "heading":
        kind, level = "heading", [x for x in block.labels if x.kind == "heading"].index(label) + 1
    elif label.kind == "group" and block.kind == "row":
        kind = "group"
    above = block.labels[: block.labels.index(label) + 1]
    return Element(
        kind,
        label.text,
        page.line_of((label.span or block.span).start),
        level,
        marked=(0, len(label.text)) if label.span and label.span.overlaps(quote) else None,
        is_aside=_has_note(above),
        has_markup=_has_markup(page, label),
    )


def _header(page: Page, row: Block, quote: Span, *, continues: bool) -> Element:
    """Every table begins with one, though it may have no cells."""
    label = row.label("header") or Label("header", "")
    return Element(
        "header",
        label.text,
        page.line_of((label.span or row.span).start),
        row.depth,
        cells=row.columns,
        marked=(0, len(label.text)) if label.span and label.span.overlaps(quote) else None,
        continues=continues,
        has_markup=_has_markup(page, label),
    )


def _element(page: Page, block: Block, quote: Span) -> Element:
    kind = _KINDS.get(block.kind, "code")
    return Element(
        kind,
        block.text,
        page.line_of(block.span.start),
        block.depth,
        _row_number(page, block) if kind == "row" else block.marker if kind == "item" else "",
        block.cells,
        _marked(page, block, quote),
        _has_note(block.labels),
        has_markup=kind != "code" and _has_markup(page, block),
    )


def _has_markup(page: Page, shown: Block | Label) -> bool:
    source = page.document.text[slice(*shown.span)] if shown.span else shown.text
    return has_markup(page.document.path, source)


def _has_note(labels: Sequence[Label]) -> bool:
    return any(label.kind == "note" for label in labels)


def _row_number(page: Page, row: Block) -> str:
    """As a spreadsheet numbers it. In a long sheet only a run of rows has its numbers kept."""
    if not (found := _ROWS.search(row.place)):
        return ""
    if not found["last"]:
        return found["first"]
    run = [block for block in page.touched(page.section(row.span)) if block.place == row.place]
    first, last = int(found["first"]), int(found["last"])
    if len(run) == last - first + 1:
        return str(first + next(n for n, block in enumerate(run) if block is row))
    return str(first) if row is run[0] else str(last) if row is run[-1] else ""


def _marked(page: Page, block: Block, quote: Span) -> tuple[int, int] | None:
    """The quote's own words if the block has them as they are, or else the sentences it touches."""
    if not block.span.overlaps(quote):
        return None
    shared = Span(max(quote.start, block.span.start), min(quote.end, block.span.end))
    parts = [each for each in _placed_parts(page, block) if each[0].overlaps(shared)]
    if shared == block.span or block.kind == "row" or not parts:
        return 0, len(block.text)
    (source, first), (_, last) = parts[0], parts[-1]
    words = page.document.text[slice(*shared)].strip()
    earlier = page.document.text.count(words, source.start, shared.start)
    copies = re.compile(re.escape(words)).finditer(block.text, first.start, last.end)
    found = next(islice(copies, earlier, None), None) if words else None
    return found.span() if found else (first.start, last.end)


def _placed_parts(page: Page, block: Block) -> Iterator[tuple[Span, Span]]:
    """Where each of its parts is in the document, and where in the block's own text."""
    end = 0
    for part in page.parts(block):
        start = max(block.text.find(part.text, end), end)
        end = start + len(part.text)
        yield part.span, Span(start, end)
