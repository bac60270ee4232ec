"""Keeps each cell as soon as it is made, so that nothing is paid for twice. They are user data."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict

from citescout.config.dirs import data_dir
from citescout.core.errors import CitescoutError, ServiceError
from citescout.core.survey import Cell
from citescout.surveys.reading import Reading

FORMAT = 1
"""Kept as SQLite's `user_version`."""

Outcomes = dict[str, Cell | str]
"""By question: its cell, or the words with which its searcher is yet to read further."""

_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS outcomes (
        path TEXT, digest TEXT, reader TEXT, question TEXT, outcome TEXT,
        PRIMARY KEY (path, digest, reader, question)
    );
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class SavedCells:
    """Those of one `reader`, which stands for the model and all that it is told.

    A cell holds for the text that it was read from, wherever its folder is moved.
    """

    def __init__(self, reader: str) -> None:
        self._reader = reader

    def load(self, reading: Reading, questions: Sequence[str]) -> Outcomes:
        query = "SELECT question, outcome FROM outcomes WHERE (path, digest, reader) = (?, ?, ?)"
        with _connected() as database:
            rows = database.execute(query, self._key(reading)).fetchall()
        saved = ((question, json.loads(text)) for question, text in rows if question in questions)
        return {q: each if isinstance(each, str) else Cell.from_dict(each) for q, each in saved}

    def save(self, reading: Reading, outcomes: Mapping[str, Cell | str]) -> None:
        key = self._key(reading)
        rows = [(*key, q, json.dumps(outcome, default=asdict)) for q, outcome in outcomes.items()]
        with _connected() as database:
            database.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?)", rows)

    def forget(self, paths: Sequence[str], questions: Sequence[str]) -> None:
        query = "DELETE FROM outcomes WHERE (path, reader, question) = (?, ?, ?)"
        rows = ((_storable(path), self._reader, q) for path in paths for q in questions)
        with _connected() as database:
            database.executemany(query, rows)

    def _key(self, reading: Reading) -> tuple[str, str, str]:
        return _storable(reading.path), reading.digest, self._reader


def _storable(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


@contextmanager
def _connected() -> Iterator[sqlite3.Connection]:
    file = data_dir() / "surveys.sqlite"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=60)) as database, database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise CitescoutError(
                    f"{file} has format {version}, and this citescout reads up to {FORMAT}. "
                    "Upgrade citescout."
                )
            if not version:
                database.executescript(_SCHEMA)
            yield database
    except (sqlite3.Error, OSError) as error:
        raise ServiceError(
            f"Can't use the saved surveys in {file}: {error}. If the disk is full, make room. "
            "If the file is damaged, move it aside. CITESCOUT_HOME names another folder."
        ) from error
