"""What keeping threads is, whether in SQLite or in Postgres.

A thread is one LangGraph checkpoint, which has its latest question, and rows of `history`, which
have the earlier ones. LangGraph's own `DeltaChannel` would need every step's checkpoint kept.
"""

import asyncio
import shlex
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

from citescout.core.errors import ServiceError
from citescout.threads.archive import ARCHIVE
from citescout.threads.history import Piece, join

HISTORY_TABLE = """CREATE TABLE IF NOT EXISTS history (
    thread_id TEXT NOT NULL, number INTEGER NOT NULL, channel TEXT NOT NULL,
    type TEXT NOT NULL, value {binary} NOT NULL, PRIMARY KEY (thread_id, number)
)"""


class DamagedThreadError(ServiceError):
    """One thread can't be read, though the others can."""


class ThreadTurn(Protocol):
    """Makes questions on one thread wait for each other, across processes too.

    Two at once would each continue from the same point, and one of them would be lost.
    """

    @property
    def store(self) -> "ThreadStore":
        """The one that it writes through."""

    @property
    def saver(self) -> BaseCheckpointSaver[str]:
        """The checkpointer to use while the turn is held."""

    @property
    def trouble(self) -> str:
        """Once it has ended, why the turn was not saved; empty if it was."""

    def delete(self) -> None:
        """Waits for the turn, and deletes the thread without reading it."""

    def __enter__(self) -> None: ...

    def __exit__(self, *error: object) -> None: ...

    async def __aenter__(self) -> None: ...

    async def __aexit__(self, *error: object) -> None: ...


class InWorkerThreads(BaseCheckpointSaver[str]):
    """Makes one saver serve both `invoke` and `ainvoke`, whichever event loop that runs on."""

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, *args, **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for checkpoint in await asyncio.to_thread(lambda: list(self.list(*args, **kwargs))):
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await asyncio.to_thread(self.put_writes, *args, **kwargs)


class ThreadStore(InWorkerThreads, ABC):
    """Mixed into one of LangGraph's savers. Every failure is a `ServiceError`."""

    @abstractmethod
    def names(self) -> list[str]:
        """The most recently used first."""

    @abstractmethod
    def turn(self, thread: str) -> ThreadTurn: ...

    @abstractmethod
    def _transaction(self) -> AbstractContextManager[object]:
        """All that is written inside it, by LangGraph's methods too, is kept or none is."""

    @abstractmethod
    def _rows(self, query: str, *values: object) -> Sequence[Sequence[Any]]:
        """Runs a query that has a `?` for each value."""

    @property
    def has_lost_its_locks(self) -> bool:
        return False

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        """With the whole thread in its state."""
        with reading(thread := config["configurable"]["thread_id"]):
            stored = super().get_tuple(config)
            if stored and not config["configurable"].get("checkpoint_ns"):
                state = stored.checkpoint["channel_values"]
                state.pop(ARCHIVE, None)
                stored.checkpoint["channel_values"] = join(self.pieces(thread), state)
            return stored

    def latest(self, thread: str) -> CheckpointTuple | None:
        """The checkpoint alone."""
        with reading(thread):
            return super().get_tuple(config_of(thread))

    def pieces(self, thread: str, first: int = 0) -> list[Piece]:
        columns = "number, channel, type, value"
        query = f"SELECT {columns} FROM history WHERE thread_id = ? AND number >= ? ORDER BY 1"
        return [
            Piece(number, key, self.serde.loads_typed((kind, value)))
            for number, key, kind, value in self._rows(query, thread, first)
        ]

    def save(
        self,
        thread: str,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        *,
        added: Iterable[Piece],
        dropped: Collection[int],
    ) -> None:
        """Replace the thread's checkpoint and change its pieces, all at once."""
        with self._transaction():
            for number in dropped:
                self._rows("DELETE FROM history WHERE thread_id = ? AND number = ?", thread, number)
            for piece in added:
                row = thread, piece.number, piece.key, *self.serde.dumps_typed(piece.value)
                self._rows("INSERT INTO history VALUES (?, ?, ?, ?, ?)", *row)
            super().delete_thread(thread)
            self.put(config_of(thread), checkpoint, metadata, checkpoint["channel_versions"])

    def delete_thread(self, thread_id: str) -> None:
        with self._transaction():
            self._rows("DELETE FROM history WHERE thread_id = ?", thread_id)
            super().delete_thread(thread_id)


@contextmanager
def reading(thread: str) -> Iterator[None]:
    """A row that is damaged can't be decoded, or decodes to a value of the wrong shape."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, NotImplementedError) as error:
        raise DamagedThreadError(
            f"The thread {thread!r} is damaged. Use another, or remove it with "
            f"`citescout trace {shlex.quote(thread)} --delete`."
        ) from error


def config_of(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
