"""Threads that several machines share: LangGraph's checkpoints in Postgres."""

import asyncio
import os
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1
from threading import RLock
from typing import Any

from citescout.config.endpoint import Endpoint, needing_extra
from citescout.core.errors import ServiceError, UsageError
from citescout.threads.protocol import FORMAT, InWorkerThreads, check_format

with needing_extra("postgres"):
    import psycopg
    from langgraph.checkpoint.postgres import PostgresSaver
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.rows import DictRow, dict_row

SCHEMA = "citescout"
"""Keeps the tables apart from those of any other LangGraph program in the same database."""

_POLL_SECONDS = 0.05
_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}


class PostgresThreads(InWorkerThreads, PostgresSaver):
    """One session with the server, opened on first use. Every failure is a `ServiceError`."""

    def __init__(self, url: Endpoint) -> None:
        super().__init__(None)  # type: ignore[arg-type]  # `_cursor` connects
        self._url = url
        self._session: psycopg.Connection[DictRow] | None = None
        self._opening = RLock()

    def prepare(self) -> None:
        """Make or migrate the tables, one process at a time."""
        try:
            while not self.try_lock("setup"):
                time.sleep(_POLL_SECONDS)
            if not self._rows("SELECT 1 FROM pg_namespace WHERE nspname = %s", SCHEMA):
                self._rows(f"CREATE SCHEMA {SCHEMA}")  # IF NOT EXISTS needs the right even so
            self._rows("CREATE TABLE IF NOT EXISTS thread_format (version integer PRIMARY KEY)")
            for row in self._rows("SELECT version FROM thread_format"):
                check_format(row["version"], self._url)
            self.setup()
            self._rows("INSERT INTO thread_format VALUES (%s) ON CONFLICT DO NOTHING", FORMAT)
        finally:
            self.close()

    def names(self) -> list[str]:
        latest = 'max(checkpoint_id COLLATE "C")'
        query = f"SELECT thread_id FROM checkpoints GROUP BY 1 ORDER BY {latest} DESC"
        return [row["thread_id"] for row in self._rows(query)]

    def turn(self, thread: str) -> "PostgresTurn":
        return PostgresTurn(PostgresThreads(self._url), thread)

    def try_lock(self, name: str) -> bool:
        """Held until the session ends.

        To wait inside the server would deadlock with the migrations, which wait for every query.
        """
        digest = sha1(f"{SCHEMA} {name}".encode(), usedforsecurity=False).digest()
        key = int.from_bytes(digest[:8], signed=True)
        return bool(self._rows("SELECT pg_try_advisory_lock(%s::bigint) AS held", key)[0]["held"])

    def close(self) -> None:
        with self._opening:
            if self._session:
                self._session.close()
            self._session = None

    def _rows(self, query: str, *values: object) -> list[DictRow]:
        with self._cursor() as cursor:
            cursor.execute(query, values)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[psycopg.Cursor[DictRow]]:
        """A session that breaks is not opened again, since its locks have gone with it."""
        try:
            with self._opening:
                self.conn = self._session = self._session or self._connect()
            with super()._cursor(pipeline=pipeline) as cursor:
                yield cursor
        except psycopg.Error as error:
            cause = self._url.scrubbed(str(error).split("\n")[0], os.environ.get("PGPASSWORD", ""))
            raise ServiceError(
                f"Can't use the threads in {self._url} ({cause}). "
                "Check the URL, the server, and the user's password and rights."
            ) from None

    def _connect(self) -> psycopg.Connection[DictRow]:
        try:
            options: dict[str, Any] = conninfo_to_dict(self._url.url)
        except psycopg.ProgrammingError:  # whose message quotes the URL
            raise UsageError(
                f"Postgres can't read the URL for {self._url}. "
                "Check its options, and percent-encode the password."
            ) from None
        defaults = {n: v for n, v in _TIMEOUTS.items() if f"PG{n.upper()}" not in os.environ}
        options = defaults | options
        session = psycopg.connect(autocommit=True, row_factory=dict_row, **options)
        weakref.finalize(self, session.close)
        # The keepalives let the server free the locks of a machine that has vanished.
        session.execute(
            f"SET search_path = {SCHEMA}; SET tcp_keepalives_idle = 30; "
            "SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
        )
        return session


class PostgresTurn:
    """Saves through the session that holds the lock, so one that has lost it can't write."""

    def __init__(self, saver: PostgresThreads, thread: str) -> None:
        self.saver, self._thread = saver, thread
        self.trouble = ""  # a failure raises, since it may mean that the lock has gone

    def __enter__(self) -> None:
        with self._closing_on_failure():
            while not self._take():
                time.sleep(_POLL_SECONDS)

    def __exit__(self, *error: object) -> None:
        try:
            self.saver.prune([self._thread])  # each checkpoint holds the whole thread
        finally:
            self.saver.close()

    async def __aenter__(self) -> None:
        with self._closing_on_failure():
            while not await asyncio.to_thread(self._take):
                await asyncio.sleep(_POLL_SECONDS)

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.__exit__)

    def _take(self) -> bool:
        return self.saver.try_lock(f"thread {self._thread}")

    @contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.saver.close()
            raise
