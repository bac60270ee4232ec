"""Tables whose cells stand between bars, as people type them in Markdown and in plain text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell

_RULE = re.compile(r"(?=.*\|)\|?(?:[ \t]*:?-+:?[ \t]*(?:\||$))+")
_BAR = re.compile(r"(?<!\\)\|")
_CODE_SPAN = re.compile(r"`[^`]+`")


def table_at(line: Callable[[int], str]) -> list[str]:
    """The lines of the table that begins at line 0, if one does. Lines come without their indent.

    CommonMark's parsers want a rule of the right width, and drop the cells past it.
    """
    if "|" not in (first := line(0)):
        return []
    has_rule = bool(_RULE.fullmatch(line(1)))
    lines = [first] if has_rule or (first.startswith("|") and "|" in first[1:]) else []
    while lines and "|" in (row := line(len(lines))) and (has_rule or row.startswith("|")):
        lines.append(row)
    return lines


def grid_of(
    lines: Sequence[str], spans: Sequence[Span], read: Callable[[str], str]
) -> tuple[list[list[Cell]], list[Span]]:
    """The cells of each row, and where it stands. `read` takes the markup out of a cell."""
    grid, own = list[list[Cell]](), list[Span]()
    for number, (line, span) in enumerate(zip(lines, spans, strict=True)):
        if _RULE.fullmatch(line):
            if number == 1 and grid:
                grid[0] = [replace(cell, is_header=True) for cell in grid[0]]
        elif cells := _cells(line, len(grid[0]) if grid else len(line)):
            grid.append([_cell(source.strip(), read) for source in cells])
            own.append(span)
    return grid, own


def _cells(row: str, columns: int) -> list[str]:
    """A row with too many has a bar in its code that nobody escaped."""
    cells = _BAR.split(row.removeprefix("|"))
    if len(cells := cells if cells[-1] else cells[:-1]) <= columns:
        return cells
    escaped = _CODE_SPAN.sub(lambda code: _BAR.sub(r"\\|", code[0]), row)
    return _cells(escaped, columns) if escaped != row else cells


def _cell(source: str, read: Callable[[str], str]) -> Cell:
    text = " ".join(read(source.replace("\\|", "|")).split())
    return Cell(text, is_bold=source.startswith(("**", "__", "<b>")) and source[-1] in "*_>")
