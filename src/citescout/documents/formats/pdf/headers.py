"""Says which lines of a table are its header, and which columns each name in it stands over."""

from collections.abc import Sequence
from itertools import pairwise

from citescout.documents.formats.pdf.cells import (
    FIRST,
    Cells,
    band_of,
    has_figures,
    is_ruled_off,
    joined,
    lines_of,
    nearest,
    ruled_under,
    under,
)
from citescout.documents.formats.pdf.page import Area, Line

_MOST_LINES = 9


def header_length(
    lines: Sequence[Cells], columns: Sequence[Area], ruled: Sequence[Area], rules: Sequence[Area]
) -> int:
    """Down to the first rule that has a name for each column above it; or else by the words."""
    named: set[range] = set()
    for count, (line, following) in enumerate(pairwise(lines[: _MOST_LINES + 1]), 1):
        is_data = FIRST in line and has_figures(lines_of(line)) and not _is_bold(line)
        is_off = is_ruled_off(lines_of(line), lines_of(following), rules, columns)
        if is_data and (count == 1 or FIRST in named or not is_off):
            break
        named |= line.keys()
        if is_off and len(named - {FIRST}) == len(columns) - 1:
            return count if FIRST in named else max(count, _by_words(lines, ruled))
    return _by_words(lines, ruled)


def _by_words(lines: Sequence[Cells], ruled: Sequence[Area]) -> int:
    """The lines above the first figures, down to the next row that has a name of its own."""
    first = next((n for n, line in enumerate(lines) if has_figures(lines_of(line))), len(lines))
    width = len({covered for line in lines for covered in line})
    header: list[Cells] = []
    for row in joined(lines[:first], ruled):
        named = {covered for above in header for covered in above}
        is_plainer = header and _is_bold(header[-1]) and not _is_bold(row)
        is_complete = len(named - {FIRST}) == width - 1
        if is_complete and FIRST in row and (FIRST in named or ruled or is_plainer):
            break
        if first == len(lines) and FIRST in named and (FIRST in row or not ruled):
            break
        if FIRST in named and list(row) == [FIRST] and len(named) > 1:
            break
        header.append(row)
    taken = {part for row in header for part in lines_of(row)}
    count = sum(lines_of(line)[0] in taken for line in lines[:first])
    while count > 1 and list(lines[count - 1]) == [FIRST]:  # which names the first group
        last, before = lines_of(lines[count - 1])[0], lines_of(lines[count - 2])[0]
        if last.at.top < before.at.bottom or band_of(last, ruled) or last.text[0].islower():
            break
        count -= 1
    return count if count < len(lines) else 0


def tiers_of(lines: Sequence[Cells], columns: Sequence[Area], rules: Sequence[Area]) -> list[Cells]:
    """A name that stands over several columns makes a tier. The rest are the columns' own names."""
    names: Cells = {}
    tiers: list[Cells] = []
    for number, line in enumerate(map(lines_of, lines)):
        below = [part for lower in lines[number + 1 :] for part in lines_of(lower)]
        lowest = {nearest(part.at, columns): part.text for part in below}
        repeats = _repeats([lowest.get(n, "") for n in range(len(columns))], line, columns)
        for run in ruled_under(line, below, rules, columns) if below else ():
            over = [name for name in line if nearest(name.at, columns) in run]
            if len(over) == 1 and run[0] and run[1:]:  # a rule shows how far a name reaches
                repeats.setdefault(over[0], range(run[0], run[-1] + 1))
        tier: Cells = {}
        for name in line:
            covered = repeats.get(name) or _covered(name, line, set(lowest), columns)
            (tier if len(covered) > 1 else names).setdefault(covered, []).append(name)
        if tiers and tier.keys() <= tiers[-1].keys():
            for covered, parts in tier.items():
                tiers[-1][covered] += parts
        elif tier:
            tiers.append(tier)
    return [*tiers, names] if names else tiers


def _repeats(below: list[str], line: list[Line], columns: Sequence[Area]) -> dict[Line, range]:
    """Where `Units, Price` comes again and again, each time under one name, it is under that."""
    for length in range(2, len(below) // 2 + 1):
        for start in range(len(below) - 2 * length + 1):
            first, found = below[start : start + length], {}
            for at in range(start, len(below), length):
                run = range(at, at + length)
                names = [name for name in line if nearest(name.at, columns) in run]
                if below[at : run.stop] != first or len(names) != 1:
                    break
                found[names[0]] = run
            if all(first) and len({name.text for name in found}) > 1:
                return found
    return {}


def _covered(name: Line, line: list[Line], below: set[int], columns: Sequence[Area]) -> range:
    """The widest run of columns, over which it is centred, that is nearer to it than to others."""
    own, touched = nearest(name.at, columns), under(name.at, columns)
    is_alone = len(line) == 1 and abs(name.at.x - (columns[1].left + columns[-1].right) / 2) < 5
    if not below or (len(touched) == 1 and not is_alone):
        return range(own, own + 1)
    nearer = [
        n
        for n in below
        if (n or 0 in touched) and min(line, key=lambda p: abs(p.at.x - columns[n].x)) is name
    ]
    runs = [range(touched[0], touched[-1] + 1) if touched else range(own, own + 1)]
    for first, last in ((a, b) for a in nearer for b in nearer if a <= own <= b):
        left, right = columns[first].left, columns[last].right
        if abs((left + right) / 2 - name.at.x) < 0.4 * (right - left) / (last + 1 - first):
            runs.append(range(first, last + 1))
    return max(runs, key=len)


def _is_bold(row: Cells) -> bool:
    return all(line.font.is_bold for line in lines_of(row))
