"""Opens the threads, which by default are LangGraph's checkpoints in one SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from hashlib import sha1
from pathlib import Path
from threading import RLock
from typing import Any

from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver

from citescout.config.dirs import data_dir
from citescout.config.endpoint import Endpoint
from citescout.core.errors import CitescoutError, ServiceError, UsageError
from citescout.threads.migrations import FORMAT, check_format
from citescout.threads.store import HISTORY_TABLE, ThreadStore
from citescout.threads.turn import LockedTurn


class SqliteThreads(ThreadStore, SqliteSaver):
    """The format is kept as SQLite's `user_version`."""

    def __init__(self, file: Path) -> None:
        super().__init__(sqlite3.connect(file, timeout=60, check_same_thread=False))
        self.file = file
        self._in_use = RLock()

    def names(self) -> list[str]:
        query = "SELECT thread_id FROM checkpoints GROUP BY 1 ORDER BY max(checkpoint_id) DESC"
        return [name for (name,) in self._rows(query)]

    def turn(self, thread: str) -> "SqliteTurn":
        return SqliteTurn(self, thread)

    def empty_log(self) -> None:
        """Left to SQLite, one question in many would write the pages of all those before it."""
        with suppress(ServiceError):  # what can't be moved is as safe in the log
            self._rows("PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        """Unlike LangGraph's, it joins a transaction that is open, and rolls back on failure."""
        try:
            with (
                self._in_use,
                nullcontext() if self.conn.in_transaction else self.conn,
                closing(self.conn.cursor()) as cursor,
            ):
                yield cursor
        except sqlite3.Error as error:
            raise ServiceError(
                f"Can't use the threads in {self.file}: {error}. If the disk is full, make room. "
                "If the file is damaged, move it aside."
            ) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.cursor() as cursor:
            cursor.execute("BEGIN IMMEDIATE")
            yield

    def _rows(self, query: str, *values: object) -> Sequence[Sequence[Any]]:
        with self.cursor() as cursor:
            return cursor.execute(query, values).fetchall()


class SqliteTurn(LockedTurn):
    store: SqliteThreads

    def __init__(self, threads: SqliteThreads, thread: str) -> None:
        super().__init__(threads, thread)
        name = sha1(thread.encode(), usedforsecurity=False).hexdigest()[:16]
        self._lock = FileLock(threads.file.parent / "locks" / name, thread_local=False)

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        self.store.empty_log()

    def _acquire(self) -> None:
        try:
            self._lock.acquire()
        except RuntimeError as error:  # the lock's word for waiting on oneself
            raise UsageError(
                f"The thread {self._thread!r} is held by a stream that was left unfinished. "
                "Read that to its end, or call its close()."
            ) from error

    async def _try_acquire(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        return True

    def _release(self) -> None:
        self._lock.release()


def threads_file() -> Path:
    return data_dir() / "threads.sqlite"


def open_threads(url: Endpoint | None = None) -> ThreadStore:
    if url is None:
        return _open_file(threads_file())
    from citescout.threads.postgres import PostgresThreads

    threads = PostgresThreads(url)
    threads.prepare()
    return threads


def _open_file(file: Path) -> SqliteThreads:
    try:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Switching a new file to write-ahead logging fails, not waits, if two try at once.
        with FileLock(file.parent / "locks" / "setup"):
            threads = SqliteThreads(file)
            (version,) = threads.conn.execute("PRAGMA user_version").fetchone()
            check_format(version, file)
            threads.setup()
            threads.conn.execute("PRAGMA secure_delete = ON")
            threads.conn.execute(HISTORY_TABLE.format(binary="BLOB"))
            if version < FORMAT:
                threads.conn.execute(f"PRAGMA user_version = {FORMAT}")
    except (OSError, sqlite3.DatabaseError) as error:
        raise CitescoutError(
            f"Can't open the threads in {file}: {error}. "
            "Move the file aside, or set CITESCOUT_HOME to another place."
        ) from error
    return threads
