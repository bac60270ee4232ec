"""Turns the tables in a grid of cells into rows that carry their labels."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import groupby
from operator import attrgetter, itemgetter

from citescout.documents.structure.blocks import Block, Label, LabelKind, Span
from citescout.documents.structure.document import Document, Section, tidy
from citescout.documents.structure.grid import Row
from citescout.documents.structure.groups import Text
from citescout.documents.structure.splitting import TARGET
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
        for row, cells, *_, stored in records:
            span, text = locate(Text(row, "")), in_words(columns, cells)
            yield row, Block("row", span, text, labels, cells=cells, columns=columns, stored=stored)


def with_column_names(document: Document, *, shortest: int = TARGET) -> Document:
    """A passage that begins among a table's rows is found by the names of their columns too.

    So a table of more than `shortest` characters gets a section of its own.
    """
    starts = [section.start for section in document.sections]
    sections: list[Section] = []
    named, end = False, 0
    for (at, names), lines in groupby(_lines(document.blocks or (), starts), itemgetter(0, 1)):
        spans, section = [span for *_, span in lines], document.sections[at]
        is_first = not sections or sections[-1].start < section.start
        if is_first or named or (names and spans[-1].end - spans[0].start > shortest):
            heading = " > ".join(filter(None, [section.heading, *map(tidy, names)]))
            start = section.start if is_first else max(end, spans[0].start)
            sections.append(Section(start, heading, section.place))
            named = bool(names)
        end = spans[-1].end
    return replace(document, sections=sections or document.sections)


def _lines(blocks: Sequence[Block], starts: list[int]) -> Iterator[tuple[int, list[str], Span]]:
    """For each line its section, the headers over it, and its span with a header just above it."""
    names, end = list[str](), 0
    for _, found in groupby(blocks, attrgetter("span.start")):
        line = list(found)
        headers = [label for block in line if (label := block.label("header"))]
        if headers or line[0].kind != "row":  # a row with no names may stray among those with some
            names = [header.text for header in headers]
        span = line[0].span
        start = min(
            [span.start, *(h.span.start for h in headers if h.span and h.span.start >= end)]
        )
        yield bisect_right(starts, span.start) - 1, names, Span(start, end := span.end)
