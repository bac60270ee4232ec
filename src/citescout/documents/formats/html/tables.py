"""Reads an HTML table as a grid, and writes it out as rows between bars."""

from collections.abc import Iterator, Sequence

from citescout.documents.formats.html.elements import count
from citescout.documents.formats.html.transcript import (
    Transcript,
    first_line,
    flattened,
    moved,
    seen,
)
from citescout.documents.formats.html.tree import HEADINGS, Attributes, Element, Node, Text
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.grid import Cell, barred, lay_out
from citescout.documents.structure.rows import blocks_in_place
from citescout.documents.structure.table import in_one_line, tables_of

_LONGEST_CELL = 3000
"""Characters. Past this, a table is there to lay out the page."""
_DEEPEST = 3
"""Each level of tables within tables repeats the names of its columns."""


def cell_of(tag: str, attributes: Attributes, *, in_head: bool) -> Cell:
    rows = count(attributes, "rowspan") or 10_000  # 0 means all that follow
    columns = min(count(attributes, "colspan"), 1000) or 1
    return Cell("", rows, columns, is_header=tag == "th" or in_head)


class Table:
    def __init__(self, element: Element) -> None:
        self.strays: list[Node] = []
        """What stands in no cell, and so is shown above the table."""
        self._rows: list[Element] = []
        self._elements: dict[Cell, Element] = {}
        self._cells: list[list[Cell]] = []
        if "summary-table" in element.classes:
            _part_into_rows(element)
        self._gather(element)

    def is_layout(self) -> bool:
        """Whether it only arranges the page, and holds no data."""
        sizes = [len(element.words()) for element in self._elements.values()]
        if max(map(len, self._cells), default=0) < 2 or sum(map(bool, sizes)) < 2:
            return True
        if any(cell.is_header for cell in self._elements):
            return False
        inner = ("table", *HEADINGS, *["pre"] * (len(self._rows) == 1))
        return max(sizes) > _LONGEST_CELL or any(row.holds(*inner) for row in self._rows)

    def blocks(self, out: Transcript) -> list[Block]:
        """Writes its rows, with the tiers of a header as one. A struck row is in no block."""
        texts = self._read(0)
        grid = lay_out(self._cells)
        tables = tables_of(grid)
        headed = {table.header[0]: table for table in tables if table.columns and table.header}
        spans: list[Span] = []
        joined = range(0)
        for number, (row, tr) in enumerate(zip(grid, self._rows, strict=True)):
            table, cells = headed.get(number), []
            if table and len(table.header) > 1 and len(tables) == 1:
                cells, joined = [[Text(name, tr.line)] for name in table.columns], table.header
            elif number not in joined and any(first_line(texts.get(cell, ())) for cell in row):
                for cell in row if len(set(row)) > 1 else row[:1]:
                    cells.append(texts.get(cell, []))
                    texts[cell] = moved(cells[-1])  # a merged cell is repeated
            line = _from_first_word([text for cell in cells for text in _after_bar(cell)])
            line += [Text("\r"), Text("|---" * len(cells))] if table else []
            spans.append(out.write(line, Span(tr.start, tr.end), breaks=1 if spans else 2))
        return blocks_in_place(tables, spans)

    def _gather(self, parent: Element, *, in_head: bool = False) -> None:
        first = len(self._cells)
        for child in parent.children:
            if isinstance(child, Text) or child.role not in ("", "tr", "td", "th"):
                self.strays.append(child)
            elif child.role in ("td", "th"):
                if parent.role != "tr" and len(self._cells) == first:
                    self._begin_row(parent)
                cell = cell_of(child.role, child.attributes, in_head=in_head)
                self._cells[-1].append(cell)
                self._elements[cell] = child
            else:
                if child.role == "tr":
                    self._begin_row(child)
                self._gather(child, in_head=in_head or child.tag == "thead")
        if parent.tag in ("thead", "tbody", "tfoot"):  # no cell reaches out of one
            for number in range(first, len(self._cells)):
                for cell in self._cells[number]:
                    cell.rows = min(cell.rows, len(self._cells) - number)

    def _begin_row(self, element: Element) -> None:
        self._rows.append(element)
        self._cells.append([])

    def _read(self, depth: int) -> dict[Cell, list[Text]]:
        """Fills in the cells, and returns the words of each."""
        texts = {}
        for cell, element in self._elements.items():
            words = texts[cell] = list(_cell_texts(element, depth))
            cell.text = seen(words)
            cell.is_bold = all(text.is_bold for text in words if text.text.strip())
        return texts


def _cell_texts(element: Element, depth: int) -> Iterator[Text]:
    """On one line, in which the items of a list and the rows of a table stay apart."""
    for child in element.children:
        if isinstance(child, Text):
            yield child._replace(text=child.text.replace("\r", " "))
            continue
        yield Text(" - " if child.role == "item" and child.words() else " ")
        if child.role == "table" and depth < _DEEPEST and not (inner := Table(child)).is_layout():
            inner._read(depth + 1)
            yield from flattened(inner.strays)
            yield Text(f" {in_one_line(inner._cells)}", child.line)
        else:
            yield from _cell_texts(child, depth)
        yield Text(" ")


def _after_bar(cell: Sequence[Text]) -> list[Text]:
    return [Text(" | ", first_line(cell)), *(t._replace(text=barred(t.text)) for t in cell)]


def _from_first_word(line: list[Text]) -> list[Text]:
    """The bars of empty cells go on the line of the first that has a word."""
    return [line[0]._replace(line=first_line(line)), *line[1:]] if line else []


def _part_into_rows(table: Element) -> None:
    """Javadoc leaves that to its stylesheet: the cells follow each other, the names first."""
    cells = table.elements()
    if width := sum("table-header" in cell.classes for cell in cells):
        rows = [cells[first : first + width] for first in range(0, len(cells), width)]
        for number, cell in enumerate(cells):
            cell.role = "th" if number < width else "td"
        table.children = [
            Element("tr", {}, row[0].line, row[0].start, row[-1].end, [*row], "tr") for row in rows
        ]
