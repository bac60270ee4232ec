"""The rows of tables that are drawn or listed in text.

These are reStructuredText's list, CSV, grid and simple tables, AsciiDoc's, and Markdown's without
outer bars. A line from the middle of one can't be told from prose, so its reader gives such a
table a section of its own, whose `place` is `TABLE`.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from citescout.documents.formats.kinds import Kind
from citescout.documents.formats.rows import RECORD, delimiter_of, fields
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import TABLE, Document, Section
from citescout.documents.structure.grid import Cell, lay_out

QUOTED_WHOLE = 600
"""Characters. A table no longer than this stays with the text around it, and is never divided."""

_FLAGS = re.MULTILINE | re.VERBOSE
_FULL_RULE = r"[ \t]*\+(?:[-=]+\+)+[ \t]*"
_SIMPLE_RULE = r"[ \t]*=+(?:[ ]+=+)+[ \t]*"
_CSV_OPTION = r"[ \t]*:(?:header|header-rows|delim):"
_SPECIFIER = r"(?:(\d+)?(?:\.(\d+))?([+*]))?[<^>.]*[adehlmsv]?"
_ASCIIDOC_CELL = re.compile(rf"(?:(?:^|(?<=\s)){_SPECIFIER})?(?<!\\)\|")

Grid = list[list[Cell]]


class Dialect(NamedTuple):
    rows: Callable[[str], list[Span]]
    """The rows in some of a table's text. Those that share a cell count as one."""
    header: Callable[[str], Span | None]
    """Where the names are, if the text is the top of the table and it has them."""
    grid: Callable[[str, str], Grid]
    """The cells of a row, given the header."""


def dialect_of(kind: Kind, text: str) -> Dialect:
    if kind is Kind.ASCIIDOC:
        rows = partial(_asciidoc_rows, width=_asciidoc_width(text))
        return Dialect(rows, _asciidoc_header, _asciidoc_grid)
    if kind is not Kind.RESTRUCTURED:
        return _BARS
    if re.match(r"\s*(?:\.\. list-table|[-*+] +[-*+](?:\s|$)|[-*+] *\n +[-*+])", text):
        return _LIST
    if re.match(r"\s*(?:\+[-=]|\|)", text):
        return _GRID
    return _CSV if _is_csv(text) else _SIMPLE


def with_tables(document: Document, kind: Kind, tables: Sequence[Span]) -> Document:
    """Gives each long table a section, in which a passage may end only between rows."""
    if not (long := [table for table in tables if table.end - table.start > QUOTED_WHOLE]):
        return document
    sections, blocks = list(document.sections), set(document.unbroken).difference(long)
    for start, end in long:
        heading = max(
            (s for s in reversed(document.sections) if s.start <= start), key=itemgetter(0)
        ).heading
        after = min(end + 1, len(document.text))
        sections += [Section(start, heading, TABLE)]
        sections += [Section(after, heading)] * all(s.start != after for s in document.sections)
        text = document.text[start:end].replace("\r", "\n")
        rows = spans_in(dialect_of(kind, text), text)
        # The first begins at the top, since what says that it is a header stands above it.
        blocks.update(Span(start + a * bool(n), start + b) for n, (a, b) in enumerate(rows))
    return replace(document, sections=sorted(sections, key=itemgetter(0)), unbroken=sorted(blocks))


def spans_in(dialect: Dialect, text: str) -> list[Span]:
    if (header := dialect.header(text)) is None:
        return dialect.rows(text)
    rest = text[header.end :]
    return [header, *(Span(header.end + a, header.end + b) for a, b in dialect.rows(rest))]


def _spans(pattern: str) -> Callable[[str], list[Span]]:
    return lambda text: [Span(*found.span()) for found in re.finditer(pattern, text, _FLAGS)]


def _top(pattern: str) -> Callable[[str], Span | None]:
    return lambda text: Span(*m.span("names")) if (m := re.match(pattern, text, _FLAGS)) else None


def _row(texts: Sequence[str]) -> list[Cell]:
    return [Cell(" ".join(text.split())) for text in texts]


_list_rows = _spans(r"^([ \t]*)[-*+](?=\s)[^\n]*(?:\n\s*?^\1[ \t]+\S[^\n]*)*")


def _list_header(text: str) -> Span | None:
    count = re.search(r"^[ \t]*:header-rows: *([1-9])", text, re.MULTILINE)
    rows = _list_rows(text)[: int(count[1])] if count else []
    return Span(rows[0].start, rows[-1].end) if rows else None


def _list_grid(text: str, header: str) -> Grid:
    grid = []
    for start, end in _list_rows(text):
        inner = re.sub(r"[-*+]", " ", text[start:end], count=1)
        grid.append(_row([inner[a:b].lstrip()[1:] for a, b in _list_rows(inner)]))
    return grid


def _is_csv(text: str) -> bool:
    """A simple table pads its columns, and a CSV table doesn't."""
    if re.match(rf'\s*(?:\.\. csv-table|{_CSV_OPTION}|")', text):
        return True
    return all("," in line and "  " not in line.strip() for line in text.strip().split("\n")[:5])


