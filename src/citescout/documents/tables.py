"""Rows and their headers, however they are written: between bars, as CSV, in HTML, or drawn."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from citescout.core.passage import Passage
from citescout.documents.formats.kinds import Kind, is_markdown, kind_of
from citescout.documents.formats.markup import html_rows, text_rows
from citescout.documents.formats.rows import delimiter_of, fields, heading_of
from citescout.documents.sentences import is_code, statements
from citescout.documents.structure.document import TABLE
from citescout.documents.structure.grid import (
    Cell,
    barred,
    header_of,
    may_name_columns,
    names_of,
    texts_of,
)

_BAR = re.compile(r"(?<!\\)\|")


class Head(NamedTuple):
    names: Passage
    """The row that names the columns."""
    lines: Passage
    """That row, with whatever shows that it is the header, such as the rule under it."""


def table_heads(passage: Passage) -> list[Head]:
    if is_csv(passage):
        return [Head(row, row) for row in statements(passage) if _names_columns(row)][:1]
    if passage.place == TABLE:
        if _dialect(passage).header(passage.text.replace("\r", "\n")) is None:
            return []
        names = statements(passage)[0]
        has_rule_below = kind_of(passage.path) not in (Kind.RESTRUCTURED, Kind.ASCIIDOC)
        return [Head(names, passage.lines(passage.first_line, names.last_line + has_rule_below))]
    if "-" not in passage.text and "<" not in passage.text:  # most rows of a long table
        return []
    heads = []
    for above, row in pairwise(statements(passage)):
        if is_rule(row) and is_row(above):
            heads.append(Head(above, passage.lines(above.first_line, row.last_line)))
        elif _is_html(row) and _is_html_header(row, above):
            heads.append(Head(row, passage.lines(above.first_line, row.last_line)))
    return heads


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
    if is_csv(statement) or statement.place == TABLE or _is_html(statement):
        return True
    return statement.text.lstrip().startswith("|") and not is_code(statement)


def is_rule(statement: Passage) -> bool:
    """Whether it is the line under a table's header."""
    return is_row(statement) and not statement.text.strip("|-: \t")


def records(row: Passage, header: Passage) -> list[list[str]]:
    """A row's cells. Rows that share a merged cell are one statement, and give a record each."""
    if is_csv(row):
        return [fields(row.text, delimiter_of(header.text))]
    text, names = (passage.text.replace("\r", "\n") for passage in (row, header))
    if row.place == TABLE:
        grid = _dialect(header).grid(text, names)
    elif _is_html(row):
        grid = html_rows.grid_of(text)
    else:
        inner = row.text.strip().removeprefix("|").removesuffix("|")
        found = [cell.strip() for cell in _BAR.split(inner)]
        if row != header and len(found) > 1:  # empty cells at the end may be left off
            found += [""] * (len(cells(header, header)) - len(found))
        return [found]
    if row == header:
        return [names_of([tier for tier in grid if len(set(tier)) > 1] or grid)]
    return [texts_of(record) for record in grid] or [[]]


def cells(row: Passage, header: Passage) -> list[str]:
    return records(row, header)[0]


def fits_under(row: Passage, header: Passage) -> bool:
    """A title, a record with a stray delimiter or a piece of a very long one doesn't."""
    if _is_between_bars(row):
        return True
    columns, filled = len(cells(header, header)), [len(found) for found in records(row, header)]
    least = max(2, columns / 2) if is_csv(row) else columns
    return all(least <= count <= columns for count in filled)


def as_markdown(row: Passage, header: Passage) -> str:
    """The reader of HTML indents the lines that a row goes on to, and they are joined again."""
    if _is_between_bars(row):
        return re.sub(r"\n+ ", " ", row.text.strip().replace("\r", "\n"))
    return "\n".join(f"| {' | '.join(map(barred, found))} |" for found in records(row, header))


def alone(row: Passage) -> str:
    """A row for a reader, where it has no header or doesn't fit under it."""
    if _is_between_bars(row):
        return as_markdown(row, row)
    if _is_html(row):
        grid = html_rows.grid_of(row.text)
        return "\n".join(f"| {' | '.join(texts_of(record))} |" for record in grid)
    return row.text.strip().replace("\r", "\n")


def rule_under(header: Passage) -> str:
    return "|---" * len(cells(header, header)) + "|" * as_markdown(header, header).endswith("|")


def _is_between_bars(row: Passage) -> bool:
    return not (is_csv(row) or row.place == TABLE or _is_html(row))


def _is_html(passage: Passage) -> bool:
    return html_rows.begins_with_row(passage.text) and is_markdown(passage.path)


def _is_html_header(row: Passage, above: Passage) -> bool:
    is_first = html_rows.opens_table(above.text, len(above.text))
    return is_first and bool(header_of([*html_rows.grid_of(row.text), [Cell()]]))


def _dialect(passage: Passage) -> text_rows.Dialect:
    return text_rows.dialect_of(kind_of(passage.path), passage.text.replace("\r", "\n"))


def _names_columns(row: Passage) -> bool:
    return heading_of(row.text) == row.heading and may_name_columns(cells(row, row))
