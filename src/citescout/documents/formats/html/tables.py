"""Sets out an HTML table as rows between bars, with each cell on the line that it has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from citescout.documents.formats.html.elements import Attributes, count
from citescout.documents.structure.grid import (
    Cell,
    Row,
    barred,
    header_of,
    lay_out,
    names_of,
    with_groups,
)

_LONGEST_CELL = 3000
"""Characters. Past this, a table is there to lay out the page."""
_BLOCK_MARKS = re.compile(r"(?:^|(?<=[\r\n]))(?:#{1,6} |```|(?:\|---)+)")
_LINE_ENDS = re.compile(r"[ \r]*(\n[\n\r ]*|\r[ \r]*)")


def cell_of(tag: str, attributes: Attributes, *, in_head: bool) -> Cell:
    rows = count(attributes, "rowspan") or 10_000  # 0 means all that follow
    columns = min(count(attributes, "colspan"), 1000) or 1
    return Cell("", rows, columns, is_header=tag == "th" or in_head, is_bold=True)


@dataclass
class Table:
    """Its cells are written like any other text, and set out anew once it has ended."""

    first_part: int
    start: int
    headings: int
    blocks: int
    """These four say how much the page had written when it began."""
    rows: list[list[Cell]] = field(default_factory=list)
    first_parts: dict[Cell, int] = field(default_factory=dict)
    holds_sections: bool = False
    """Whether it has headings or other tables in it."""
    _group: int = 0

    def add(self, cell: Cell, first_part: int) -> None:
        self.rows = self.rows or [[]]
        self.rows[-1].append(cell)
        self.first_parts[cell] = first_part

    def end_group(self) -> None:
        """No cell reaches out of its `thead` or `tbody`."""
        for number in range(self._group, len(self.rows)):
            for cell in self.rows[number]:
                cell.rows = min(cell.rows, len(self.rows) - number)
        self._group = len(self.rows)

    def set_out(self, parts: Sequence[str], line_break: str) -> str | None:
        """What takes the place of its parts; `None` if it is no table of data."""
        bounds = list(pairwise([self.first_part, *self.first_parts.values(), len(parts)]))
        caption, *texts = ("".join(parts[start:end]) for start, end in bounds)
        written = dict(zip(self.first_parts, texts, strict=True))
        if self._is_layout(written):
            return None
        whole = caption + "".join(texts)
        text = caption or whole[: len(whole) - len(whole.lstrip("\r\n"))]
        for cell, words in written.items():
            if not caption and words:  # the first one's line ends are in `text` already
                words, caption = words.lstrip("\r\n"), " "
            words = barred(_BLOCK_MARKS.sub("", words))
            cell.text = " ".join(words.split())
            written[cell] = words if line_break == "\r" else cell.text
        grid = [row for row in lay_out(self.rows) if any(cell.text for cell in row)]
        lines = _lines(grid, written, line_break)
        for number, line in enumerate(lines):
            is_first = not number and not text.strip()
            text += line if is_first or line.startswith("\n") else line_break + line
        return text + "\n" * sum(words.count("\n") for words in written.values())

    def _is_layout(self, written: dict[Cell, str]) -> bool:
        if max(map(len, self.rows), default=0) < 2 or not any(map(str.strip, written.values())):
            return True
        if any(cell.is_header for cell in written):
            return False
        has_code = len(self.rows) == 1 and any("```" in text for text in written.values())
        return self.holds_sections or has_code or max(map(len, written.values())) > _LONGEST_CELL


def _lines(grid: Sequence[Row], written: dict[Cell, str], line_break: str) -> list[str]:
    """Takes out of `written` each cell whose line ends it has used."""
    header, lines, owed = header_of(grid), [], ""
    grid = with_groups(grid, header)
    for number, row in enumerate(grid):
        if len(header) > 1 and number in header:  # tiers of names become one row
            ends = "\n" * sum(written.pop(cell, "").count("\n") for cell in row)
            if number > header.start:
                owed += ends
                continue
            names = names_of(grid[header.start : header.stop])
            line = ends + " ".join(f"| {name}".rstrip() for name in names)
        else:
            line, owed = owed + _line(row if len(set(row)) > 1 else row[:1], written), ""
        if header and number == header.start:
            line += line_break + "|---" * max(len(grid[n]) for n in header)
        lines.append(line)
    return lines


def _line(row: Row, written: dict[Cell, str]) -> str:
    """A line that the row goes on to begins with a space."""
    above, line, has_begun = "", "", False
    for cell in row:
        words = written.pop(cell, None)
        if words is None:  # merged with one before it
            line += f" | {cell.text}".rstrip()
            continue
        ends = "\n" * words[: len(words) - len(words.lstrip())].count("\n")
        words = _LINE_ENDS.sub(lambda found: "\n" * found[0].count("\n") + " ", words.lstrip())
        if words and not has_begun:
            above, ends, has_begun = ends, "", True
        line += f"{ends} | {words}".rstrip(" ")
    return above + line.removeprefix(" ")
