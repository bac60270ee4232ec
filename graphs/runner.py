"""Puts questions to the graphs."""

import json
from asyncio import AbstractEventLoop
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from threading import RLock
from typing import Any

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig

from citescout.agents.kit import Graph
from citescout.agents.settings import Settings
from citescout.graphs.factory import create_graph, create_kit
from citescout.graphs.streaming import STREAMING, Translator
from citescout.graphs.threads import SqliteThreads, ThreadTurn, open_threads
from citescout.middleware.answer import Answer
from citescout.middleware.events import Event
from citescout.retrieval.errors import UsageError
from citescout.retrieval.library import Library
from citescout.retrieval.queries import checked

GRAPHS_KEPT = 16


@dataclass(frozen=True)
class Run:
    """One question, ready to be put."""

    graph: Graph
    input: dict[str, Any]
    config: RunnableConfig
    turn: "ThreadTurn | nullcontext[None]"
    """Held from the first step to the last."""

    def answer(self) -> Answer:
        with self.turn:
            return Answer.from_dict(self.graph.invoke(self.input, self.config)["answer"])

    async def aanswer(self) -> Answer:
        async with self.turn:
            return Answer.from_dict((await self.graph.ainvoke(self.input, self.config))["answer"])

    def events(self) -> Iterator[Event]:
        translator = Translator()
        with self.turn:
            for part in self.graph.stream(self.input, self.config, **STREAMING):
                yield from translator.events(part)
        yield translator.answer()

    async def aevents(self) -> AsyncIterator[Event]:
        translator = Translator()
        async with self.turn:
            async for part in self.graph.astream(self.input, self.config, **STREAMING):
                for event in translator.events(part):
                    yield event
        yield translator.answer()


class Runner:
    """Keeps a graph for each combination of settings that has lately been asked with."""

    def __init__(self, library: Library, settings: Settings) -> None:
        self._library = library
        self._settings = settings
        self._graphs: list[tuple[object, Graph]] = []  # not a dict: a chat model has no hash
        self._lock = RLock()

    def graph(self, changes: Mapping[str, Any], loop: AbstractEventLoop | None = None) -> Graph:
        """A client's connections belong to the event loop that opened them, so each has a graph."""
        settings = self._settings.updated(changes)
        if settings.source() != self._settings.source():
            raise UsageError("The documents can't change for one question. Make another Scout.")
        with self._lock:
            graph = next((graph for key, graph in self._graphs if key == (settings, loop)), None)
            if graph is None:
                graph = create_graph(create_kit(self._library, settings))
                self._graphs = [((settings, loop), graph), *self._graphs][:GRAPHS_KEPT]
            return graph

    def prepare(
        self,
        question: str,
        thread: str | None,
        changes: Mapping[str, Any],
        loop: AbstractEventLoop | None = None,
    ) -> Run:
        messages = {"messages": [HumanMessage(checked(question))]}
        graph = self.graph(changes, loop)
        if thread is None:
            return Run(graph, messages, {}, nullcontext())
        if not (thread := str(thread).encode(errors="replace").decode()).strip():
            raise UsageError("The thread's name is empty. Give a name, or leave it out.")
        with self._lock:
            threads = self._threads
        config = RunnableConfig(
            configurable={"thread_id": thread}, metadata={"docs": self._library.folder.identity}
        )
        return Run(
            graph.copy(update={"checkpointer": threads}), messages, config, threads.turn(thread)
        )

    @cached_property
    def _threads(self) -> SqliteThreads:
        return open_threads()
