"""Keeps vectors by model and content, so that no text is embedded twice."""

import json
import os
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from citescout.core.errors import EncoderError

_TABLES = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS models (id INTEGER PRIMARY KEY, probe BLOB, turn INTEGER);
    CREATE TABLE IF NOT EXISTS vectors (
        model INTEGER, key INTEGER, vector BLOB, UNIQUE (model, key)
    );
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_ROWS = "SELECT key, CAST(ifnull(vector, '') AS BLOB) FROM vectors WHERE model = ?"


class DamagedVectorsError(EncoderError):
    """The file was past mending, and has been deleted."""


class VectorCache:
    """Safe between threads and processes. Its methods act on the model chosen last.

    Where the file can't be written, as in a container image, a copy in memory takes the changes.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._model: int | None = None
        self._copy: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def probes(self) -> dict[int, bytes]:
        """For each model seen so far, its vector for one fixed text."""
        with self._transaction() as database:
            return dict(database.execute("SELECT id, CAST(ifnull(probe, '') AS BLOB) FROM models"))

    def choose(self, model: int | None, probe: bytes) -> None:
        """Use a model from `probes`, or a new one."""
        with self._transaction() as database:
            is_current = model == self._current(database)
        if not is_current:
            with self._transaction(writing=True) as database:
                turn = "(SELECT ifnull(max(turn), 0) + 1 FROM models)"
                row = database.execute(f"REPLACE INTO models VALUES (?, ?, {turn})", (model, probe))
                model = row.lastrowid
        self._model = model

    def keys(self) -> set[int]:
        with self._transaction() as database:
            query = "SELECT key FROM vectors WHERE model = ?"
            return {key for (key,) in database.execute(query, (self._current(database),))}

    def largest(self) -> int:
        """The most vectors that any one model has here."""
        with self._transaction() as database:
            counts = database.execute("SELECT count(*) FROM vectors GROUP BY model")
            return max((count for (count,) in counts), default=0)

    def load(self, keys: Collection[int] | None = None) -> dict[int, bytes]:
        """All of the vectors, or those of these keys."""
        with self._transaction() as database:
            model = self._current(database)
            if keys is None:
                return dict(database.execute(_ROWS, (model,)))
            query = f"{_ROWS} AND key IN (SELECT value FROM json_each(?))"
            return dict(database.execute(query, (model, json.dumps(list(keys)))))

    def save(self, vectors: Mapping[int, bytes]) -> None:
        with self._transaction(writing=True) as database:
            model = self._current(database)
            rows = [(model, key, vector) for key, vector in vectors.items()]
            database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def forget(self, keys: Collection[int]) -> None:
        with self._transaction(writing=True) as database:
            model = self._current(database)
            rows = [(model, key) for key in keys]
            database.executemany("DELETE FROM vectors WHERE model = ? AND key = ?", rows)

    def keep_only(self, keys: Collection[int]) -> None:
        """Erase every model's other vectors, since much of a text can be told from its vector."""
        with self._transaction(writing=True) as database:
            known = {key for (key,) in database.execute("SELECT key FROM vectors")}
            unused = json.dumps(list(known.difference(keys)))
            query = "DELETE FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
            database.execute(query, (unused,))

    def _current(self, database: sqlite3.Connection) -> int:
        query = "SELECT id FROM models ORDER BY turn DESC"
        return self._model or int(next(database.execute(query), [0])[0])

    @contextmanager
    def _transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection(writing) as database, database:
                database.executescript(_TABLES)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGED or not self._is_writable():
                raise EncoderError(f"Can't keep vectors in {self._file}: {error}.") from error
            self._file.unlink(missing_ok=True)
            raise DamagedVectorsError("The saved vectors were damaged.") from error

    @contextmanager
    def _connection(self, writing: bool) -> Iterator[sqlite3.Connection]:
        if not self._copy and (writing or not self._file.exists()) and not self._is_writable():
            self._copy = self._copied()
        if self._copy:
            yield self._copy
        else:
            with closing(sqlite3.connect(self._file, timeout=60)) as database:
                yield database

    def _copied(self) -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:", check_same_thread=False)
        if self._file.exists():
            with closing(sqlite3.connect(self._file)) as database:
                database.backup(copy)
        return copy

    def _is_writable(self) -> bool:
        places = (self._file.parent, self._file)
        return all(os.access(place, os.W_OK) for place in places if place.exists())
