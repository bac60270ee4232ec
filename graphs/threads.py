"""Threads on disk: LangGraph's checkpoints in one SQLite file."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from citescout.retrieval.errors import CitescoutError
from citescout.retrieval.places import data_dir

FORMAT = 1
"""The version of the state that a thread holds, kept as SQLite's `user_version`."""


class SqliteThreads(SqliteSaver):
    """One saver for both `invoke` and `ainvoke`, whichever event loop that runs on."""

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, *args, **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for checkpoint in await asyncio.to_thread(lambda: list(self.list(*args, **kwargs))):
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await asyncio.to_thread(self.put_writes, *args, **kwargs)


def open_threads(file: Path | None = None) -> SqliteThreads:
    file = file or data_dir() / "threads.sqlite"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(file, timeout=30, check_same_thread=False)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise CitescoutError(
                f"The threads in {file} have format {version}, and this citescout reads up to "
                f"{FORMAT}. Upgrade citescout."
            )
        threads = SqliteThreads(connection)
        threads.setup()
        if version < FORMAT:
            connection.execute(f"PRAGMA user_version = {FORMAT}")
    except (OSError, sqlite3.DatabaseError) as error:
        raise CitescoutError(
            f"Can't open the threads in {file}: {error}. "
            "Move the file aside, or set CITESCOUT_HOME to another place."
        ) from error
    return threads
