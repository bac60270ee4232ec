"""The cells of the tables that a directive lists: `list-table` and `csv-table`."""

import csv
from collections.abc import Iterator

from citescout.documents.formats.markup.lines import Lines, dedented, span_of
from citescout.documents.formats.restructured.directives import Directive
from citescout.documents.formats.restructured.drawn import CellReader, Rows
from citescout.documents.formats.restructured.indentation import indented, item_body
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell


def listed_table(directive: Directive, cell_of: CellReader) -> Rows:
    delimiter = directive.option("delim")
    if directive.name == "csv-table":
        rows = _csv_rows(directive.content, delimiter, cell_of)
    else:
        rows = [
            ([cell_of(dedented(cell)) for cell, _ in _items(row)], span)
            for row, span in _items(directive.content)
        ]
    marked = directive.option("header-rows")[:2]
    count = int(marked) if marked.isdecimal() else 0
    if header := directive.options.get("header"):
        # Only since Docutils 0.21 does the delimiter hold for the header too.
        readings = (_csv_rows(header, each, cell_of) for each in (delimiter, ","))
        above = max(readings, key=lambda rows: sum(len(cells) for cells, _ in rows))
        rows, count = above + rows, count + len(above)
    for cells, _ in rows[:count]:
        for cell in cells:
            cell.is_header = True
    return rows


def _items(lines: Lines) -> Iterator[tuple[Lines, Span]]:
    at = 0
    while at < len(lines):
        end = indented(lines, at + 1, lines[at].indent) if lines[at].text else at + 1
        if lines[at].text:
            rest = lines[at].after(1) if lines[at].text[0] in "-*+" else lines[at]
            yield item_body(rest, lines[at + 1 : end]), span_of(lines[at:end])
        at = end


def _csv_rows(lines: Lines, delimiter: str, cell_of: CellReader) -> Rows:
    delimiter = {"tab": "\t", "space": " "}.get(delimiter, delimiter[:1].strip('"') or ",")
    texts = (f"{line.text}\n" for line in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows: Rows = []
    first = 0
    try:
        for values in reader:
            if values:
                rows.append((list(map(cell_of, values)), span_of(lines[first : reader.line_num])))
            first = reader.line_num
    except csv.Error:  # a quote is never closed, so the rest is given as it stands
        rows += (([Cell(line.text)], span_of([line])) for line in lines[first:])
    return rows