def _csv_rows(text: str) -> list[Span]:
    found = RECORD.finditer(text)
    return [Span(*row.span()) for row in found if not re.match(r"\s*(?:\.\. |:[\w-]+:)", row[0])]


def _csv_header(text: str) -> Span | None:
    """With the options, since one of them may say what parts the cells."""
    options = _spans(rf"^{_CSV_OPTION}[^\n]*")(text)
    if _csv_option(text, "header"):
        return Span(options[0].start, options[-1].end)
    if _csv_option(text, "header-rows").strip("0") and (rows := _csv_rows(text)):
        return Span(options[0].start, rows[0].end)
    return None


def _csv_grid(text: str, header: str) -> Grid:
    if names := _csv_option(text, "header"):  # older Docutils wants commas here, whatever `delim`
        return [_row(fields(names, delimiter_of(names)))]
    delimiter = _csv_option(header, "delim").replace("space", " ")
    delimiter = delimiter if len(delimiter) == 1 else ","
    return [_row(fields(text[a:b].strip(), delimiter)) for a, b in _csv_rows(text)]


def _csv_option(text: str, name: str) -> str:
    found = re.search(rf"^[ \t]*:{name}:([^\n]*)", text, re.MULTILINE)
    return found[1].strip() if found else ""


def _in_columns(line: str) -> str:
    """With a filler after each wide character, so that an offset is a column."""
    if line.isascii():
        return line.expandtabs()
    line = unicodedata.normalize("NFC", line.expandtabs())
    return "".join(c + "\0" * (unicodedata.east_asian_width(c) in "WF") for c in line)


def _drawn_grid(text: str, header: str) -> Grid:
    lines = [_in_columns(line) for line in text.split("\n")]
    rules = [line for line in (header or text).split("\n") if re.search(r"\+[-=]+\+", line)]
    edges = sorted(
        {
            found.start()
            for rule in rules
            for found in re.finditer(r"\+(?=[-=])|(?<=[-=])\+", _in_columns(rule))
        }
    )
    columns = list(pairwise(edges))
    grid: Grid = []
    above: dict[int, Cell] = {}  # the cells that no rule has closed, by column
    is_new_row = True
    for line in lines:
        ruled = [
            n for n, (a, b) in enumerate(columns) if re.fullmatch(r"\+[-=]+\+", line[a : b + 1])
        ]
        if is_new_row and not ruled:
            for n, (left, _) in enumerate(columns):
                if n not in above:
                    above[n] = above[n - 1] if n and line[left : left + 1] not in "|+" else Cell()
            grid.append([above[n] for n in range(len(columns))])
        is_new_row = bool(ruled)
        above = {n: cell for n, cell in above.items() if n not in ruled}
        for cell in set(above.values()):
            own = [columns[n] for n in sorted(above) if above[n] is cell]
            words = line[own[0][0] + 1 : own[-1][1]].replace("\0", "")
            cell.text, cell.columns = " ".join(f"{cell.text} {words}".split()), len(own)
    return grid


def _simple_rows(text: str) -> list[Span]:
    """A line whose first column is blank goes on with the row above."""
    margin = min(map(len, re.findall(r"^[ \t]*(?=\S)", text, re.MULTILINE)), default=0)
    rule = r"[-=]+(?:[ ]+[-=]+)*[ \t]*$"
    row = rf"^(?![ \t]*{rule})[ \t]*\S[^\n]*(?:\n+[ \t]{{{margin + 3},}}\S[^\n]*)*"
    return _spans(row)(text)


def _simple_header(text: str) -> Span | None:
    """Between two rules, unless that is the whole table, which is always longer than a header."""
    found = re.match(rf"{_SIMPLE_RULE}(?:\n[^\n]+){{1,5}}?\n{_SIMPLE_RULE}$", text, _FLAGS)
    is_all = found and found.end() > QUOTED_WHOLE and not text[found.end() :].strip()
    return Span(*found.span()) if found and not is_all else None


def _simple_grid(text: str, header: str) -> Grid:
    rule = re.match(_SIMPLE_RULE, header)
    if rule is None:
        return [_row(re.split(r"\s{2,}", text.strip()))]
    starts = [found.start() for found in re.finditer("=+", rule[0].expandtabs())]
    bounds = list(pairwise([*starts, 10_000]))
    lines = [_in_columns(line) for line in text.split("\n") if line.strip()]
    grid = []
    for line, below in pairwise([*lines, ""]):
        if not line.strip("-= "):
            continue
        # Dashes under a line join the columns that they run across.
        is_joined = bool(below) and not below.strip("- ")
        row: list[Cell] = []
        for left, right in bounds:
            if row and is_joined and below[left - 1 : left + 1] == "--":
                row[-1].text += line[left:right]
                row.append(row[-1])
            else:
                row.append(Cell(line[left:right]))
        for cell in row:
            cell.text = " ".join(cell.text.replace("\0", "").split())
        grid.append(row)
    if text == header:
        return grid
    return [_row([" ".join(cell.text for cell in column) for column in zip(*grid, strict=True)])]


