"""Runs one SELECT on whole tables, in a database that has nothing else and can reach nothing."""

import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

from citescout.core.errors import UsageError
from citescout.core.limits import (
    QUERY_CHARACTERS,
    QUERY_ROWS,
    QUERY_SECONDS,
    QUERY_VALUE_BYTES,
    TABLE_COLUMNS,
)
from citescout.core.stopping import raise_if_stopped, stop_flag
from citescout.documents.tables.columns import Column, Value, text_column
from citescout.documents.tables.functions import Functions
from citescout.documents.tables.sql import (
    TRUE_DIVISION,
    bare,
    identifier,
    made_strict,
    ordered_by,
    refuse_arithmetic,
    row_queries,
    tokens_of,
)
from citescout.documents.tables.whole import WholeTable

TOTALS = "_totals"
"""After a table's name, that of its total rows."""
BY_ALPHABET = "by the alphabet"

_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
_REFUSED = re.compile(r"load_extension|fts\d|random|zeroblob|sqlite_|pragma_|dbstat")
_STEPS = 200
"""Of SQLite's machine, between two looks at the clock."""
_EXAMPLES, _LONGEST_EXAMPLE = 3, 40


@dataclass(frozen=True)
class Coverage:
    """The rows of one table that a query's conditions kept; all, where that can't be told."""

    name: str
    table: WholeTable
    positions: Sequence[int]
    out_of: int


@dataclass(frozen=True)
class Result:
    sql: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    """The first `QUERY_ROWS`."""
    count: int
    covered: Sequence[Coverage]
    notes: Sequence[str]
    """What was left out, and what was read in one of two ways."""


def fields_of(table: WholeTable) -> dict[str, Column]:
    """By their names in SQL. A column that loses something by its type has its text beside it."""
    fields: dict[str, Column] = {}
    for n, column in enumerate(table.columns[:TABLE_COLUMNS], 1):
        fields[name := identifier(column.title, fields, f"column_{n}")] = column
        if column.is_lossy:
            fields[identifier(f"{name} text", fields, "")] = text_column(column.title, column.cells)
    return fields


def run_query(sql: str, tables: Mapping[str, WholeTable]) -> Result:
    """Raises `UsageError`, with what to put right."""
    if len(sql) > QUERY_CHARACTERS:
        raise UsageError(f"A query may have {QUERY_CHARACTERS:,} characters. Write a shorter one.")
    tokens = tokens_of(normalize("NFC", sql.encode(errors="replace").decode()))
    with closing(sqlite3.connect(":memory:")) as database:
        return _Query(database, tokens, tables).run()


