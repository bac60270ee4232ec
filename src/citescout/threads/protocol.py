"""The seam between the graphs and where threads are kept: SQLite on disk, or Postgres."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Protocol

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from citescout.core.errors import CitescoutError

FORMAT = 1
"""The version of the state that a thread holds."""


class ThreadTurn(Protocol):
    """Makes questions on one thread wait for each other, across processes too.

    Two at once would each continue from the same point, and one of them would be lost.
    """

    trouble: str
    """Once it has ended, why the turn was not saved; empty if it was."""

    @property
    def saver(self) -> BaseCheckpointSaver[str]:
        """The checkpointer to use while the turn is held."""

    def __enter__(self) -> None: ...

    def __exit__(self, *error: object) -> None: ...

    async def __aenter__(self) -> None: ...

    async def __aexit__(self, *error: object) -> None: ...


class ThreadStore(Protocol):
    def names(self) -> list[str]:
        """The most recently used first."""

    def turn(self, thread: str) -> ThreadTurn: ...

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None: ...

    def delete_thread(self, thread_id: str) -> None: ...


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


def check_format(version: int, place: object) -> None:
    if version > FORMAT:
        raise CitescoutError(
            f"The threads in {place} have format {version}, and this citescout reads up "
            f"to {FORMAT}. Upgrade citescout."
        )
