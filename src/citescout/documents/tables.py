"""Rows and their headers, whether written between bars or as the records of a CSV file."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from citescout.core.passage import Passage
from citescout.documents.formats.kinds import Kind, kind_of
from citescout.documents.formats.rows import delimiter_of, fields, heading_of, may_name_columns
from citescout.documents.sentences import is_code, statements

_BAR = re.compile(r"(?<!\\)\|")


class Head(NamedTuple):
    names: Passage
    """The row that names the columns."""
    lines: Passage
    """That row, with the rule under it if it has one."""


def table_heads(passage: Passage) -> list[Head]:
    found = statements(passage)
    if is_csv(passage):
        return [Head(row, row) for row in found if _names_columns(row)][:1]
    return [
        Head(row, passage.lines(row.first_line, rule.last_line))
        for row, rule in pairwise(found)
        if is_rule(rule) and is_row(row)
    ]


def header_above(passage: Passage, others: Iterable[Passage]) -> Passage | None:
    """Among `others`, the header of the table in the middle of which the passage begins."""
    if not is_row(passage):
        return None
    section = passage.path, passage.heading
    headers = [
        head.names
        for other in others
        if other != passage and (other.path, other.heading) == section
        for head in table_heads(other)
        if head.names.first_line <= passage.first_line
    ]
    return max(headers, key=lambda header: header.first_line, default=None)


def is_csv(passage: Passage) -> bool:
    return kind_of(passage.path) is Kind.ROWS


def is_row(statement: Passage) -> bool:
    return is_csv(statement) or (statement.text.lstrip().startswith("|") and not is_code(statement))


def is_rule(statement: Passage) -> bool:
    """Whether it is the line under a table's header."""
    return is_row(statement) and not statement.text.strip("|-: \t")


def cells(row: Passage, header: Passage) -> list[str]:
    if is_csv(row):
        return fields(row.text, delimiter_of(header.text))
    inner = row.text.strip().removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in _BAR.split(inner)]


def fits_under(row: Passage, header: Passage) -> bool:
    """A title, a record with a stray delimiter or a piece of a very long one doesn't."""
    if not is_csv(row):
        return True
    columns, filled = len(cells(header, header)), len(cells(row, header))
    return max(2, columns / 2) <= filled <= columns


def as_markdown(row: Passage, header: Passage) -> str:
    """The reader of HTML indents the lines that a row goes on to, and they are joined again."""
    if is_csv(row):
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells(row, header)) + " |"
    return re.sub(r"\n+ ", " ", row.text.strip().replace("\r", "\n"))


def rule_under(header: Passage) -> str:
    return "|---" * len(cells(header, header)) + "|" * as_markdown(header, header).endswith("|")


def _names_columns(row: Passage) -> bool:
    return heading_of(row.text) == row.heading and may_name_columns(cells(row, row))
