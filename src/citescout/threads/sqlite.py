"""Opens the threads, which by default are LangGraph's checkpoints in one SQLite file."""

import asyncio
import sqlite3
from hashlib import sha1
from pathlib import Path

from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver

from citescout.config.dirs import data_dir
from citescout.config.endpoint import Endpoint
from citescout.core.errors import CitescoutError
from citescout.threads.protocol import FORMAT, InWorkerThreads, ThreadStore, check_format


class SqliteThreads(InWorkerThreads, SqliteSaver):
    """The format is kept as SQLite's `user_version`."""

    def __init__(self, file: Path) -> None:
        super().__init__(sqlite3.connect(file, timeout=60, check_same_thread=False))
        self.file = file

    def names(self) -> list[str]:
        query = "SELECT thread_id FROM checkpoints GROUP BY 1 ORDER BY max(checkpoint_id) DESC"
        with self.cursor(transaction=False) as cursor:
            return [name for (name,) in cursor.execute(query)]

    def turn(self, thread: str) -> "SqliteTurn":
        return SqliteTurn(self, thread)

    def keep_latest(self, thread: str) -> None:
        """Each checkpoint holds the whole thread, so the earlier ones are only dead weight."""
        latest = (
            "SELECT max(checkpoint_id) FROM checkpoints "
            "WHERE thread_id = :id AND checkpoint_ns = ''"
        )
        with self.cursor() as cursor:
            for table in ("writes", "checkpoints"):
                cursor.execute(
                    f"DELETE FROM {table} WHERE thread_id = :id AND checkpoint_id < ({latest})",
                    {"id": thread},
                )


class SqliteTurn:
    def __init__(self, threads: SqliteThreads, thread: str) -> None:
        self.saver, self._thread = threads, thread
        name = sha1(thread.encode(), usedforsecurity=False).hexdigest()[:16]
        self._lock = FileLock(threads.file.parent / "locks" / name, thread_local=False)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        try:
            self.saver.keep_latest(self._thread)
        finally:
            self._lock.release()

    async def __aenter__(self) -> None:
        while not self._lock.is_locked:
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                await asyncio.sleep(0.05)

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.__exit__)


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
            if version < FORMAT:
                threads.conn.execute(f"PRAGMA user_version = {FORMAT}")
    except (OSError, sqlite3.DatabaseError) as error:
        raise CitescoutError(
            f"Can't open the threads in {file}: {error}. "
            "Move the file aside, or set CITESCOUT_HOME to another place."
        ) from error
    return threads
