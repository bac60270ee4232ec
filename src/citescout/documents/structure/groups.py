"""Reads a table's body: which lines are data, and the groups that each belongs to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from citescout.documents.structure.blocks import Stored
from citescout.documents.structure.cells import Line, Type, has_year, type_of

_LONGEST_GROUP = 120
"""Characters. A longer cell that stands alone is a note."""
_DEEPEST = 4
_REPORT = 60
"""Rows. A longer table is a list of records, and one that lacks its values may be the first."""
_FEW = 4
"""More rows are seldom in alphabetical order by chance, and more words are seldom a name."""
TOTAL = re.compile(
    r"^(?:grand |sub-?|zwischen|teil|end)?"
    r"(?:tota(?:l|le|ls|ux|al)|sum|summe|gesamt\w*|insgesamt|итого|всего)\b"
    r"|\b(?:sub-?)?total\W*$|[合总総小][计計]",
    re.IGNORECASE,
)
_BALANCE = re.compile(r"(?:net|gross|overall|average)\b", re.IGNORECASE)


class Text(NamedTuple):
    """Words that stand in a table and are not data, with their row in the grid."""

    row: int
    text: str


class Record(NamedTuple):
    row: int
    cells: tuple[str, ...]
    """One that was left empty to mean "as above" is filled in."""
    groups: tuple[Text, ...] = ()
    """Outermost first."""
    is_total: bool = False
    stored: tuple[Stored, ...] = ()


def read_body(
    lines: Sequence[Line], types: dict[int, Type], opening: Sequence[Line], corner: str
) -> Iterator[Record | Text]:
    """Each record and each note.

    `opening` is a heading that stands above the header, and `corner` the first column's name.
    """
    end = _footer_start(lines)
    yield from (Text(line.number, line.text) for line in lines[end:])
    lines = [*opening, *lines[:end]]
    headings = _headings(lines, types, corner)
    groups = _Groups(lines, headings)
    stubs = _Stubs([line for line in lines if not line.is_lone or line.number in headings], types)
    for line in lines:
        if line.number in headings:
            groups.enter(line)
            stubs.clear()
        elif line.is_lone and _is_note(line, is_last=line.number > groups.last_row):
            yield Text(line.number, line.text)
        else:
            first = line.filled[0].text
            name = first if line.indent <= stubs.count or type_of(first) is Type.TEXT else ""
            is_sum = not name and line.has_figure and bool(groups.names)
            is_total = is_sum or bool(TOTAL.search(name))
            cells, carried = stubs.filled_in(line, is_total=is_total)
            labels = *groups.around(line, name, is_total=is_total), *carried
            yield Record(line.number, cells, labels, is_total, line.stored)
    yield from (Text(line.number, line.text) for line in groups.unused.values())


class _Groups:
    """Follows the groups that have a row of their own for a heading, down a table."""

    def __init__(self, lines: Sequence[Line], headings: set[int]) -> None:
        records = [line for line in lines if not line.is_lone]
        self.last_row = records[-1].number if records else -1
        self.unused = {line.number: line for line in lines if line.number in headings}
        """The headings that no row has yet been under."""
        self.names: set[str] = set()
        """Of the rows since the last heading."""
        self._open: list[Line] = []
        self._has_ended = False
        self._are_bold = sum(line.is_bold for line in records) > len(records) / 2
        self._recurring = _recurring(lines, headings)
        self._repeats = Counter(line.text for line in self.unused.values())
        self._before_heading = {a.number for a, b in pairwise(lines) if b.number in headings}

    def enter(self, heading: Line) -> None:
        if self.names:
            self._open = [group for group in self._open if self._holds(group, heading)]
        self._open = [*self._open, heading][-_DEEPEST:]
        self.names, self._has_ended = set(), False

    def around(self, line: Line, name: str, *, is_total: bool) -> list[Text]:
        is_last = line.number in self._before_heading or line.number == self.last_row
        sums_up = is_total or (line.is_bold and not self._are_bold)
        if self.names and (sums_up or line.follows_gap or (is_last and _BALANCE.match(name))):
            self._has_ended = True
        is_usual = name in self._recurring and name not in self.names
        within = self._open if is_usual or not self._has_ended else []
        if is_total and (named := [group for group in self._open if _is_total_of(group, name)]):
            within = self._open[: self._open.index(named[-1]) + 1]
            self._open, self._has_ended = within[:-1], False
        self.names.add(name)
        for group in within:
            self.unused.pop(group.number, None)
        return [Text(group.number, group.text) for group in within]

    def _holds(self, group: Line, heading: Line) -> bool:
        """Whether a group goes on past a later heading, which then begins a part of it."""
        is_parent = group.number in self._before_heading
        outer, inner = (
            (line.indent != 0, line.is_bold, is_parent and line.text.isupper())
            for line in (group, heading)
        )
        if outer != inner:
            return outer > inner
        if has_year(group.text) and not has_year(heading.text):
            return is_parent or heading.text.endswith(":")
        is_part = self._repeats[heading.text] > 1 and heading.number not in self._before_heading
        return is_parent and is_part


class _Stubs:
    """Follows the first columns, where they give a value once for the rows below."""

    def __init__(self, lines: Sequence[Line], types: dict[int, Type]) -> None:
        self.count = _hanging_columns(lines, types)
        self._above: list[Text] = []
        inner = (line.filled[0].text for line in lines if self.count and line.indent > 0)
        self._has_subtotals = sum(bool(TOTAL.search(name)) for name in inner) > 1

    def clear(self) -> None:
        self._above = []

    def filled_in(self, line: Line, *, is_total: bool) -> tuple[tuple[str, ...], list[Text]]:
        """The line's cells, and those of them that are its groups."""
        cells = [cell.text for cell in line.cells]
        kept = self._above[: max(line.indent, 0)] if self._has_subtotals or not is_total else []
        cells[: len(kept)] = (above.text for above in kept)
        own = [] if is_total else [Text(line.number, t) for t in cells[len(kept) : self.count]]
        self._above = kept[:-1] if is_total else [*kept, *own]
        return tuple(cells), [group for group in (*kept, *own) if group.text]


