"""Tables as a model meets them: how each is described, and a query's result as a passage."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.core.errors import UsageError
from citescout.core.limits import QUERY_RESULT_CHARACTERS
from citescout.core.passage import Passage
from citescout.documents.structure.page import Page
from citescout.documents.tables.columns import Column, Value
from citescout.documents.tables.query import TOTALS, Coverage, Result, fields_of, run_query
from citescout.documents.tables.sql import identifier
from citescout.documents.tables.whole import WholeTable, tables_in
from citescout.evidence.previews import COMPUTED, excerpt, is_computed, one_line
from citescout.library import Library
from citescout.text.words import FUNCTION_WORDS

MOST_TABLES, LEADING_PASSAGES = 4, 6
"""For one round of evidence, so many tables are described, from among its first passages."""

_ALL_VALUES, _SOME_VALUES = 8, 3
_LONGEST_VALUE, _LONGEST_CELL = 32, 500
_WITH_VALUES = 20
"""Columns. The rest of a wider table's have only their names and types."""


class TableEntry(TypedDict):
    """Where a table is. Its columns tell it from another that has since taken its place."""

    path: str
    position: int
    columns: list[str]


Catalogue = Mapping[str, TableEntry]
"""By their names in SQL, the tables whose rows a model has been shown for this question."""


@dataclass(frozen=True)
class Computed:
    result: Result
    shown: Sequence[Sequence[Value]]
    """As many of its rows as there is room for."""

    @property
    def table(self) -> str:
        """In Markdown."""
        lines = [self.result.columns, ["---"] * len(self.result.columns), *self.shown]
        return "\n".join(map(_line, lines)) if self.shown else "No rows."

    @property
    def notes(self) -> list[str]:
        count, others = self.result.count, self.result.covered[1:]
        cut = f"These are the first {len(self.shown):,} of the result's {count:,} rows."
        joined = (f"It also covered {_covered(each)} of {each.table.path}." for each in others)
        return list(
            map(one_line, [*[cut] * (count > len(self.shown)), *joined, *self.result.notes])
        )

    @property
    def passage(self) -> Passage:
        """It stands in no file, so it has an origin: the query, by which it can be had again."""
        sql, first = self.result.sql, self.result.covered[0]
        about = f"It covered {_covered(first)} of {' | '.join([first.name, *first.table.titles])}."
        text = "\n\n".join([sql, self.table, " ".join([one_line(about), *self.notes])])
        lines = 1, text.count("\n") + 1
        return Passage(first.table.path, *lines, "", text, "result of a query", COMPUTED + sql)


class Tables:
    """Those of a catalogue, as they are now and as far as the library may still see them."""

    def __init__(self, library: Library, catalogue: Catalogue) -> None:
        self._library = library
        self.catalogue = dict(catalogue)

    def add(self, passages: Sequence[Passage]) -> list[str]:
        """Names the first few tables that these have rows of. Gives the names that are new."""
        known = len(self.catalogue)
        for entry in islice(self._entries(passages[:LEADING_PASSAGES]), MOST_TABLES):
            if entry not in self.catalogue.values():
                taken = [name + end for name in self.catalogue for end in ("", TOTALS)]
                named = re.findall(r"[^\W_]+", PurePosixPath(entry["path"]).stem.lower())
                telling = [word for word in named if word not in FUNCTION_WORDS]
                name = identifier(" ".join(telling[-3:]), taken, "data")
                self.catalogue[name + "_" * name.endswith(TOTALS)] = entry
        return list(self.catalogue)[known:]

    def described(self, names: Sequence[str]) -> str:
        """One line for each."""
        tables = self._current(names).items()
        return "\n".join(one_line(_described(name, table)) for name, table in tables)

    def query(self, sql: str) -> Computed:
        if not (tables := self._current(list(self.catalogue))):
            raise UsageError("No table is among the passages. Search for one first.")
        return _computed(sql.strip(), tuple(tables.items()))

    def behind(self, passage: Passage) -> Computed | None:
        """The result that a passage shows, if its query still gives that."""
        if not is_computed(passage):
            return None
        try:
            computed = self.query(passage.origin.removeprefix(COMPUTED))
        except UsageError:  # the table has changed or gone, which the check then reports
            return None
        return computed if computed.passage.text.startswith(passage.text) else None

    def _entries(self, passages: Sequence[Passage]) -> Iterator[TableEntry]:
        seen: set[WholeTable] = set()
        for found in (self._library.reader.excerpt(p) for p in passages if not p.origin):
            for table in found.tables if self._library.passing([found.passage.path]) else ():
                if table not in seen and table.is_complete and len(table.rows) > 1:
                    seen.add(table)
                    position = list(tables_in(found.page)).index(table)
                    yield TableEntry(path=table.path, position=position, columns=_titles(table))

    def _current(self, names: Sequence[str]) -> dict[str, WholeTable]:
        found = {}
        for name in names:
            entry = self.catalogue[name]
            if self._library.passing([entry["path"]]) and (page := self._page(entry["path"])):
                for table in tables_in(page)[entry["position"] :][:1]:
                    if _titles(table) == entry["columns"] and table.is_complete:
                        found[name] = table
        return found

    def _page(self, path: str) -> Page | None:
        try:
            return self._library.reader.page(path)
        except UsageError:  # gone since it was found, so a query is told that there is no table
            return None


