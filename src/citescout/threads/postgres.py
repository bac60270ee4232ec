"""Threads that several machines share: LangGraph's checkpoints in Postgres."""

import asyncio
import os
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha1
from threading import RLock
from typing import Any

from citescout.config.endpoint import Endpoint, needing_extra
from citescout.core.errors import ServiceError, UsageError
from citescout.threads.migrations import FORMAT, check_format
from citescout.threads.store import HISTORY_TABLE, ThreadStore
from citescout.threads.turn import POLL_SECONDS, LockedTurn

with needing_extra("postgres"):
    import psycopg
    from langgraph.checkpoint.postgres import PostgresSaver
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.rows import DictRow, dict_row

SCHEMA = "citescout"
"""Keeps the tables apart from those of any other LangGraph program in the same database."""

_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}


class PostgresThreads(ThreadStore, PostgresSaver):
    """One session with the server, opened on first use."""

    def __init__(self, url: Endpoint) -> None:
        super().__init__(None)  # type: ignore[arg-type]  # `_cursor` connects
        self._url = url
        self._session: psycopg.Connection[DictRow] | None = None
        self._opening = RLock()
        self.lock = RLock()  # type: ignore[assignment]  # a transaction holds it throughout

    def prepare(self) -> None:
        """Make or migrate the tables, one process at a time."""
        try:
            while not self.try_lock("setup"):
                time.sleep(POLL_SECONDS)
            if not self._rows("SELECT 1 FROM pg_namespace WHERE nspname = ?", SCHEMA):
                self._rows(f"CREATE SCHEMA {SCHEMA}")  # IF NOT EXISTS needs the right even so
            self._rows("CREATE TABLE IF NOT EXISTS thread_format (version integer PRIMARY KEY)")
            for (version,) in self._rows("SELECT version FROM thread_format"):
                check_format(version, self._url)
            self.setup()
            self._rows(HISTORY_TABLE.format(binary="BYTEA"))
            self._rows("INSERT INTO thread_format VALUES (?) ON CONFLICT DO NOTHING", FORMAT)
        finally:
            self.close()

    def names(self) -> list[str]:
        latest = 'max(checkpoint_id COLLATE "C")'
        query = f"SELECT thread_id FROM checkpoints GROUP BY 1 ORDER BY {latest} DESC"
        return [name for (name,) in self._rows(query)]

    def turn(self, thread: str) -> "PostgresTurn":
        return PostgresTurn(PostgresThreads(self._url), thread)

    @property
    def has_lost_its_locks(self) -> bool:
        return self._session is None or self._session.closed

    def try_lock(self, name: str) -> bool:
        """Held until the session ends.

        To wait inside the server would deadlock with the migrations, which wait for every query.
        """
        digest = sha1(f"{SCHEMA} {name}".encode(), usedforsecurity=False).digest()
        key = int.from_bytes(digest[:8], signed=True)
        return bool(self._rows("SELECT pg_try_advisory_lock(?::bigint)", key)[0][0])

    def close(self) -> None:
        with self._opening:
            if self._session:
                self._session.close()
            self._session = None

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._cursor() as cursor, cursor.connection.transaction():
            yield

    def _rows(self, query: str, *values: object) -> Sequence[Sequence[Any]]:
        with self._cursor() as cursor:
            cursor.execute(query.replace("?", "%s"), values)
            return [tuple(row.values()) for row in cursor] if cursor.description else []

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


class PostgresTurn(LockedTurn):
    """Saves through the session that holds the lock, so one that has lost it can't write."""

    store: PostgresThreads

    def __init__(self, threads: PostgresThreads, thread: str) -> None:
        super().__init__(threads, thread)
        self._name = f"thread {thread}"

    def _acquire(self) -> None:
        while not self.store.try_lock(self._name):
            time.sleep(POLL_SECONDS)

    async def _try_acquire(self) -> bool:
        return await asyncio.to_thread(self.store.try_lock, self._name)

    def _release(self) -> None:
        self.store.close()