def _asciidoc_width(text: str) -> int:
    """How many cells make a row. 0 if the text isn't the table's top, or rows share a cell."""
    top = re.match(r"(\[[^\n]*\]\n)?\|={3,}\n+([^\n]*)", text)
    if top is None or re.search(r"\.\d+\+\S*\|", text):
        return 0
    if (listed := re.search(r'\bcols=(?:"([^"]*)"|([^,\]"]+))', top[1] or "")) is None:
        return width if (width := _width_of(top[2])) > 1 else 0
    columns = re.sub(r"^\d+$", r"\g<0>*", listed[1] or listed[2] or "")  # 3 is short for 3*
    repeats = (re.match(r"\s*(\d{1,3})\*", column) for column in re.split("[,;]", columns))
    return sum(int(times[1]) if times else 1 for times in repeats)


def _width_of(cells: str) -> int:
    return sum(cell.columns for cell in _asciidoc_cells(cells))


def _asciidoc_rows(text: str, width: int) -> list[Span]:
    """A line each; or, where each cell has a line, up to a blank one or the row's `width`."""
    cell = rf"{_SPECIFIER}\|(?!===)[^\n]*"
    lines = _spans(rf"^{cell}(?:\n(?!{_SPECIFIER}\|)[^\n]+)*")(text)
    spans: list[Span] = []
    owed = filled = 0
    for start, end in lines:
        filled += _width_of(text[spans[-1].end : start]) if spans else 0  # after a blank line
        is_full = bool(width) and filled % width == 0
        filled += _width_of(text[start:end])
        is_next_cell = bool(spans) and spans[-1].end + 1 == start and not is_full
        is_next_cell &= len(_ASCIIDOC_CELL.findall(text[start:end])) == 1
        owed -= not is_next_cell
        if spans and (is_next_cell or owed > 0):
            spans[-1] = Span(spans[-1].start, end)
        else:
            spans.append(Span(start, end))
        owed = max(owed, 0, *(int(n[:9]) for n in re.findall(r"\.(\d+)\+\S*\|", text[start:end])))
    return spans


def _asciidoc_header(text: str) -> Span | None:
    """The first row is one if the table says so, or if it takes one line and a blank follows."""
    found = re.match(r"(\[[^\n]*\]\n)?\|={3,}\n(?:[^\n]+(?:\n\n|\n?\Z)|())", text)
    if found is None or "noheader" in (found[1] or ""):
        return None
    has_one = "header" in (found[1] or "") or found[2] is None
    return next(iter(_asciidoc_rows(text, _asciidoc_width(text))), None) if has_one else None


def _asciidoc_cells(text: str) -> list[Cell]:
    _, *parts = _ASCIIDOC_CELL.split(text)
    cells = []
    for n in range(0, len(parts), 4):
        across, down, sign, words = parts[n : n + 4]
        width, words = min(int((across or "1")[:9]), 64) or 1, " ".join(words.split())
        if sign == "*":
            cells += [Cell(words) for _ in range(width)]
        else:
            cells.append(Cell(words, int((down or "1")[:9]) or 1, width))
    return cells


def _asciidoc_grid(text: str, header: str) -> Grid:
    """Cells fill the columns in turn, whatever lines they are on."""
    width = _width_of(header or text)
    rows: Grid = [[]]
    taken: dict[int, int] = {}  # columns, by row
    for cell in _asciidoc_cells(text):
        if taken.get(len(rows), 0) >= width:
            rows.append([])
        rows[-1].append(cell)
        for row in range(len(rows), len(rows) + min(cell.rows, 1000)):
            taken[row] = taken.get(row, 0) + cell.columns
    return lay_out([*rows, [Cell() for _ in range(width)]])[:-1]


_LIST = Dialect(_list_rows, _list_header, _list_grid)
_CSV = Dialect(_csv_rows, _csv_header, _csv_grid)
_GRID = Dialect(
    _spans(rf"^[ \t]*\|[^\n]*(?:\n(?!{_FULL_RULE}$)[ \t]*[|+][^\n]*)*(?:\n{_FULL_RULE}$)?"),
    _top(rf"(?P<names>{_FULL_RULE}(?:\n[^\n]*){{1,12}}?\n[ \t]*\+(?:=+\+)+)"),
    _drawn_grid,
)
_SIMPLE = Dialect(
    _simple_rows,
    _simple_header,
    _simple_grid,
)
_BARS = Dialect(
    _spans(r"^(?![-:| \t]*$)[^\n]+"),
    _top(r"(?P<names>[^\n]+)\n[ \t]*:?-+:?[ \t]*\|[-:| \t]*$"),
    lambda text, _: [_row(re.split(r"(?<!\\)\|", text.strip().removesuffix("|")))],
)
