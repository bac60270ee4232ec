"""Finds the values that a data or configuration file gives to certain names, in any notation.

It starts from each name and reads only what stands around it. So a large file is quick, and a
template or a file with a syntax error, which a parser would refuse, is read like any other.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

_LONGEST = 200
"""A longer value, such as a key in base64, is cut to this."""
_NEAR = 400
"""Characters of a record that are read on each side of a field."""
_ROWS, _HEADERS, _ROW = 20, 200, 40_000
"""Rows read under a header, lines tried as one, and characters read of each."""

_NAME = re.compile(
    r"""(?: (?: ^(?:-[ ]+|export[ ]+)? | [{,;][ \t]* )["']?         # YAML, TOML, INI, JSON
          | < | <[\w:]+[ ] | "[ ]                                   # XML
          | (?P<paired> (?:id|key|name|label)["']?[ ]?[:=>][ ]*["']? )  # with a `value`
        )(?P<name>[\w .-]{1,60})\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_VALUE = re.compile(
    rf"""(?: ["']?[ \t]*[:=] | "?(?:[ ][^<>\n]{{0,80}})?(?<!/)> | </key>\s*<string> ) [ \t]*
        (?: (?:[|>][-+\d]{{0,2}}|"{{3}})[ ]*\n[ ]*+ (?![^\n]{{0,80}}:\s)    # a block of text
          | \n[ ]++ (?![-\#]|[^\n]{{0,80}}:\s) )?                           # on the next line
        (?: "((?:[^"\\\n]|\\.){{0,{_LONGEST}}}) | '([^'\n]{{0,{_LONGEST}}})
          | <!\[CDATA\[(.{{0,{_LONGEST}}}?)(?:\]\]>|$)
          | (?!<)((?: \$\{{[^}}\n]{{1,80}}}}
               | (?!</|[ ]\#|,[\s"]|;[\w ]+=|;?"[\s,}}/>]|[ ]?}}[,\]\n]). ){{0,{_LONGEST}}}) )""",
    re.VERBOSE,
)
_VALUE_NAME = re.compile(r"""\bvalue(?=["']?[ ]?[:=>]|[ ]\w+=)""", re.IGNORECASE)
_RECORD_END = re.compile(r"[{}]|/>|\n[ \t]*(?:- |\n|\[)")
_CELL_END = re.compile(r"""["*]{0,2} ?(?:[,;\t|\n]|\Z)""")


class Field(NamedTuple):
    name: str
    value: str
    record: str
    """The text of the mapping, section or element that it stands in."""


class Column(NamedTuple):
    name: str
    cells: list[str]
    header: list[str]


def fields_at(text: str, ends: Iterable[int], shortest: int) -> Iterator[Field]:
    """Each field outside a comment whose name ends at one of `ends`, unless its value is short."""
    for end in ends:
        own = _value_at(text, end)
        value = own or _paired_value(text, end)
        if len(value) < shortest:
            continue
        line = text[max(0, end - 200) : end].rpartition("\n")[2].lstrip()
        name = _NAME.search(line, max(0, len(line) - 80))
        if name and (own or name["paired"]) and not line.startswith(("#", ";", "//")):
            before = _RECORD_END.split(text[max(0, end - _NEAR) : end])[-1]
            yield Field(name["name"], value, before + text[end : _record_end(text, end)])


def columns_at(text: str, ends: Iterable[int]) -> Iterator[Column]:
    """The top of each column of the tables whose header has a cell that ends at one of these.

    A row of just two cells is also given as a name and its value.
    """
    cell_ends = (end for end in ends if _CELL_END.match(text, end))
    for start in {text.rfind("\n", 0, end) + 1 for end in islice(cell_ends, _HEADERS)}:
        above = text[text.rfind("\n", 0, max(0, start - 1)) + 1 : start]
        lines = text[start : start + _ROW].split("\n")[: _ROWS + 1]
        delimiter = "|" if lines[0].startswith("|") else max(",;\t|", key=lines[0].count)
        header, *rows = (_cells(line, delimiter) for line in lines)
        if len(header) == 2:
            yield Column(header[0], header[1:], [])
        if max(1, sum(map(bool, _cells(above, delimiter)))) < len(header):
            for n, name in enumerate(header):
                yield Column(
                    name, [row[n][:_LONGEST] for row in rows if any(row[n : n + 1])], header
                )


def _value_at(text: str, end: int) -> str:
    value = _VALUE.match(text, end)
    return value[value.lastindex or 0].strip() if value else ""


def _paired_value(text: str, end: int) -> str:
    """What the record's `value` field holds, for a name that is itself the value of a field."""
    if not text.startswith(('"', "'", "<", "\n", ",", " "), end):
        return ""
    partner = _VALUE_NAME.search(text, end, _record_end(text, end))
    return _value_at(text, partner.end()) if partner else ""


def _record_end(text: str, start: int) -> int:
    end = _RECORD_END.search(text, start, start + _NEAR)
    return end.start() if end else start + _NEAR


def _cells(line: str, delimiter: str) -> list[str]:
    """A rule under a header has only empty ones."""
    row = next(csv.reader([line[:_ROW].strip("|\n")], delimiter=delimiter))
    return [cell.strip(" *") if cell.strip(" :-") else "" for cell in row]
