"""Reads a table's body: which lines are data, and the groups that each belongs to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from citescout.documents.structure.cells import Line, Type, has_year, type_of

_LONGEST_GROUP = 120
"""Characters. A longer cell that stands alone is a note."""
_DEEPEST = 4
_REPORT = 60
"""Rows. A longer table is a list of records, and one that lacks its values may be the first."""
_TOTAL = re.compile(
    r"^(?:grand |sub-?)?(?:tota(?:l|le|ls|ux|al)|sum|summe|gesamt\w*|insgesamt|итого|всего)\b"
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


def read_body(
    lines: Sequence[Line], types: dict[int, Type], opening: Sequence[Line] = ()
) -> Iterator[Record | Text]:
    """Each record and each note. `opening` is a heading that stands above the header."""
    end = _footer_start(lines)
    yield from (Text(line.number, line.text) for line in lines[end:])
    lines = [*opening, *lines[:end]]
    headings = _headings(lines, types)
    records = [line for line in lines if not line.is_lone]
    hanging = _hanging_columns([n for n in lines if not n.is_lone or n.number in headings], types)
    recurring = _recurring(lines, headings)
    last = records[-1].number if records else -1
    are_bold = sum(line.is_bold for line in records) > len(records) / 2
    groups: list[Line] = []
    carried: list[Text] = []
    seen: set[str] = set()  # the names of the rows since the last heading
    unused = {line.number: line for line in lines if line.number in headings}
    repeats = Counter(line.text for line in unused.values())
    parents = {a.number for a, b in pairwise(lines) if {a.number, b.number} <= headings}
    closing = {last, *(a.number for a, b in pairwise(lines) if b.number in headings)}
    is_open = True
    for line in lines:
        if line.number in headings:
            if seen:
                is_repeated = repeats[line.text] > 1 and line.number not in parents
                groups = [g for g in groups if _holds(g, line, g.number in parents, is_repeated)]
            groups, carried, seen, is_open = [*groups, line][-_DEEPEST:], [], set(), True
            continue
        if line.is_lone and _is_note(line, is_last=line.number > last):
            yield Text(line.number, line.text)
            continue
        name = line.filled[0].text if line.stub or hanging or line.indent < 0 else ""
        is_total = bool(_TOTAL.search(name)) or (bool(seen) and not name and line.has_figure)
        is_balance = line.number in closing and _BALANCE.match(name)
        ends = is_total or is_balance or (line.is_bold and not are_bold)
        is_open &= not (seen and (ends or line.follows_gap))
        within = groups if is_open or (name in recurring and name not in seen) else []
        if is_total and (named := [g for g in groups if _is_named(g, name)]):
            within = groups[: groups.index(named[-1]) + 1]
            groups, is_open = within[:-1], True
        seen.add(name)
        cells = [cell.text for cell in line.cells]
        if hanging:
            kept = carried[: max(line.indent, 0)]
            own = (Text(line.number, text) for text in cells[len(kept) : hanging])
            carried = kept if is_total else [*kept, *own]
            cells[: len(kept)] = (above.text for above in kept)
        labels = [Text(group.number, unused.pop(group.number, group).text) for group in within]
        labels += (above for above in carried if above.text)
        yield Record(line.number, tuple(cells), tuple(labels), is_total)
    yield from (Text(line.number, line.text) for line in unused.values())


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


def _headings(lines: Sequence[Line], types: dict[int, Type]) -> set[int]:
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
        leads = all(line.is_lone for line in lines[: alike[0]])
        if _are_groups(sections, lines[: alike[0]], leads=leads):
            headings.update(lines[n].number for n in alike)
        else:
            headings.update(lines[n].number for n in alike if lines[n].text.endswith(":"))
    return headings


def _may_head(line: Line, types: dict[int, Type]) -> bool:
    kind = type_of(line.text)
    if len(line.text) > _LONGEST_GROUP or kind in (Type.NONE, Type.FIGURE) or _is_total(line):
        return False
    if line.indent > 0 and line.filled[0].columns == 1:
        return types.get(line.indent) is Type.FIGURE
    return kind is Type.TEXT or kind is not types.get(0) or line.is_bold


def _is_total(line: Line) -> bool:
    return bool(_TOTAL.search(line.text)) and not (line.is_bold or line.text.endswith(":"))


def _look(line: Line) -> tuple[bool, bool, bool]:
    """Whether it is emphasised, outside the first column, and merged across others."""
    return line.is_bold or line.is_marked, line.indent != 0, line.filled[0].columns > 1


def _are_groups(sections: Sequence[Sequence[Line]], before: Sequence[Line], *, leads: bool) -> bool:
    """Each section begins with a cell alone, and these all look alike."""
    is_emphasised, is_displaced, is_merged = _look(sections[0][0])
    rows = [[line for line in section if not line.is_lone] for section in sections]
    first = next(line for part in rows for line in part)
    if is_displaced or (
        is_emphasised and not (first.filled[0].is_bold and not leads and not is_merged)
    ):
        return True
    is_report = len(rows[0]) < _REPORT and (is_merged or first.has_figure)
    if leads and (is_merged or len(first.filled) > 2) and (len(sections) > 1 or is_report):
        return all(a or b or c for a, b, c in zip(rows, rows[1:], rows[2:], strict=False))
    names = [[line.stub for line in part if line.stub] for part in (before, *rows)]
    counts = Counter(name for part in names for name in set(part))
    if max(counts.values(), default=0) > 1 and all(len({*part}) == len(part) for part in names):
        return True  # nothing else tells those rows apart
    signs = sum(
        heading.text.endswith(":")
        or heading.follows_gap
        or (bool(part) and not any(line.stub for line in part))
        or any(_is_named(heading, line.stub) and _TOTAL.search(line.stub) for line in part)
        for (heading, *_), part in zip(sections, rows, strict=True)
    )
    return 3 * signs >= len(sections)


def _holds(outer: Line, heading: Line, is_parent: bool, is_repeated: bool) -> bool:
    """Whether a group goes on past a later heading, which then begins a part of it."""
    ranks = [
        (line.indent != 0, line.is_bold, is_parent and line.text.isupper())
        for line in (outer, heading)
    ]
    is_period = has_year(outer.text) and not has_year(heading.text)
    if ranks[0] != ranks[1]:
        return ranks[0] > ranks[1]
    return (is_parent and (is_period or is_repeated)) or (is_period and heading.text.endswith(":"))


def _is_named(group: Line, name: str) -> bool:
    return group.text.rstrip(": ").casefold() in name.casefold()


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
    is_remark = is_last and (line.follows_gap or not line.text[0].isalnum() or ": " in line.text)
    return is_remark or (is_last and len(line.text) > _LONGEST_GROUP / 2)


def _hanging_columns(lines: Sequence[Line], types: dict[int, Type]) -> int:
    """How many of the first columns give a value once for the rows below, as a pivot table does."""
    count = 0
    while lines and count < len(lines[0].cells) - 2 + (types.get(count + 1) is Type.TEXT):
        under = [line for line in lines if line.indent == count + 1 and not line.is_lone]
        if not under or not any(line.cells[count].text for line in lines[:1]):
            break
        names = Counter(line.cells[count + 1].text for line in lines)
        recur = sum(names[line.cells[count + 1].text] > 1 for line in under) > len(under) / 2
        given = [line for line in lines if line.cells[count].text]
        are_names = types.get(count + 1) is not Type.FIGURE
        # Where a value is given again in the next row, an empty cell doesn't mean the same again.
        is_repeated = any(
            a.cells[count].text == b.cells[count].text and b.indent == count
            for a, b in pairwise(given)
        )
        named = sum(bool(line.cells[count + 1].text or line.is_lone) for line in given)
        if (
            is_repeated
            or named < len(given) / 2
            or len(under) < len(given) / 3
            or not (are_names or recur)
        ):
            break
        count += 1
    return count
