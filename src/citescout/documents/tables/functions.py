"""SQL functions in place of those of SQLite's that would give a wrong figure without a word."""

import re
import sqlite3
from collections.abc import Iterator
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from citescout.documents.tables.columns import BRACKETED, Value, as_value
from citescout.text.quantities import first_number, read_quantity

_AS_GLOB = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})
_PLAIN = re.compile(r"\s*-?\d+(?:\.\d+)?\s*")


class Functions:
    """They remember what they met, since SQLite passes on no exception's message."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.unsummed: list[str] = []
        self._partly: dict[str, None] = {}
        self._without: dict[str, None] = {}
        database.create_function("number", 1, self._number)
        for name in ("sum", "total", "avg"):
            aggregate: Any = partial(_Sum, name, self.unsummed)
            database.create_window_function(name, 1, aggregate)
        # SQLite's own know the case of ASCII letters only.
        database.create_function("like", 2, _like)
        database.create_function("lower", 1, lambda x: x.lower() if isinstance(x, str) else x)
        database.create_function("upper", 1, lambda x: x.upper() if isinstance(x, str) else x)
        database.create_collation("caseless", _compared)

    def met(self) -> Iterator[tuple[str, list[str]]]:
        """What `number` did with the texts that were not simply numbers."""
        if self._partly:
            yield "Only the first figure was taken from", list(self._partly)
        if self._without:
            yield "No figure was found in", list(self._without)

    def _number(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        whole = read_quantity(value) or read_quantity(value, ",")
        if whole and not BRACKETED.fullmatch(value):
            return as_value(whole.value)
        first = first_number(value)
        if value.strip():
            (self._without if first is None else self._partly)[value] = None
        return None if first is None else as_value(first)


class _Sum:
    """In decimals, so that cents add up."""

    def __init__(self, name: str, unsummed: list[str]) -> None:
        self._name, self._unsummed = name, unsummed
        self._total, self._count = Decimal(0), 0

    def step(self, value: Value, sign: int = 1) -> None:
        if isinstance(value, str | bytes) and not _PLAIN.fullmatch(str(value)):
            self._unsummed.append(str(value))
            raise ValueError(value)
        if value is not None:
            self._total += sign * Decimal(str(value))
            self._count += sign

    def inverse(self, value: Value) -> None:
        self.step(value, -1)

    def value(self) -> Value:
        if not self._count:
            return 0 if self._name == "total" else None
        return as_value(self._total / self._count if self._name == "avg" else self._total)

    finalize = value


def _like(pattern: Value, text: Value) -> bool | None:
    if pattern is None or text is None:
        return None
    return fnmatchcase(str(text).lower(), str(pattern).lower().translate(_AS_GLOB))


def _compared(one: str, other: str) -> int:
    one, other = one.lower(), other.lower()
    return (one > other) - (one < other)
