"""Puts questions to the graphs."""

from asyncio import AbstractEventLoop
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from threading import RLock
from typing import Any, cast

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from citescout.agents.dependencies import Graph
from citescout.config.settings import Settings
from citescout.core.answer import Answer
from citescout.core.approval import AsyncApprove
from citescout.core.errors import UsageError
from citescout.core.events import Event
from citescout.core.queries import checked
from citescout.graphs.factory import create_dependencies, create_graph
from citescout.graphs.resuming import Resumption
from citescout.graphs.streaming import QUIET, STREAMING, Translator
from citescout.library import Library
from citescout.threads.protocol import ThreadStore, ThreadTurn
from citescout.threads.sqlite import open_threads

GRAPHS_KEPT = 16


@dataclass(frozen=True)
class Run:
    """One question, ready to be put."""

    graph: Graph
    input: dict[str, Any]
    config: RunnableConfig
    turn: "ThreadTurn | nullcontext[None]"
    """Held from the first step to the last."""
    approve: AsyncApprove | None = None

    def answer(self) -> Answer:
        *_, answer = self.events(QUIET)
        return cast(Answer, answer)

    async def aanswer(self) -> Answer:
        return cast(Answer, [event async for event in self.aevents(QUIET)][-1])

    def events(self, options: Mapping[str, Any] = STREAMING) -> Iterator[Event]:
        run, translator = Resumption(self.input, self.config, self.approve), Translator()
        with self.turn:
            while run.is_due:
                for part in self.graph.stream(run.input, run.config, **options):
                    yield from translator.events(part)
                run.resume(translator.take_interrupts())
        yield translator.answer()

    async def aevents(self, options: Mapping[str, Any] = STREAMING) -> AsyncIterator[Event]:
        run, translator = Resumption(self.input, self.config, self.approve), Translator()
        async with self.turn:
            while run.is_due:
                async for part in self.graph.astream(run.input, run.config, **options):
                    for event in translator.events(part):
                        yield event
                await run.aresume(translator.take_interrupts())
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
        if settings.threads_url != self._settings.threads_url:
            raise UsageError("threads_url can't change for one question. Make another Scout.")
        with self._lock:
            graph = next((graph for key, graph in self._graphs if key == (settings, loop)), None)
            if graph is None:
                graph = create_graph(create_dependencies(self._library, settings))
                self._graphs = [((settings, loop), graph), *self._graphs][:GRAPHS_KEPT]
            return graph

    def prepare(
        self,
        question: str,
        thread: str | None,
        changes: Mapping[str, Any],
        approve: AsyncApprove | None = None,
        loop: AbstractEventLoop | None = None,
    ) -> Run:
        messages = {"messages": [HumanMessage(checked(question))]}
        graph = self.graph(changes, loop)
        web = self._settings.updated(changes).web
        if web and approve is None:
            raise UsageError(
                "Each call to the web needs approval. Give approve=, a function that takes a "
                "WebCall and returns True, False or other arguments."
            )
        if thread is None and web:  # only a saved run can be resumed
            graph = graph.copy(update={"checkpointer": InMemorySaver()})
            unnamed = RunnableConfig(configurable={"thread_id": "unnamed"})
            return Run(graph, messages, unnamed, nullcontext(), approve)
        if thread is None:
            return Run(graph, messages, {}, nullcontext())
        if not (thread := str(thread).encode(errors="replace").decode()).strip():
            raise UsageError("The thread's name is empty. Give a name, or leave it out.")
        with self._lock:
            turn = self._threads.turn(thread)
        config = RunnableConfig(
            configurable={"thread_id": thread}, metadata={"docs": self._library.source.identity}
        )
        return Run(graph.copy(update={"checkpointer": turn.saver}), messages, config, turn, approve)

    @cached_property
    def _threads(self) -> ThreadStore:
        return open_threads(self._settings.threads_url)