def _footer_start(lines: Sequence[Line]) -> int:
    """Past the last of the data, notes may fill two cells, as a mark and its meaning do."""
    end = len(lines)
    for at in reversed(range(1, len(lines))):
        line = lines[at]
        if len(line.filled) > min(2, len(line.cells) - 1) or (line.has_figure and line.indent > 0):
            break
        if any(type_of(cell.text) is not Type.TEXT for cell in line.filled[1:]):
            break
        end = at if line.follows_gap else end
    return end


def _headings(lines: Sequence[Line], types: dict[int, Type], corner: str) -> set[int]:
    """The rows that head a group. A cell alone may also be a record that lacks its values."""
    last = max((n for n, line in enumerate(lines) if not line.is_lone), default=0)
    candidates = {
        n: line
        for n, line in enumerate(lines[:last])
        if line.is_lone
        and _may_head(line, types)
        and not (n and line.filled[0] in lines[n - 1].cells)
    }
    headings: set[int] = set()
    for look in {_look(line) for line in candidates.values()}:
        alike = [n for n, line in candidates.items() if _look(line) == look]
        ends = [*alike[1:], len(lines)]
        sections = [lines[n:end] for n, end in zip(alike, ends, strict=True)]
        if _are_groups(sections, lines[: alike[0]], corner):
            headings.update(lines[n].number for n in alike)
        else:
            own = (lines[n] for n in alike)
            headings.update(n.number for n in own if n.is_marked or n.text.endswith(":"))
    return headings


def _may_head(line: Line, types: dict[int, Type]) -> bool:
    kind = type_of(line.text)
    if len(line.text) > _LONGEST_GROUP or kind in (Type.NONE, Type.FIGURE) or _is_total(line):
        return False
    if line.indent > 0 and line.filled[0].columns == 1:
        return types.get(line.indent) is Type.FIGURE and not _is_identifier(line.text)
    return kind is Type.TEXT or kind is not types.get(0) or line.is_bold


def _is_total(line: Line) -> bool:
    return bool(TOTAL.search(line.text)) and not (line.is_bold or line.text.endswith(":"))


def _look(line: Line) -> tuple[bool, bool, bool]:
    """Whether it is emphasised, outside the first column, and merged across others."""
    is_marked = line.is_marked and line.number > 0  # Markdown marks the first row, whatever it is
    return line.is_bold or is_marked, line.indent != 0, line.filled[0].columns > 1


def _are_groups(sections: Sequence[Sequence[Line]], before: Sequence[Line], corner: str) -> bool:
    """Each section begins with a cell alone, and these all look alike."""
    is_emphasised, is_displaced, is_merged = _look(sections[0][0])
    rows = [[line for line in section if not line.is_lone] for section in sections]
    first = next(line for part in rows for line in part)
    leads = all(line.is_lone for line in before)
    if is_displaced or (
        is_emphasised and not (first.filled[0].is_bold and not leads and not is_merged)
    ):
        return True
    if leads and _opens_table(sections, corner):
        return all(a or b or c for a, b, c in zip(rows, rows[1:], rows[2:], strict=False))
    names = [[line.stub for line in part if line.stub] for part in (before, *rows)]
    counts = Counter(name for part in names for name in set(part))
    if max(counts.values(), default=0) > 1 and all(len({*part}) == len(part) for part in names):
        return True  # nothing else tells those rows apart
    signs = sum(
        heading.text.endswith(":")
        or heading.follows_gap
        or (bool(part) and not any(line.stub for line in part))
        or any(_is_total_of(heading, line.stub) for line in part)
        for (heading, *_), part in zip(sections, rows, strict=True)
    )
    return 3 * signs >= len(sections)


