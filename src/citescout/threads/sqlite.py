"""Opens the threads, which by default are LangGraph's checkpoints in one SQLite file."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from citescout.config.dirs import data_dir
from citescout.config.endpoint import Endpoint
from citescout.core.errors import CitescoutError, ServiceError, UsageError
from citescout.threads.protocol import FORMAT, InWorkerThreads, ThreadStore, check_format


class SqliteThreads(InWorkerThreads, SqliteSaver):
    """The format is kept as SQLite's `user_version`."""

    def __init__(self, file: Path) -> None:
        super().__init__(sqlite3.connect(file, timeout=60, check_same_thread=False))
        self.file = file
        self.unsaved: dict[str, str] = {}
        """For each thread whose turn couldn't be written, the reason."""

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        try:
            with super().cursor(transaction) as cursor:
                yield cursor
        except sqlite3.Error as error:
            raise ServiceError(
                f"Can't use the threads in {self.file}: {error}. If the disk is full, make room. "
                "If the file is damaged, move it aside."
            ) from error

    def put(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        with self.noting_failure(config["configurable"]["thread_id"]):
            return super().put(config, *args, **kwargs)
        return config

    def put_writes(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> None:
        with self.noting_failure(config["configurable"]["thread_id"]):
            super().put_writes(config, *args, **kwargs)

    @contextmanager
    def noting_failure(self, thread: str) -> Iterator[None]:
        """An answer that has been paid for is worth showing even if it can't be kept."""
        try:
            yield
        except ServiceError as error:
            self.unsaved[thread] = str(error)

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
        self.trouble = ""
        name = sha1(thread.encode(), usedforsecurity=False).hexdigest()[:16]
        self._lock = FileLock(threads.file.parent / "locks" / name, thread_local=False)

    def __enter__(self) -> None:
        try:
            self._lock.acquire()
        except RuntimeError as error:  # the lock's word for waiting on oneself
            raise UsageError(
                f"The thread {self._thread!r} is held by a stream that was left unfinished. "
                "Read that to its end, or call its close()."
            ) from error

    def __exit__(self, *error: object) -> None:
        try:
            with self.saver.noting_failure(self._thread):
                self.saver.keep_latest(self._thread)
            self.trouble = self.saver.unsaved.pop(self._thread, "")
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
