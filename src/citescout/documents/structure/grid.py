"""Every format hands in cells, and gets a grid of rows in which the columns line up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citescout.core import limits
from citescout.core.errors import UnreadableError

_VALUE = re.compile(r"(?!(?:19|20)\d\d$)[-+$€£]?\d[\d.,:/ T-]*%?|\S*\w(?:@|://)\S+|.{59,}[^?]")
"""A figure, a date, an address or a statement. A year or a question may well name a column."""
_MOST_HEADER_ROWS = 4


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, which stands in every place that it covers."""

    text: str = ""
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    """Whether the file says so."""
    is_bold: bool = False


Row = Sequence[Cell]


def lay_out(rows: Sequence[Row]) -> list[list[Cell]]:
    """Each row with a cell for each column, given only the cells that begin in it, as HTML does."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    width, room = 0, limits.MERGED_CHARACTERS
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[number]:
                column += 1
            width = max(width, column + 1)  # a span past the last cell only means "to the end"
            covered = grid[number : number + cell.rows]
            if (room := room - (len(covered) * cell.columns - 1) * (len(cell.text) + 3)) < 0:
                raise UnreadableError("a table whose merged cells cover too much; unmerge them")
            for places in covered:
                places.update(dict.fromkeys(range(column, column + cell.columns), cell))
            column += cell.columns
    return [
        [places.get(n) or Cell() for n in range(min(width, max(places, default=-1) + 1))]
        for places in grid
    ]


def header_of(grid: Sequence[Row]) -> range:
    """The rows that name the columns. Any above them are the table's title."""
    width = max(map(len, grid), default=0)
    first = next((n for n, row in enumerate(grid) if len(set(row)) > 1), 0)
    if width < 2 or first + 1 >= len(grid):
        return range(0)
    end = first
    while end < len(grid) - 1 and end - first < _MOST_HEADER_ROWS and _is_marked(grid[end]):
        end += 1
    if end == first and not _looks_like_header(grid[first], grid[first + 1]):
        return range(0)
    end = max(end, first + 1)
    while end < len(grid) - 1 and end - first < _MOST_HEADER_ROWS:
        if not _subdivides(grid[end - 1], grid[end]):
            break
        end += 1
    return range(first, end)


def in_one_line(rows: Sequence[Row]) -> str:
    """A table within a cell, with each value after the name of its column."""
    grid = lay_out(rows)
    header = header_of(grid)
    names = dict(enumerate(names_of(grid[header.start : header.stop])))
    lines = []
    for number, row in enumerate(grid):
        if number not in header:
            labels = names if len(set(row)) > 1 else {}
            values = ((labels.get(n), text) for n, text in enumerate(texts_of(row)) if text)
            lines.append(", ".join(f"{name}: {text}" if name else text for name, text in values))
    return "; ".join(filter(None, lines))


def names_of(header: Sequence[Row]) -> list[str]:
    """A name for each column: `2026 Price`, where `2026` stands over `Units` and `Price`."""
    return [
        " ".join(c.text for c in dict.fromkeys(row[n] for row in header if n < len(row)) if c.text)
        for n in range(max(map(len, header), default=0))
    ]


def texts_of(row: Row) -> list[str]:
    """A cell across the whole row is a title, and no value of any column."""
    return [cell.text for cell in (row if len(set(row)) > 1 else row[:1])]


def between_bars(texts: Sequence[str]) -> str:
    return " ".join(f"| {barred(text)}".rstrip() for text in texts)


def barred(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", text) if "|" in text else text


def may_name_columns(texts: Sequence[str]) -> bool:
    """For the first row of a table that doesn't say whether it has a header."""
    return len(texts) > 1 and not any(map(_VALUE.fullmatch, texts))


def _is_marked(row: Row) -> bool:
    filled = [cell for cell in row if cell.text]
    return len(set(row)) > 1 and bool(filled) and all(cell.is_header for cell in filled)


def is_bold(row: Row) -> bool:
    return all(cell.is_bold for cell in row if cell.text)


def _looks_like_header(row: Row, below: Row) -> bool:
    """Few authors mark one as such. Two columns are often names and values, and have none."""
    if len(row) > 2 and is_bold(row) and not is_bold(below):
        return True  # even with figures for names, as the weights in a table of rates
    return (len(row) > 2 or is_bold(row)) and may_name_columns([cell.text for cell in row])


def _subdivides(above: Row, row: Row) -> bool:
    """Whether the row splits a merged name above it, and has nothing of its own elsewhere."""
    pairs = list(zip(above, row, strict=False))
    split = [cell for over, cell in pairs if over is not cell and over.columns > 1]
    beside = [cell for over, cell in pairs if over is not cell and over.columns == 1 and over.text]
    is_tier = not any(cell.text for cell in beside)
    return len(set(split)) > 1 and is_tier and may_name_columns([cell.text for cell in split])
