"""One question's hold on its thread, and the checkpointer that it runs with."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from threading import Lock

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.memory import InMemorySaver

from citescout.core.errors import ServiceError
from citescout.threads.archive import ARCHIVE, empty_archive, extended, shifted
from citescout.threads.history import GROWING, Piece, in_pieces, join, split
from citescout.threads.store import InWorkerThreads, ThreadStore, config_of, reading

POLL_SECONDS = 0.05
_UNSAVED = ("findings", "sources")
"""Most of a state's bytes, and cleared by the next question before anything reads them."""


class TurnSaver(InWorkerThreads, InMemorySaver):
    """Keeps a question's steps in memory, where a pause for approval resumes from.

    No other process goes on with a question, so the store is given only what would be missed
    after a crash: each step that adds to the ledger, and the last.
    """

    def __init__(self, store: ThreadStore, thread: str) -> None:
        super().__init__()
        self._store, self._thread = store, thread
        self._archive = empty_archive()
        self._pieces: list[Piece] = []
        self._stored: set[int] = set()
        """The numbers of the pieces that the store has, beyond the archive."""
        self._unsaved: tuple[Checkpoint, CheckpointMetadata] | None = None
        self._entries = 0
        self._is_closed = False
        self._saving = Lock()
        self.trouble = ""

    def open(self) -> None:
        with reading(self._thread):
            self._load()

    def _load(self) -> None:
        latest = self._store.latest(self._thread)
        state = latest.checkpoint["channel_values"] if latest else {}
        stored = self._store.pieces(self._thread, state.get(ARCHIVE, self._archive)["below"])
        state = join(stored, state)
        pieces = in_pieces(state, stored)
        self._archive = extended(state, list(takewhile(pieces.__contains__, stored)))
        self._pieces = [piece for piece in pieces if piece.number >= self._archive["below"]]
        self._stored = {piece.number for piece in stored if piece.number >= self._archive["below"]}
        if latest:
            rest = {key: value for key, value in state.items() if key not in GROWING}
            rest = shifted(rest, -self._archive["messages"]) | {ARCHIVE: self._archive}
            found = latest.checkpoint
            found["channel_values"] = join(self._pieces, rest)
            found["channel_versions"].setdefault(ARCHIVE, self.get_next_version(None, None))
            self._entries = _entries_in(found)
            super().put(config_of(self._thread), found, latest.metadata, found["channel_versions"])

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        if not config["configurable"]["checkpoint_ns"]:  # so it is not a searcher's
            with self._saving:
                self._unsaved = checkpoint, get_checkpoint_metadata(config, metadata)
                before, self._entries = self._entries, _entries_in(checkpoint)
                if self._entries > before:
                    self._save()
        return super().put(config, checkpoint, metadata, new_versions)

    def close(self) -> None:
        """What an interrupted run still does after this never reaches the store."""
        with self._saving:
            try:
                self._save()
            finally:
                self._is_closed = True
                self._forget()

    def _forget(self) -> None:
        """A finished run is garbage with cycles in it, which may lie for many questions."""
        self._pieces = []
        for held in (self.storage, self.writes, self.blobs):
            held.clear()

    def _save(self) -> None:
        if self._is_closed or self._unsaved is None:
            return
        checkpoint, metadata = self._unsaved
        state = {k: v for k, v in checkpoint["channel_values"].items() if k not in _UNSAVED}
        kept, rest = split(state, self._pieces)
        numbers = {piece.number for piece in kept}
        try:
            self._store.save(
                self._thread,
                {**checkpoint, "channel_values": shifted(rest, self._archive["messages"])},
                metadata,
                added=[piece for piece in kept if piece.number not in self._stored],
                dropped=self._stored - numbers,
            )
        except ServiceError as error:  # an answer that has been paid for is still worth showing
            if self._store.has_lost_its_locks:  # unless another question may have had the thread
                raise
            self.trouble = str(error)
        else:
            self._stored, self._unsaved, self.trouble = numbers, None, ""


def _entries_in(checkpoint: Checkpoint) -> int:
    return len(checkpoint["channel_values"].get("ledger", ()))


class LockedTurn(ABC):
    """A `ThreadTurn`, given a lock."""

    def __init__(self, store: ThreadStore, thread: str) -> None:
        self.store, self._thread = store, thread
        self.saver = TurnSaver(store, thread)

    @property
    def trouble(self) -> str:
        return self.saver.trouble

    def delete(self) -> None:
        try:
            self._acquire()
            self.store.delete_thread(self._thread)
        finally:
            self.__exit__()

    def __enter__(self) -> None:
        with self._releasing_on_failure():
            self._acquire()
            self.saver.open()

    def __exit__(self, *error: object) -> None:
        try:
            self.saver.close()
        finally:
            self._release()

    async def __aenter__(self) -> None:
        with self._releasing_on_failure():
            while not await self._try_acquire():
                await asyncio.sleep(POLL_SECONDS)
            await asyncio.to_thread(self.saver.open)

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.__exit__)

    @abstractmethod
    def _acquire(self) -> None: ...

    @abstractmethod
    async def _try_acquire(self) -> bool: ...

    @abstractmethod
    def _release(self) -> None:
        """Is also called if the lock was never acquired."""

    @contextmanager
    def _releasing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._release()
            raise
