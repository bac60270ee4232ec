"""The rows of an AsciiDoc table, whose cells are counted into columns whatever their lines."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from citescout.documents.formats.markup.lines import Lines
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell

_SPECIFIER = re.compile(
    r"(?:^|(?<=\s))(?:(?P<copies>\d{1,2})\*|(?=[\d.])(?P<columns>\d{1,3})?(?:\.(?P<rows>\d{1,3}))?\+)?"
    r"[<^>]?(?:\.[<^>])?(?P<style>[adehlmsv])?$"
)
_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}
_WIDEST = 1000


class _Source(NamedTuple):
    """A cell as it is written."""

    lines: list[str]
    line: int
    start: int
    specifier: dict[str, str]


def rows_of(
    lines: Lines, separator: str, attributes: dict[str, str], words: Callable[[str, str], str]
) -> Iterator[tuple[list[Cell], Span]]:
    """Each with the cells that begin in it. `words` reads a cell's source in a style."""
    separator = _SEPARATORS.get(attributes.get("format", ""), separator)
    is_delimited = separator in _SEPARATORS.values()
    separator = attributes.get("separator") or separator
    sources = list((_delimited if is_delimited else _prefixed)(lines, separator))
    if not sources:
        return
    styles = _column_styles(attributes.get("cols", ""))
    top = [source for source in sources if source.line == sources[0].line]
    width = len(styles) or sum(int(s.specifier.get("columns", 1)) for s in top) or 1
    options = attributes.get("options", "")
    stands_apart = len(lines) > 2 and lines[0].text and not lines[1].text
    is_header = "noheader" not in options and ("header" in options or bool(stands_apart))
    cells: list[Cell] = []
    reaching: list[tuple[int, int]] = []  # the rows left and the columns of cells from above
    filled = start = 0
    for source, following in zip(sources, [*sources[1:], None], strict=True):
        rows, columns = (int(source.specifier.get(name, 1)) or 1 for name in ("rows", "columns"))
        style = source.specifier.get("style") or "".join(styles[filled : filled + 1])
        text = "\n".join(source.lines).strip()
        is_bold = style in ("h", "s") or (text[:1] == text[-1:] == "*")
        start = start if cells else source.start
        cells.append(Cell(words(text, style), rows, columns, is_header, is_bold))
        reaching.append((rows, columns))
        filled += columns
        if filled >= width or following is None:
            last = source.line + "\n".join(source.lines).rstrip().count("\n")
            is_shared = following is not None and following.line == last
            end = following.start if following and is_shared else lines[last].end
            yield cells, Span(start, max(start, end))
            reaching = [(rows - 1, columns) for rows, columns in reaching if rows > 1]
            cells, filled, is_header = [], sum(columns for _, columns in reaching), False


def _prefixed(lines: Lines, separator: str) -> Iterator[_Source]:
    """A bar begins each cell, after any specifier such as `2+` or `a`."""
    bar = re.compile(rf"(?<!\\){re.escape(separator)}")
    cells: list[_Source] = []
    for number, line in enumerate(lines):
        *parts, last = bar.split("" if line.text.startswith("//") else line.text)
        offset = line.end - len(line.text)
        for n, part in enumerate(parts):
            found = _SPECIFIER.search(part, max(0, len(part) - 16))
            found = found if found and (found.start() or not n) else None
            own = part[: found.start()] if found else part
            if cells:
                cells[-1].lines.append(own.replace(f"\\{separator}", separator))
            given = {name: v for name, v in (found.groupdict() if found else {}).items() if v}
            cells.append(_Source([], number, offset + len(own), given))
            offset += len(part) + len(separator)
        if cells:
            indent = " " * line.indent * (not parts)
            cells[-1].lines.append(indent + last.replace(f"\\{separator}", separator))
    for cell in cells:
        yield from [cell] * int(cell.specifier.get("copies", 1))


def _delimited(lines: Lines, separator: str) -> Iterator[_Source]:
    between = re.escape(separator)
    value = re.compile(rf'(?:^|{between}) *(?:"((?:[^"]|"")*+)"|((?:(?!{between}).)*+))')
    for number, line in enumerate(lines):
        text = f" {line.text}" if line.text.startswith(separator) else line.text
        for quoted, bare in value.findall(text) if text else ():
            yield _Source([quoted.replace('""', '"') or bare], number, line.start, {})


def _column_styles(columns: str) -> list[str]:
    """A letter or nothing for each column, from `3`, `3*` or `1,2a,>1m`."""
    if re.fullmatch(r"\d{1,3}", columns):
        return [""] * int(columns)
    styles = []
    for column in re.split("[,;]", columns)[:_WIDEST] if columns else ():
        count = re.match(r"\s*(\d{1,2})\*", column)
        styles += [column.strip()[-1:].strip("0123456789*<^>%~")] * (int(count[1]) if count else 1)
    return styles
