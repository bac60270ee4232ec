"""Every format hands in cells, and gets a grid of rows in which the columns line up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.structure.blocks import Stored


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, which stands in every place that it covers."""

    text: str = ""
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    """Whether the file says so."""
    is_bold: bool = False
    stored: Stored = None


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


def between_bars(texts: Sequence[str]) -> str:
    return " ".join(f"| {barred(text)}".rstrip() for text in texts)


def barred(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", text) if "|" in text else text
