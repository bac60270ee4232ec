"""Turns the tables in a grid of cells into rows that carry their labels."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import groupby
from operator import attrgetter, itemgetter

from citescout.documents.structure.blocks import Block, Label, LabelKind, Span
from citescout.documents.structure.document import Document, tidy
from citescout.documents.structure.grid import Row
from citescout.documents.structure.groups import Text
from citescout.documents.structure.table import Table, in_words, tables_of

Locate = Callable[[Text], Span]
"""Where something stands. A whole row is asked for with no text."""


def table_blocks(grid: Sequence[Row], spans: Sequence[Span]) -> Iterator[Block]:
    """`spans` says where each row of the grid stands. The blocks have only the table's labels."""
    return iter(blocks_in_place(tables_of(grid), spans))


def blocks_in_place(tables: Sequence[Table], spans: Sequence[Span]) -> list[Block]:
    """In the order of the text, in which tables that stand side by side take turns."""
    found = (numbered_blocks(table, lambda text: spans[text.row]) for table in tables)
    return [block for _, block in merge(*found, key=itemgetter(0))]


def numbered_blocks(table: Table, locate: Locate) -> Iterator[tuple[int, Block]]:
    """Its notes and records in order, each with its row in the grid."""
    notes = (
        (note.row, Block("paragraph", locate(note), note.text)) for note in sorted(table.notes)
    )
    return iter(merge(notes, _rows(table, locate), key=itemgetter(0)))


def _rows(table: Table, locate: Locate) -> Iterator[tuple[int, Block]]:
    def labelled(kind: LabelKind, texts: Sequence[Text]) -> tuple[Label, ...]:
        return tuple(Label(kind, tidy(text.text), locate(text)) for text in texts)

    above = labelled("caption", table.captions) + labelled("unit", table.units)
    if columns := table.columns:
        first, last = (locate(Text(table.header[n], "")) for n in (0, -1))
        above += (Label("header", ", ".join(filter(None, columns)), Span(first.start, last.end)),)
    for groups, records in groupby(table.records, attrgetter("groups")):
        labels = above + labelled("group", groups)
        for row, cells, *_ in records:
            span, text = locate(Text(row, "")), in_words(columns, cells)
            yield row, Block("row", span, text, labels, cells=cells, columns=columns)


def with_column_names(document: Document) -> Document:
    """A section that begins among a table's rows is found by the names of their columns too."""
    blocks, sections = document.blocks or (), []
    starts = [block.span.start for block in blocks]
    for section in document.sections:
        at = bisect_left(starts, section.start)
        side_by_side = blocks[at : bisect_right(starts, starts[at])] if at < len(blocks) else ()
        names = [tidy(header.text) for block in side_by_side if (header := block.label("header"))]
        if names:
            section = section._replace(heading=" > ".join(filter(None, [section.heading, *names])))
        sections.append(section)
    return replace(document, sections=sections)