class _Query:
    def __init__(
        self, database: sqlite3.Connection, tokens: list[str], tables: Mapping[str, WholeTable]
    ) -> None:
        self._database, self._tokens, self._tables = database, tokens, tables
        self._functions = Functions(database)
        self._fields: dict[str, dict[str, Column]] = {}
        self._loaded: dict[str, Coverage] = {}
        self._read: defaultdict[str, set[str]] = defaultdict(set)
        named = set(map(bare, tokens))
        for name, table in tables.items():
            if name in named:
                self._load(name, table, table.records)
            if name + TOTALS in named and table.totals:
                self._load(name + TOTALS, table, sorted(table.totals))
        database.commit()
        self._deadline = time.monotonic() + QUERY_SECONDS
        stop = stop_flag()
        database.set_progress_handler(lambda: stop.is_set() or self._is_late(), _STEPS)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, QUERY_VALUE_BYTES)
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.execute("PRAGMA query_only = ON")
        database.set_authorizer(self._authorize)

    def run(self) -> Result:
        fields = [each for own in self._fields.values() for each in own.items()]
        numbers = {name for name, column in fields if column.kind == "number"}
        refuse_arithmetic(self._tokens, {n: c.kind for n, c in fields if n not in numbers})
        strict = made_strict(self._tokens)
        try:
            cursor = self._database.execute("".join(strict))
            rows = list(islice(cursor, QUERY_ROWS))
            count = len(rows) + sum(1 for _ in cursor)
        except sqlite3.Error as error:
            raise_if_stopped()
            raise UsageError(self._explained(error)) from error
        if not self._read or cursor.description is None:
            raise UsageError(f"It reads no table. Select from {', '.join(self._tables)}.")
        columns = [each[0].replace(TRUE_DIVISION, "/") for each in cursor.description]
        met = [f"{what} {_listed(texts)}." for what, texts in self._functions.met()]
        met += [
            f"{name} is text, so it was put in order {BY_ALPHABET}, and not by its figures."
            for name, column in fields
            if column.kind == "text" and name in ordered_by(self._tokens)
            if any(cell[0].isdigit() for cell in column.values)
        ]
        read = {name: set(fields) for name, fields in self._read.items()}
        self._read.clear()  # from here on, it gathers what the conditions read
        covered = [self._covered(own, strict) for name, own in self._loaded.items() if name in read]
        notes = [
            note
            for each in covered
            for note in _notes(
                each, self._fields[each.name], read[each.name], self._read[each.name]
            )
        ]
        return Result("".join(self._tokens), columns, rows, count, covered, [*notes, *met])

    def _load(self, name: str, table: WholeTable, positions: Sequence[int]) -> None:
        fields = self._fields[name] = fields_of(table)
        self._loaded[name] = Coverage(name, table, positions, len(positions))
        declared = ", ".join(f"`{field}` {_type(column)}" for field, column in fields.items())
        self._database.execute(f"CREATE TABLE `{name}` ({declared})")
        values = (map(c.value, positions) for c in fields.values())
        self._database.executemany(
            f"INSERT INTO `{name}` VALUES ({', '.join('?' * len(fields))})",
            zip(*values, strict=True),
        )

    def _authorize(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and first and first.lower() in self._loaded:
            self._read[first.lower()].add(second or "")
            return sqlite3.SQLITE_OK
        names = {sqlite3.SQLITE_READ: first, sqlite3.SQLITE_FUNCTION: second}
        is_harmless = action in names and not _REFUSED.match((names[action] or "").lower())
        return sqlite3.SQLITE_OK if action in _ALLOWED or is_harmless else sqlite3.SQLITE_DENY

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _covered(self, whole: Coverage, tokens: Sequence[str]) -> Coverage:
        kept = [self._row_ids(ways) for ways in row_queries(tokens, whole.name)]
        if not kept or None in kept:
            return whole
        ids = sorted({n for each in kept for n in each or ()})
        return Coverage(
            whole.name, whole.table, [whole.positions[n - 1] for n in ids], whole.out_of
        )

    def _row_ids(self, ways: Sequence[str]) -> list[int] | None:
        for query in ways:
            try:
                return [n for (n,) in self._database.execute(query) if n is not None]
            except sqlite3.Error:  # it has an alias, or its conditions can't stand alone
                raise_if_stopped()
        return None

    def _explained(self, error: sqlite3.Error) -> str:
        said = str(error)
        if self._is_late():
            return f"It ran for more than {QUERY_SECONDS} seconds. Write a simpler query."
        if texts := self._functions.unsummed:
            return (
                f"{_listed(texts[:1])} is no number, so it can't be added. "
                "number(text) gives the first figure in a text."
            )
        if "authoriz" in said or "prohibited" in said or "one statement" in said:
            return "Only one SELECT on the listed tables can be run."
        if said.startswith("no such table"):
            return f"{said}. The tables are {', '.join(self._tables)}."
        if said.startswith("no such column"):
            known = "; ".join(f"{name}({', '.join(own)})" for name, own in self._fields.items())
            return f"{said}. Text goes in single quotes. The columns are {known}."
        return f"{said.rstrip('.')}."


def _type(column: Column) -> str:
    if column.kind == "number":
        return "NUMERIC"
    return f"TEXT COLLATE {'NOCASE' if all(map(str.isascii, column.values)) else 'caseless'}"


def _notes(
    covered: Coverage, fields: Mapping[str, Column], read: set[str], tested: set[str]
) -> Iterator[str]:
    table, positions = covered.table, covered.positions
    for name, column in fields.items():
        if name not in read or column.kind == "text":
            continue
        cells = [column.cells[n] for n in positions]
        # A condition on the column drops the very rows that it couldn't read.
        among = [column.cells[n] for n in table.records] if name in tested else cells
        if unread := list(filter(column.is_unread, among)):
            some = f"{_counted(len(unread), 'cell')} that can't be read as a {column.kind}"
            if name in tested:
                said = f"the whole table has {some}, and so can't be compared"
            else:
                said = f"left out {some}"
            yield f"In {name}, {said}: {_listed(unread)}."
        if blank := sum(column.value(n) is None for n in positions) - sum(
            map(column.is_unread, cells)
        ):
            yield f"In {name}, {blank:,} of these rows {'has' if blank == 1 else 'have'} no value."
        if len(units := dict.fromkeys(filter(None, map(column.units.get, cells)))) > 1:
            yield f"In {name}, units are mixed and were not converted: {', '.join(units)}."
        if column.remark:
            yield f"In {name}, {column.remark}."
    if table.totals and not covered.name.endswith(TOTALS):
        names = [_name(table, n) for n in sorted(table.totals)]
        yield f"Left out {_counted(len(names), 'total row')}: {_listed(names)}."
    named = table.named_as_totals
    if kept := [named[n] for n in positions if n in named and n not in table.totals]:
        yield f"Counted like any other row, as no rows add up to it: {_listed(kept)}."
    if sums := [_name(table, n) for n in positions if n in table.like_totals]:
        yield f"Counted, but may be a total, as other rows add up to it: {_listed(sums)}."
    if table.strays:
        yield f"Left out {_counted(len(table.strays), 'row')} whose cells don't fit the columns."
    for doubt in dict.fromkeys(row.doubt for row in table.rows if row.doubt):
        yield f"The table may be misread: {doubt}."


def _name(table: WholeTable, position: int) -> str:
    return next(filter(None, table.rows[position].cells), "")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(texts: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    shown = (f"'{t[:_LONGEST_EXAMPLE]}{'…' * (len(t) > _LONGEST_EXAMPLE)}'" for t in distinct)
    more = len(distinct) - _EXAMPLES
    return ", ".join(islice(shown, _EXAMPLES)) + f" and {more:,} more" * (more > 0)
