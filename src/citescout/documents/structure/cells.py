"""What a cell holds and how a row looks, which is all that most tables say of their layout."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from citescout.documents.structure.blocks import Stored
from citescout.documents.structure.grid import Cell, Row

NOT_CALCULATED = "[not calculated]"
"""Stands for the value of a formula that was saved without one."""


class Type(Enum):
    NONE = auto()
    """Nothing, or what stands in for a value, such as a dash or `n/a`."""
    TEXT = auto()
    YEAR = auto()
    DATE = auto()
    FIGURE = auto()


PERIODS = (Type.YEAR, Type.DATE)

_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_CURRENCY = r"(?:[a-z]{0,2}[$€£¥₹₩₽]|usd|eur|gbp|chf)"
_TYPES = re.compile(
    rf"""(?P<NONE> [-–—?.…*\s$%]* | n/?a | n\.a\. | n/?m | nil | null | nan | none | tb[acd]
        | \#\S+[!?a] | {re.escape(NOT_CALCULATED)} )
    | (?P<YEAR> (?:fy\ ?)?{_YEAR} (?:[-–/]\d\d(?:\d\d)?)? (?:\ ?\(\w\)|\ \d|\*+)? )
    | (?P<DATE> \d{{1,4}}([-./])\d\d?\4\d{{2,4}} (?:[\ T]\d.*)?
        | (?:\d\d?\.?[-\ ])?{_MONTH}[-\ ](?:\d\d?,?\ ?)?\d\d(?:\d\d)? )
    | (?P<TEXT> \d{{1,3}}\ ?[-–]\ ?\d{{1,3}} | {_CURRENCY}\ ?['’]?000 )
    | (?P<FIGURE> [-+−–(~<>\ ]* {_CURRENCY}? [-−(\ ]* \.?\d (?:[\d.,:/'’-]|\s\d)* (?:e[-+]?\d+)?
        [\ )]* (?:{_CURRENCY}|[%x×]|[kmgt]i?b|[kmc]?[gm]|k|bn|ms|s|h)? [\ )*]* (?:\(\w\))? )""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIT = re.compile(
    rf"\b(?:thousands?|millions?|billions?|lakhs?|crores?|tsd|mio|mrd|t(?:ausend|eur)|millionen"
    rf"|milliers|millones|тыс|млн)\b|['’]000|\b000['’]?s|{_CURRENCY} ?(?:000|[km]|bn)\b|[单単]位"
    rf"|\bin (?:{_CURRENCY}|%|percent|euros|dollars)",
    re.IGNORECASE,
)
_LONGEST_VALUE = 40
_SAMPLE = 6


@lru_cache(maxsize=4096)
def type_of(text: str) -> Type:
    """A range such as `1-5` is text, since it names a column more often than it fills one."""
    found = len(text) <= _LONGEST_VALUE and _TYPES.fullmatch(text)
    return Type[found.lastgroup or ""] if found else Type.TEXT


def is_unit(text: str) -> bool:
    """Such as `(In millions, except per share)` or `$'000`, but not `Sales in millions`."""
    if not (found := _UNIT.search(text)):
        return False
    is_aside = text.startswith(("(", "（")) and text.endswith((")", "）"))
    opening = r"(?i)(?:all )?(?:amounts|figures|values|dollars)? ?(?:are )?(?:in|en|в)? ?\S{0,4} ?"
    return is_aside or bool(re.fullmatch(opening, text[: found.start()]))


def is_measure(text: str) -> bool:
    """What may stand under the name of a column to say what its figures count."""
    return is_unit(text) or bool(re.fullmatch(rf"(?i)\(?(?:{_CURRENCY}|%)\)?", text))


def has_year(text: str) -> bool:
    return bool(re.search(rf"(?<!\d){_YEAR}(?!\d)", text))


@dataclass(slots=True)
class Line:
    """A row that shows something, within the columns of one table."""

    number: int
    """Its row in the grid."""
    cells: Row
    filled: list[Cell]
    """Each cell that has text, once."""
    indent: int
    """The column of the first of them: -1 if it stands to the left of the table."""
    follows_gap: bool

    @property
    def is_lone(self) -> bool:
        return len(self.filled) == 1

    @property
    def is_bold(self) -> bool:
        return all(cell.is_bold for cell in self.filled)

    @property
    def is_marked(self) -> bool:
        return all(cell.is_header for cell in self.filled)

    @property
    def stub(self) -> str:
        """The first cell, which names the row."""
        return self.cells[0].text

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.filled)

    @property
    def stored(self) -> tuple[Stored, ...]:
        has_any = any(cell.stored is not None for cell in self.filled)
        return tuple(cell.stored for cell in self.cells) if has_any else ()

    @property
    def has_figure(self) -> bool:
        return any(type_of(cell.text) is Type.FIGURE for cell in self.filled)


def lines_of(rows: Iterable[tuple[int, Row]]) -> list[Line]:
    """Without the columns that only a title or a note uses."""
    found = [(n, row, [c for c in dict.fromkeys(row) if c.text]) for n, row in rows]
    used = {at for _, row, filled in found if filled[1:] for at, c in enumerate(row) if c.text}
    columns = sorted(used or {at for _, row, _ in found for at, c in enumerate(row) if c.text})
    lines: list[Line] = []
    last, nothing = -1, Cell()
    for number, row, filled in found:
        if not filled:
            continue
        is_rule = filled[0].text.startswith("---") and not any(c.text.strip("-") for c in filled)
        is_lower_half = bool(lines) and filled == lines[-1].filled  # of cells merged downwards
        if not (is_rule or is_lower_half):
            first = row.index(filled[0])
            indent = bisect_left(columns, first) if first >= columns[0] else -1
            if not len(row) == len(columns) == columns[-1] + 1:
                row = [row[at] if at < len(row) else nothing for at in columns]
            gap = bool(lines) and number > last + 1
            lines.append(Line(number, row, filled, indent, gap))
        last = number
    return lines


def column_types(lines: Iterable[Line]) -> dict[int, Type]:
    """For each column in which nearly all of these lines agree. A year may be any figure."""
    types = {}
    for at, cells in enumerate(zip(*(n.cells for n in lines if not n.is_lone), strict=True)):
        counts = Counter(type_of(cell.text) for cell in cells)
        del counts[Type.NONE]
        if counts[Type.FIGURE]:
            counts[Type.FIGURE] += counts.pop(Type.YEAR, 0)
        for kind, count in counts.most_common(1):
            if count > 0.7 * counts.total():
                types[at] = kind
    return types


def types_below(lines: Sequence[Line], at: int) -> dict[int, Type]:
    """Of the first rows of data under a line, past any further tiers of names."""
    below = [line for line in lines[at + 1 : at + 1 + 2 * _SAMPLE] if not line.is_lone]
    start = next((n for n, line in enumerate(below[:_SAMPLE]) if line.has_figure), 0)
    if any(line.follows_gap and line.stub for line in below[1 : start + 1]):
        start = 0  # those figures are another table's
    ends = (n for n in range(start + 1, len(below)) if not below[n].has_figure)
    end = next(ends, len(below)) if below and below[start].has_figure else start + 2
    return column_types(below[start:end])


def types_above(lines: Sequence[Line], start: int, at: int) -> dict[int, Type]:
    return column_types(lines[max(start, at - _SAMPLE) : at])


def contrast(line: Line, types: dict[int, Type]) -> set[int]:
    """The columns of figures or dates in which the line has a name instead."""
    own = {at: type_of(cell.text) for at, cell in enumerate(line.cells)}
    texts = (cell.text for cell in line.filled if type_of(cell.text) is Type.YEAR)
    years = [int(text[:4]) for text in texts if text[0].isdecimal()]
    are_amounts = line.stub and years and not 0 < max(years) - min(years) <= 5 * (len(years) - 1)
    names = (Type.TEXT, Type.DATE) if are_amounts else (Type.TEXT, *PERIODS)
    return {
        at for at, kind in types.items() if kind not in (Type.TEXT, own[at]) and own[at] in names
    }
