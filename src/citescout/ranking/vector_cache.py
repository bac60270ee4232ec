"""Keeps vectors by model and content, so that no text is embedded twice."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from citescout.core.errors import EncoderError

_TABLES = """
    CREATE TABLE IF NOT EXISTS models (id INTEGER PRIMARY KEY, probe BLOB, turn INTEGER);
    CREATE TABLE IF NOT EXISTS vectors (
        model INTEGER, key INTEGER, vector BLOB, UNIQUE (model, key)
    );
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class VectorCache:
    """Safe between threads and processes. Its methods act on the model chosen last."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._model: int | None = None

    def probes(self) -> dict[int, bytes]:
        """For each model seen so far, its vector for one fixed text."""
        with self._transaction() as database:
            return dict(database.execute("SELECT id, probe FROM models"))

    def choose(self, model: int | None, probe: bytes) -> None:
        """Use a model from `probes`, or a new one."""
        with self._transaction() as database:
            if model is None or model != self._current(database):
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

    def load(self) -> dict[int, bytes]:
        with self._transaction() as database:
            query = "SELECT key, vector FROM vectors WHERE model = ?"
            return dict(database.execute(query, (self._current(database),)))

    def save(self, vectors: Mapping[int, bytes]) -> None:
        with self._transaction() as database:
            rows = [(self._current(database), key, vector) for key, vector in vectors.items()]
            database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def forget(self, keys: Collection[int]) -> None:
        with self._transaction() as database:
            rows = [(self._current(database), key) for key in keys]
            database.executemany("DELETE FROM vectors WHERE model = ? AND key = ?", rows)

    def _current(self, database: sqlite3.Connection) -> int:
        query = "SELECT id FROM models ORDER BY turn DESC"
        return self._model or int(next(database.execute(query), [0])[0])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=60)) as database, database:
                database.executescript(_TABLES)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in _DAMAGED:
                raise EncoderError(f"Can't keep vectors in {self._file}: {error}.") from error
            self._file.unlink(missing_ok=True)
            raise EncoderError(
                "The saved vectors were damaged; the next run makes them again."
            ) from error
