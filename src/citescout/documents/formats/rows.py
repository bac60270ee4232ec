"""CSV and its kin: the file's own lines, read as the tables in a sheet are.

The `csv` module refuses a long cell unless its limit is raised for the whole process, and its
sniffer splits `Bolt;1,50` at the comma.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby, islice, pairwise, takewhile, zip_longest
from operator import attrgetter

from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell
from citescout.documents.structure.groups import Record
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.rows import blocks_in_place, with_column_names
from citescout.documents.structure.table import Table, in_words, tables_of

_QUOTED = r'"[^"]*+"(?:"[^"]*+")*+'
_RECORD = re.compile(
    rf'(?m)^(?=[^\S\n]*+\S)(?:[^"\n]++|(?<![^,;|\t\n ]){_QUOTED}(?= *(?:[,;|\t\n]|$))|")++'
)
"""A line, or several where a quoted field spans them."""

_DELIMITERS = "\t;|,"
"""Those that are less common within a cell come first, and win a tie."""
_DECLARED = re.compile(r'"?sep=(.)"?$', re.MULTILINE)
_SAMPLE = 50
_AROUND = 12
"""Records on each side of an odd one that are enough to tell what it is."""
_MOST_OUTLINED = 20_000
_MARGIN = 5000
"""Characters on each side of a stretch whose records are read with it."""


def read_rows(path: str, text: str) -> Document:
    """For the index, which needs only the labels. So it skips the middle of each run of records."""
    layout = text.replace("\r", "\n")
    delimiter = delimiter_of(layout)
    records = list(islice(_telling(layout, delimiter), _MOST_OUTLINED))
    if len(records) < _MOST_OUTLINED:
        blocks = _blocks(layout, records, delimiter)
    else:  # odd records are the rule here, and only the names of the columns hold for all
        rows = [b for b in _blocks(layout, records[:_SAMPLE], delimiter) if b.kind == "row"][-1:]
        blocks = [replace(b, labels=tuple(x for x in b.labels if x.kind != "group")) for b in rows]
    outline = with_column_names(document_of(path, text, blocks), shortest=0)
    long = (r.span() for r in _RECORD.finditer(layout) if "\n" in r[0]) if '"' in text else ()
    return replace(outline, unbroken=[Span(*span) for span in long], blocks=None)


def parse_rows(path: str, text: str, within: Span | None = None) -> list[Block]:
    """With `within`, only the blocks in and near that stretch, which is quick in a long file."""
    layout = text.replace("\r", "\n")
    delimiter = delimiter_of(layout)
    if within is None:
        return _blocks(layout, _records(layout), delimiter)
    start, end = within.start - _MARGIN, within.end + _MARGIN
    blocks = _blocks(layout, _telling(layout, delimiter, Span(start, end)), delimiter)
    return [block for block in blocks if block.span.end > start and block.span.start < end]


def rows_near(document: Document, span: Span) -> list[Block]:
    """The blocks in a stretch of a long file, at a cost that doesn't grow with the file.

    The outline says where its tables and groups begin, so the rest needn't be looked through.
    """
    layout = document.text.replace("\r", "\n")

    def records_from(offset: int) -> Iterator[Span]:
        start = layout.rfind("\n", 0, max(offset, 0)) + 1
        start = next((r.start for r in document.unbroken if r.start <= start < r.end), start)
        found = _RECORD.finditer(layout, start)
        return (Span(*record.span()) for record in found) if start else _records(layout)

    records = {*islice(_records(layout), _SAMPLE)}
    for section in [each for each in document.sections if each.start < span.start][-_SAMPLE:]:
        records.update(islice(records_from(section.start), _AROUND))
    records.update(takewhile(lambda record: record.start < span.end, records_from(span.start)))
    return _blocks(layout, sorted(records), delimiter_of(layout))


def all_rows(path: str, text: str) -> list[Block]:
    """As `parse_rows` gives them, but sooner: only the telling records are read for their layout.

    Each of the others is like the row above it, unless that isn't simply its own fields.
    """
    layout = text.replace("\r", "\n")
    delimiter = delimiter_of(layout)
    telling = list(_telling(layout, delimiter))
    blocks, read = _blocks(layout, telling, delimiter), set(telling)
    by_start = {span: list(own) for span, own in groupby(blocks, attrgetter("span"))}
    above, like = None, None
    for span in _records(layout):
        if span in read:
            above, like = span, None
            continue
        cells = fields(layout[slice(*span)], delimiter)
        like = like or (above and _plain_row(by_start.get(above, []), layout, delimiter))
        if not like:
            return parse_rows(path, text)
        width = len(like.cells)
        is_stray = any(cells[width:])
        own = tuple(cells if is_stray else cells[:width] + [""] * (width - len(cells)))
        labels, columns = ((), ()) if is_stray else (like.labels, like.columns)
        blocks.append(
            Block("row", span, in_words(columns, own), labels, cells=own, columns=columns)
        )
    return sorted(blocks, key=attrgetter("span"))


def _plain_row(blocks: list[Block], text: str, delimiter: str) -> Block | None:
    """The one row of a record, if it has the record's fields and none of them is its group."""
    if len(blocks) != 1 or not (row := blocks[0]).columns:
        return None
    own = fields(text[slice(*row.span)], delimiter)
    is_same = all(a == b for a, b in zip_longest(own, row.cells, fillvalue=""))
    is_grouped = any(label.kind == "group" and label.text in row.cells for label in row.labels)
    return row if is_same and not is_grouped else None


