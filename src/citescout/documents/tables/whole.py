"""Gathers the rows of each table in a document, however far apart its pages set them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from citescout.core.limits import TABLE_CHARACTERS
from citescout.documents.formats.blocks import window_for
from citescout.documents.formats.kinds import Kind, kind_of
from citescout.documents.formats.rows import all_rows, delimiter_of
from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.page import Page
from citescout.documents.tables.columns import Column, Style, mark_shown, typed
from citescout.documents.tables.totals import like_totals, named_as_totals, total_rows
from citescout.text.languages import language_of
from citescout.text.quantities import Mark

_WITH_DECIMAL_COMMA = frozenset(
    "danish dutch finnish french german greek hungarian italian norwegian portuguese romanian "  # noqa: SIM905
    "russian spanish swedish turkish".split()
)
_SAMPLE = 300
"""Rows that are enough to show how a table writes its figures."""
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d|\.)|fortsetzung|\bsuite\b", re.IGNORECASE)
_LONGEST_ASIDE = 120
"""Characters that may stand between two pages of one table."""


@dataclass(eq=False)
class WholeTable:
    path: str
    opening: str
    """How its document begins, which says how that writes its figures if the table doesn't."""
    rows: list[Block]
    strays: list[Block] = field(default_factory=list)
    """Rows among its own whose cells don't line up with its columns."""
    is_complete: bool = True
    """Not so in a file that is too long to be read whole."""

    @property
    def span(self) -> Span:
        header = self.rows[0].label("header")
        start = header.span if header and header.span else self.rows[0].span
        return Span(start.start, self.rows[-1].span.end)

    @property
    def titles(self) -> list[str]:
        """Its nearest heading, its captions and its units."""
        labels = self.rows[0].labels
        headings = [label.text for label in labels if label.kind == "heading"]
        return [*headings[-1:], *(x.text for x in labels if x.kind in ("tab", "caption", "unit"))]

    def position(self, row: Block) -> int | None:
        at = bisect_left(self.rows, row.span, key=lambda each: each.span)
        near = range(at, min(at + 8, len(self.rows)))  # tables side by side share their lines
        same = (n for n in near if (self.rows[n].span, self.rows[n].cells) == (row.span, row.cells))
        return next(same, None)

    @cached_property
    def cells(self) -> list[tuple[str, Sequence[str]]]:
        """Each column's title and cells. The groups that rows stand under make one more."""
        width = max(len(row.cells) for row in self.rows)
        titles = [*self.rows[0].columns, *[""] * width]
        padded = (row.cells + ("",) * (width - len(row.cells)) for row in self.rows)
        found: list[tuple[str, Sequence[str]]] = list(
            zip(titles, zip(*padded, strict=True), strict=False)
        )
        groups = [
            ", ".join(g.text for g in row.labels if g.kind == "group" and g.text not in row.cells)
            for row in self.rows
        ]
        return [*found, ("Group", groups)] if any(groups) else found

    @cached_property
    def columns(self) -> list[Column]:
        sample = self.rows[:: len(self.rows) // _SAMPLE + 1]
        shown = mark_shown(cell for row in sample for cell in row.cells)
        style = Style(shown or self._usual_mark(), not shown, " ".join(self.titles))
        stored: defaultdict[int, dict[int, float | str]] = defaultdict(dict)
        for n, row in enumerate(self.rows):
            for at, value in enumerate(row.stored):
                if value is not None and row.cells[at]:  # it is empty if it was struck out
                    stored[at][n] = value
        return [typed(*column, stored[at], style) for at, column in enumerate(self.cells)]

    @cached_property
    def named_as_totals(self) -> dict[int, str]:
        return named_as_totals(self.columns[: len(self.rows[0].cells)])

    @cached_property
    def totals(self) -> set[int]:
        """The positions of the rows that sum up others."""
        return total_rows(self.columns[: len(self.rows[0].cells)], self.named_as_totals)

    @cached_property
    def like_totals(self) -> set[int]:
        """The positions of the rows that count as records, though their figures are sums."""
        return like_totals(self.columns, self.totals)

    @property
    def records(self) -> list[int]:
        """The positions of all the other rows."""
        return [n for n in range(len(self.rows)) if n not in self.totals]

    def _usual_mark(self) -> Mark:
        """A sheet's figures are written out by its reader, whatever its language."""
        if self.rows[0].place.startswith("sheet"):
            return "."
        has_semicolons = kind_of(self.path) is Kind.ROWS and delimiter_of(self.opening) == ";"
        return "," if has_semicolons or language_of(self.opening) in _WITH_DECIMAL_COMMA else "."


def tables_in(page: Page) -> Sequence[WholeTable]:
    """Of all of its document, in order. The last few are kept."""
    if is_window(page) and len(page.document.text) <= TABLE_CHARACTERS:
        return _in_long_file(page.document.path, page.document.text)
    return _on_page(page)


def table_of(page: Page, row: Block) -> WholeTable | None:
    return next((table for table in tables_in(page) if table.position(row) is not None), None)


def is_window(page: Page) -> bool:
    """Whether it has the blocks of only a part of its file."""
    return window_for(page.document, Span(0, 0)) is not None


@lru_cache(maxsize=5)
def _in_long_file(path: str, text: str) -> Sequence[WholeTable]:
    return _gathered(path, text, all_rows(path, text))


@lru_cache(maxsize=64)
def _on_page(page: Page) -> Sequence[WholeTable]:
    tables = _gathered(page.document.path, page.document.text, page.blocks)
    for table in tables:
        table.is_complete = not is_window(page)
    return tables


def _gathered(path: str, text: str, blocks: Sequence[Block]) -> list[WholeTable]:
    tables: list[WholeTable] = []
    by_header: dict[tuple[Label, tuple[str, ...]], WholeTable] = {}
    last, between = None, 0
    for block in blocks:
        if block.kind != "row":
            between += len(block.text)
            continue
        header = block.label("header")
        table = by_header.get((header, block.columns)) if header and header.span else None
        if table is None and last and _goes_on(last.rows[-1], block, between):
            table = last
        if table:
            table.rows.append(block)
        elif last and not between and _strays(last.rows[-1], block, text):
            last.strays.append(block)
        else:
            tables.append(table := WholeTable(path, text[:2000], [block]))
        if header and table:
            by_header[header, block.columns] = table
        last, between = table or last, 0
    return tables


def _goes_on(above: Block, row: Block, between: int) -> bool:
    """With the same columns, and nothing but a new page or their names again to part them."""
    if row.columns != above.columns or (not row.columns and len(row.cells) != len(above.cells)):
        return False
    ours, theirs = (
        [label.text for label in each.labels if label.kind not in ("header", "group", "lead_in")]
        for each in (row, above)
    )
    if row.place != above.place and row.place.startswith(("page", "slide")):
        new = (text for text in ours if text not in theirs)
        return between <= _LONGEST_ASIDE and all(map(_CONTINUED.search, new))
    return not between and ours == theirs


def _strays(above: Block, row: Block, text: str) -> bool:
    is_next_line = text.count("\n", above.span.end, row.span.start) <= 1
    return bool(above.columns) and not row.columns and is_next_line