def written(value: Value) -> str:
    """With no more digits than a float can be trusted for."""
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e-4 else f"{round(value, 6):.15g}"
    return "NULL" if value is None else str(value)


@lru_cache(maxsize=8)
def _computed(sql: str, tables: tuple[tuple[str, WholeTable], ...]) -> Computed:
    result = run_query(sql, dict(tables))
    shown, room = list[Sequence[Value]](), QUERY_RESULT_CHARACTERS
    for row in result.rows:
        if (room := room - len(_line(row))) < 0:
            break
        shown.append(row)
    if result.rows and not shown:
        raise UsageError("One row of the result is too long to show. Select fewer columns.")
    return Computed(result, shown)


def _titles(table: WholeTable) -> list[str]:
    return list(table.rows[0].columns)


def _line(cells: Sequence[Value]) -> str:
    texts = (excerpt(written(cell), "", _LONGEST_CELL).replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(texts)} |"


def _covered(coverage: Coverage) -> str:
    return f"{len(coverage.positions):,} of the {coverage.out_of:,} rows"


def _described(name: str, table: WholeTable) -> str:
    records = table.records
    about = " | ".join([table.path, *table.titles])
    size = f"{len(records):,} rows"
    size += f", and {len(table.totals)} of totals in {name}{TOTALS}" * bool(table.totals)
    fields = list(fields_of(table).items())
    columns = []
    for n, (field, column) in enumerate(fields):
        if n and (typed := fields[n - 1][1]).cells is column.cells:
            cells = dict.fromkeys(column.cells[at] for at in records)
            odd = islice(filter(typed.is_unread, cells), _SOME_VALUES)
            values = " (the same as written" + "".join(f", {_quoted(cell)}" for cell in odd) + ")"
        else:
            values = _values(column, records)
        columns.append(f"{field} {column.kind}{values * (n < _WITH_VALUES)}")
    return f"Table {name} ({about}; {size}): {'; '.join(columns)}"


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"'{text[:_LONGEST_VALUE]}{'…' * (len(text) > _LONGEST_VALUE)}'"


def _values(column: Column, records: Sequence[int]) -> str:
    counts = Counter(map(column.value, records))
    nulls = f", {counts.pop(None):,} NULL" if None in counts else ""
    if not counts:
        return nulls
    if column.kind != "text":
        low, *_, high = sorted([*counts, *counts], key=lambda value: value or 0)
        units = "".join(f" {unit}" for unit in list(dict.fromkeys(column.units.values()))[:3])
        return f" {written(low)} to {written(high)}{units}{nulls}"
    is_all = len(counts) <= _ALL_VALUES and len(counts) <= counts.total() / 2
    common = counts.most_common(None if is_all else _SOME_VALUES if len(records) > 20 else 1)
    listed = ", ".join(_quoted(str(value)) for value, _ in common)
    return f" {listed}{' …' * (len(common) < len(counts))}{nulls}"