def grid_of(text: str) -> list[list[Cell]]:
    layout = text.replace("\r", "\n")
    return _grid(layout, _records(layout), delimiter_of(layout))[0]


def delimiter_of(text: str) -> str:
    """The one that gives most records as many cells as their neighbour has."""
    if declared := _DECLARED.match(text):
        return declared[1]
    records = [record[0][:20_000] for record in islice(_RECORD.finditer(text), _SAMPLE)]

    def evenness(delimiter: str) -> tuple[int, bool]:
        widths = [len(fields(record, delimiter)) for record in records]
        return sum(a == b > 1 for a, b in pairwise(widths)), max(widths, default=0) > 1

    return max((d for d in _DELIMITERS if any(d in r for r in records)), key=evenness, default=",")


def fields(record: str, delimiter: str) -> list[str]:
    """The `csv` module would refuse a long field, unless its limit were raised for everybody."""
    if '"' not in record:
        return [" ".join(field.split()) for field in record.replace("\0", "").split(delimiter)]
    found = _field(delimiter).findall(delimiter + record.replace("\0", ""))
    return [" ".join((quoted[1:-1].replace('""', '"') or bare).split()) for quoted, bare in found]


@cache
def _field(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(rf"{mark}(?: *+({_QUOTED}) *+(?={mark}|$)|([^{mark}]*+))")


def _records(text: str) -> Iterator[Span]:
    start = declared.end() if (declared := _DECLARED.match(text)) else 0
    return (Span(*record.span()) for record in _RECORD.finditer(text, start))


def _telling(text: str, delimiter: str, wanted: Span | None = None) -> Iterator[Span]:
    """The first records, those around each that may begin a table or a group, and the wanted."""
    mark = re.escape(delimiter)
    shape = re.compile(rf'((?:"")?{mark})|((?:{_QUOTED}|[^{mark}\n]*+)[{mark}" ]*+$)|(\D*+$)|')
    start, end = wanted or (0, 0)
    recent = deque[Span](maxlen=_AROUND)
    owed, before = _SAMPLE, None
    for span in _records(text):
        found = shape.match(text, *span)  # no first cell, no other cell, no digit, or as usual
        own = found and found.lastindex
        if own != before or _follows_gap(text, span) or (span.end > start and span.start < end):
            yield from recent
            recent.clear()
            owed = max(owed, _AROUND)
        owed, before = owed - 1, own
        if owed >= 0:
            yield span
        else:
            recent.append(span)


def _follows_gap(text: str, record: Span) -> bool:
    return text.endswith("\n\n", 0, record.start)


def _grid(
    text: str, records: Iterable[Span], delimiter: str
) -> tuple[list[list[Cell]], list[Span]]:
    """With an empty row for each gap."""
    grid: list[list[Cell]] = []
    spans: list[Span] = []
    nothing = Cell()
    for span in records:
        if _follows_gap(text, span):
            grid.append([])
            spans.append(span)
        record = text[span.start : span.end]
        texts = fields(record, delimiter)
        if record.startswith("# ") and (len(texts) < 3 or not grid or len(grid[-1]) < 2):
            texts = [" ".join(record[2:].rstrip(delimiter).split())]  # a comment, with its commas
        grid.append([Cell(field) if field else nothing for field in texts])
        spans.append(span)
    return grid, spans


def _blocks(text: str, records: Iterable[Span], delimiter: str) -> list[Block]:
    grid, spans = _grid(text, records, delimiter)
    tables = tables_of(grid, is_sheet=True)
    return blocks_in_place([part for table in tables for part in _aligned(table, grid)], spans)


def _aligned(table: Table, grid: list[list[Cell]]) -> list[Table]:
    """A stray delimiter pushes a record's values into other columns, so it gets no names."""
    if not table.columns or table.columns[-1]:
        return [table]
    width = max(len(grid[row]) for row in table.header)
    fitting, strays = list[Record](), list[Record]()
    for record in table.records:
        (strays if any(cell.text for cell in grid[record.row][width:]) else fitting).append(record)
    named = replace(table, columns=table.columns[:width])
    named.records = [record._replace(cells=record.cells[:width]) for record in fitting]
    return [named, Table(table.captions, table.units, records=strays)]