def _opens_table(sections: Sequence[Sequence[Line]], corner: str) -> bool:
    """Whether the cell alone that comes first is a heading, and no record without its values."""
    lines = [line for section in sections for line in section]
    heading, rows = lines[0], [line for line in lines if not line.is_lone]
    if len(sections) == 1 and len(rows) >= _REPORT:
        return False
    if heading.filled[0].columns > 1:
        return True
    names = [line.stub for line in lines]
    is_listed = len(names) > _FEW and names == sorted(names)
    if len(rows[0].filled) < 3 or _is_identifier(heading.text) or is_listed:
        return False
    types = {type_of(cell.text) for cell in rows[0].filled[1:]}
    are_figures = Type.FIGURE in types and Type.TEXT not in types
    if len(sections) > 1:
        return are_figures or len(rows) >= 2 * len(sections)
    # It may be a record only if it is a name, under the name of a column. Accounts have neither.
    return are_figures and not all(0 < len(t.split()) <= _FEW for t in (corner, heading.text))


def _is_identifier(text: str) -> bool:
    """Such as `verbose` or `--force`. A heading is written as words are."""
    return " " not in text and (text[0].islower() or text[0] in "`-_")


def _is_total_of(group: Line, name: str) -> bool:
    """As `Total costs` is of `Operating costs`, and `Total costs and taxes` is not."""
    own, words = ({*re.findall(r"\w+", TOTAL.sub("", t).casefold())} for t in (name, group.text))
    return bool(own and TOTAL.search(name)) and own <= words


def _recurring(lines: Sequence[Line], headings: set[int]) -> set[str]:
    """The names of rows that several groups have, such as each one's own `Total`."""
    sections = groupby(lines, lambda line: line.number in headings) if headings else ()
    counts = Counter(
        name for is_heading, part in sections if not is_heading for name in {n.stub for n in part}
    )
    return {name for name, count in counts.items() if count > 1}


def _is_note(line: Line, *, is_last: bool) -> bool:
    if len(line.cells) == 1:
        return False
    if not any(line.filled[0] is cell for cell in line.cells) or line.filled[0].columns > 1:
        return True
    if line.indent > 0 and not is_last:
        return False
    has_mark = not (line.text[0].isalnum() or _is_identifier(line.text))
    is_remark = line.follows_gap or has_mark or ": " in line.text
    return is_last and (is_remark or len(line.text) > _LONGEST_GROUP / 2)


def _hanging_columns(lines: Sequence[Line], types: dict[int, Type]) -> int:
    """How many of the first columns give a value once for the rows below, as a pivot table does."""
    count = 0
    while lines and count < len(lines[0].cells) - 2 + (types.get(count + 1) is Type.TEXT):
        if not _hangs(lines, count, types):
            break
        count += 1
    return count


def _hangs(lines: Sequence[Line], at: int, types: dict[int, Type]) -> bool:
    """Whether an empty cell in the column means "as above". As often, it means "none"."""
    starts = [n for n, line in enumerate(lines) if line.cells[at].text]
    runs = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
    runs = [run for run in runs if not TOTAL.search(run[0].cells[at].text)]
    long = sum(any(n.indent == at + 1 and not n.is_lone for n in run) for run in runs)
    if not long or starts[0] or long < len(runs) / 3:
        return False
    heads = [run[0] for run in runs]
    if any(a.cells[at].text == b.cells[at].text and b.indent == at for a, b in pairwise(heads)):
        return False  # it would have been left empty
    if _recur([[text for line in run if (text := line.cells[at + 1].text)] for run in runs]):
        return True
    # Failing that, it must look like a pivot table: names over names, and figures beside them.
    values = [head.cells[at].text for head in heads]
    beyond = {kind for column, kind in types.items() if column > at + 1}
    are_names = all(value[0].isalnum() for value in values) and (
        beyond == {Type.FIGURE} or not any(map(_is_identifier, values))
    )
    is_summary = Type.FIGURE in beyond and types.get(at + 1) is not Type.FIGURE
    return are_names and is_summary and long > len(runs) / 2


def _recur(parts: Sequence[Sequence[str]]) -> bool:
    """Whether the parts share the names of their rows, and seldom have one twice."""
    counts = Counter(name for part in parts for name in set(part))
    shared = sum(count for count in counts.values() if count > 1)
    repeated = sum(map(len, parts)) - counts.total()
    return shared > max(counts.total() / 3, 5 * repeated)
