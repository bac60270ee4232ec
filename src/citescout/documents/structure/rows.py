"""Turns a grid of cells into rows that carry their table's labels."""

from collections.abc import Iterator, Sequence

from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.grid import Row, header_of, names_of, texts_of


def table_blocks(grid: Sequence[Row], spans: Sequence[Span]) -> Iterator[Block]:
    """`spans` says where each row of the grid stands. The blocks have only the table's labels."""
    header = header_of(grid)
    columns = tuple(names_of(grid[header.start : header.stop]))
    labels: tuple[Label, ...] = ()
    if header:
        where = Span(spans[header.start].start, spans[header.stop - 1].end)
        labels = (Label("header", ", ".join(filter(None, columns)), where),)
    for number, (row, span) in enumerate(zip(grid, spans, strict=True)):
        cells = tuple(texts_of(row))
        if number < header.start:
            yield Block("paragraph", span, " ".join(cells))
        elif number not in header and any(cells):
            yield Block("row", span, in_words(columns, cells), labels, cells=cells, columns=columns)


def in_words(columns: Sequence[str], cells: Sequence[str]) -> str:
    """`Plan: Starter, Storage: 50 GB`."""
    pairs = zip([*columns, *[""] * len(cells)], cells, strict=False)
    return ", ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
