"""Finds the lines that name a table's columns, and works out each column's whole name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile

from citescout.documents.structure.cells import (
    PERIODS,
    Line,
    Type,
    contrast,
    is_measure,
    is_unit,
    type_of,
    types_above,
    types_below,
)
from citescout.documents.structure.grid import Cell

MOST_TIERS = 6
_PREAMBLE = 20
"""Lines. After fewer than these, a wider one is the header of the table that they introduce."""
_NO_NAME = re.compile(r"\S*\w(?:@|://)\S+|.{59,}[^?]")
"""An address or a statement. A question may well name a column."""


def is_proven(lines: Sequence[Line], at: int) -> bool:
    """Whether something shows the line to be a header, other than that it comes first."""
    line = lines[at]
    if line.is_marked or (_stands_out(lines, at) and (len(line.cells) > 2 or not line.has_figure)):
        return True
    if _is_form(line):
        return False
    figures = sum(type_of(cell.text) is Type.FIGURE for cell in line.filled)
    differs = len(contrast(line, types_below(lines, at))) > figures
    if not line.stub:  # an empty corner, over the names of the rows
        return differs or all(below.stub for below in lines[at + 1 : at + 4])
    return differs and len(line.filled) > 2  # two cells are as often a name and its value


def is_plausible(lines: Sequence[Line], at: int) -> bool:
    """Whether the line reads as names, and unlike the data under it."""
    line = lines[at]
    differing = contrast(line, types := types_below(lines, at))
    return not _is_form(line) and all(
        n in differing
        or (type_of(cell.text) is Type.YEAR and types.get(n) is not Type.YEAR)
        or (type_of(cell.text) in (Type.NONE, Type.TEXT) and not _NO_NAME.fullmatch(cell.text))
        for n, cell in enumerate(line.cells)
    )


def header_end(lines: Sequence[Line], first: int) -> int:
    """Where the header that begins with the line `first` ends."""
    end = first + 1
    for at in range(end, min(first + MOST_TIERS, len(lines) - 1)):
        line = lines[at]
        if line.is_lone and at == end and is_unit(line.text):
            end += 1
        elif not (line.is_lone and line.indent > 0):  # which is a tier only if another follows
            if line.is_lone or not _is_tier(lines, first, at):
                break
            end = at + 1
    return end


def begins_table(lines: Sequence[Line], header: range, at: int) -> bool:
    """Whether the line is a new header. One sign is not enough, as a row of data may show any."""
    line, before = lines[at], lines[at - 1]
    if line.is_lone or at + 1 == len(lines):
        return False
    if line.has_figure:
        return line.is_marked and (line.follows_gap or before.is_lone)
    if line.is_marked and not (before.is_marked and at > header.stop and not before.is_lone):
        return True
    names = {cell.text for n in header for cell in lines[n].filled}
    own = [cell.text for cell in line.filled]
    repeats = sum(text in names for text in own)
    if repeats == len(own) and any(lines[n].text == line.text for n in header):
        return True
    earlier = lines[max(header.start, at - _PREAMBLE) : at]
    growth = len(own) - max(len(other.filled) + (other.indent == 1) for other in earlier)
    is_wider = growth > 1 or (growth > 0 and (not header or (at == header.stop and len(own) == 3)))
    if is_wider and len(earlier) < _PREAMBLE and len(lines[at + 1].filled) > len(own) - growth:
        is_declared = bool(header) and lines[header.start].is_marked
        return not is_declared and is_plausible(lines, at) and len(set(own)) == len(own)
    is_apart, is_bold = line.follows_gap, _stands_out(lines, at)
    if not (is_apart or is_bold or before.is_lone or repeats or growth > 0 or not line.stub):
        return False
    differing = contrast(line, types_below(lines, at))
    differing |= contrast(line, types_above(lines, header.stop, at))
    if not differing and all(type_of(cell.text) is not Type.TEXT for cell in line.filled[1:]):
        return False
    words = {line.cells[n].text for n in differing}
    is_echo = len(words) == 1 < len(differing)  # such as `on request` in every column
    signs = [
        is_apart or (before.is_lone and (len(words) > 1 or is_bold)),
        is_bold,
        bool(words) and not (is_echo and line.stub),
        repeats > 1,
        growth > 0 and (is_apart or at == header.stop),
        len(words) > 1 and (not line.stub or is_unit(line.stub)),
    ]
    return sum(signs) > 1 and not _is_form(line)


def column_names(tiers: Sequence[Sequence[Cell]], types: dict[int, Type]) -> tuple[str, ...]:
    """`2026 Price`, where `2026` stands over `Units` and `Price`, merged or not."""
    spread = [tiers[-1]]
    for number in reversed(range(len(tiers) - 1)):
        below = [
            next((c.text for c in column if c.text), "") for column in zip(*spread, strict=True)
        ]
        upper = (
            [at for at, cell in enumerate(tier) if at and cell.text] for tier in tiers[:number]
        )
        bounds = {at for starts in upper if len(starts) > 1 for at in starts}
        spread.insert(0, _spread(tiers[number], below, types, bounds))
    return tuple(
        " ".join(dict.fromkeys(cell.text for cell in column if cell.text.strip("-–—")))
        for column in zip(*spread, strict=True)
    )


def _spread(
    tier: Sequence[Cell], below: Sequence[str], types: dict[int, Type], bounds: set[int]
) -> Sequence[Cell]:
    """The tier with each name in the empty cells that it holds for, where that is clear."""
    starts = [at for at, cell in enumerate(tier) if at and cell.text and below[at]]
    if not starts or any(cell.columns > 1 for cell in tier):
        return tier  # whoever merges cells has said how far each name reaches
    names, rounds = [tier[at] for at in starts], _rounds(below)
    is_cycle = 1 < len(rounds) == len(starts) == len({name.text for name in names}) and all(
        at in columns for at, columns in zip(starts, rounds, strict=True)
    )
    if is_cycle:  # then a name may stand anywhere over its round
        starts = [columns[0] for columns in rounds]

    counts, stops = Counter(below), bounds.union(starts)

    def reach(start: int, columns: range) -> list[int]:
        def goes_on(at: int) -> bool:
            is_free = below[at] and at not in stops
            is_alike = (type_of(below[at]) in PERIODS) == (type_of(below[start]) in PERIODS)
            is_of_text = types.get(at) is Type.TEXT and types.get(start) is not Type.TEXT
            recurs = counts[below[at]] > 1
            is_own = not tier[at].text and is_alike and (recurs or not is_of_text)
            return bool(is_free and (is_own or (is_cycle and recurs)))

        return [start, *takewhile(goes_on, columns)]

    runs = [reach(start, range(start + 1, len(tier))) for start in starts]
    left = starts[0] - 1
    if is_cycle:
        runs[-1] = [at for at in runs[-1] if at in rounds[-1]]  # a total after it is in no round
    elif left and below[left] and not tier[left].text and types.get(left) is Type.FIGURE:
        # The names are centred, or the first columns have none. Periods show which.
        if type_of(below[starts[0]]) not in PERIODS:
            runs = runs if len(runs) == 1 else [[start] for start in starts]
        elif len(run := runs[0] + reach(starts[0], range(left, 0, -1))[1:]) > 2:
            runs[0] = run
    cells = list(tier)
    for name, run in zip(names, runs, strict=True):
        for at in run:
            cells[at] = name
    return cells


def _rounds(names: Sequence[str]) -> list[list[int]]:
    """The columns of each round, in `Units, Price, Units, Price`."""
    counts, cycles = Counter(names), list[list[int]]()
    for at, name in enumerate(names):
        if name and counts[name] > 1:
            if not cycles or name == names[cycles[-1][0]]:
                cycles.append([])
            cycles[-1].append(at)
    return cycles


def _is_tier(lines: Sequence[Line], first: int, at: int) -> bool:
    """Whether the line goes on with the header above it."""
    line, above = lines[at], lines[first:at]
    if line.is_marked and not line.follows_gap and not lines[-1].is_marked:
        return True
    if line.text == above[-1].text:
        return True
    if line.follows_gap and len(above[0].filled) == 2 and above[0].stub and len(line.cells) > 3:
        return False  # that was a title, with its number or its date
    texts = [cell.text for cell in line.filled[bool(line.stub) :] if cell.text.strip("-–—")]
    if texts and all(map(is_measure, texts)):
        return True
    has_stub = bool(line.stub) and line.cells[0] is not above[-1].cells[0]
    has_stub &= not is_unit(line.stub)
    if _splits(above[-1], line) and not (has_stub and line.has_figure):
        return True
    if line.has_figure:
        return False
    names = [tuple(tier.cells[n].text for tier in above) for n in range(len(line.cells))]
    counts = Counter(names)
    unnamed = {n for n, name in enumerate(names) if counts[name] > 1 or not any(name)}
    filled = {n for n, cell in enumerate(line.cells) if type_of(cell.text) is not Type.NONE}
    differing = contrast(line, types_below(lines, at))
    if not has_stub:
        fills_in = (filled - {0}) & unnamed and above[-1].stub and lines[at + 1].stub
        return bool(fills_in or len(differing) > 1 or (differing and filled - {0} == differing))
    if any(tier.stub and not is_unit(tier.stub) for tier in above):
        # Under a preamble it is a whole header, and has no name twice.
        is_merged = any(cell.columns > 1 for cell in above[-1].filled)
        repeats = len({cell.text for cell in line.filled}) < len(line.filled)
        return (repeats or is_merged) and len(differing & unnamed) > 1 and not line.follows_gap
    is_telling = filled <= unnamed or _stands_out(lines, at) or differing & unnamed
    return bool(is_telling and (filled - {0}) & unnamed) or filled <= unnamed


def _splits(above: Line, line: Line) -> bool:
    """Whether the line divides a merged name above it, and has nothing under the other names."""
    pairs = [(a, b) for a, b in zip(above.cells, line.cells, strict=True) if a is not b and a.text]
    parts = {cell for over, cell in pairs if over.columns > 1 and cell.text}
    return len(parts) > 1 and not any(cell.text for over, cell in pairs if over.columns == 1)


def _stands_out(lines: Sequence[Line], at: int) -> bool:
    below = lines[at + 1 : at + 1 + MOST_TIERS]
    return lines[at].is_bold and not all(line.is_bold for line in below if not line.is_lone)


def _is_form(line: Line) -> bool:
    """Whether it is a name and its value, by a colon or a mark that only the name has."""
    names, values = line.filled[::2], line.filled[1::2]
    signs: list[Callable[[Cell], bool]] = [lambda c: c.text.endswith(":"), lambda c: c.is_header]
    return bool(line.stub) and any(all(map(s, names)) and not any(map(s, values)) for s in signs)
