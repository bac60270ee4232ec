"""Puts questions to the graphs."""

import json
from asyncio import AbstractEventLoop
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, closing, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from threading import RLock
from typing import Any, cast

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import TypeAdapter

from citescout.agents.access import field_of
from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.extensions import Extensions
from citescout.config.settings import SOURCE_SETTINGS, Settings
from citescout.core.answer import Answer
from citescout.core.approval import AsyncApprove
from citescout.core.errors import UsageError
from citescout.core.events import Event
from citescout.core.queries import checked, checked_questions
from citescout.documents.scope import Scope
from citescout.graphs.factory import create_dependencies, create_graph
from citescout.graphs.interrupting import ainterruptible, interruptible
from citescout.graphs.options import AskOptions
from citescout.graphs.per_run import PerRunGraph
from citescout.graphs.resuming import Resumption
from citescout.graphs.streaming import QUIET, STREAMING, Translator
from citescout.graphs.survey import Input, create_survey
from citescout.graphs.survey_run import SurveyRun
from citescout.graphs.tracing import traced_for
from citescout.library import Library
from citescout.threads.sqlite import open_threads
from citescout.threads.store import ThreadStore, ThreadTurn

GRAPHS_KEPT = 16
_SCOPE = "scope"


@dataclass(frozen=True)
class QuestionRun:
    """One question, ready to be put."""

    graph: Graph
    input: dict[str, Any]
    config: RunnableConfig
    turn: "ThreadTurn | nullcontext[None]"
    """Held from the first step to the last."""
    approve: AsyncApprove | None = None
    response_format: Any = None
    context: Any = None

    def answer(self) -> Answer:
        *_, answer = self.events(QUIET)
        return cast(Answer, answer)

    async def aanswer(self) -> Answer:
        return cast(Answer, [event async for event in self.aevents(QUIET)][-1])

    def events(self, options: Mapping[str, Any] = STREAMING) -> Iterator[Event]:
        run, translator = Resumption(self.input, self.config, self.approve), Translator()
        graph = self._graph_for(options)
        with self.turn:
            while run.is_due:
                stream = graph.stream(run.input, run.config, context=self.context, **options)
                with closing(interruptible(stream)) as parts:
                    for part in parts:
                        yield from translator.events(part)
                run.resume(translator.take_interrupts())
        yield self._finished(translator.answer())

    async def aevents(self, options: Mapping[str, Any] = STREAMING) -> AsyncGenerator[Event, None]:
        run, translator = Resumption(self.input, self.config, self.approve), Translator()
        graph = self._graph_for(options)
        async with self.turn:
            while run.is_due:
                stream = graph.astream(run.input, run.config, context=self.context, **options)
                async with aclosing(ainterruptible(stream)) as parts:
                    async for part in parts:
                        for event in translator.events(part):
                            yield event
                await run.aresume(translator.take_interrupts())
        yield self._finished(translator.answer())

    def _graph_for(self, options: Mapping[str, Any]) -> Graph:
        """A `Draft` says that it is one, so only whoever reads events is given any."""
        return self.graph.copy({"shows_drafts": options is STREAMING})

    def _finished(self, answer: Answer) -> Answer:
        if not isinstance(self.turn, nullcontext) and self.turn.trouble:
            lost = f"This question was not saved in its thread. {self.turn.trouble}"
            answer = replace(answer, warnings=[*answer.warnings, lost])
        return _in_schema(answer, self.response_format)


class Runner:
    """Keeps a graph for each combination of settings that has lately been asked with."""

    def __init__(self, library: Library, settings: Settings, extensions: Extensions) -> None:
        self._library = library
        self._settings = settings
        self._extensions = extensions
        self._graphs: list[tuple[object, tuple[Graph, Scope]]] = []  # a chat model has no hash
        self._lock = RLock()

    def graph(
        self,
        options: AskOptions,
        loop: AbstractEventLoop | None = None,
        create: Callable[[Dependencies], Graph] = create_graph,
    ) -> Graph:
        """A client's connections belong to the event loop that opened them, so each has a graph."""
        settings = self._settings.updated(options.settings)
        for name in (*SOURCE_SETTINGS, "threads_url"):
            if getattr(settings, name) != getattr(self._settings, name):
                raise UsageError(f"{name} can't change for one question. Make another Scout.")

        def build(scope: Scope, _: object = None) -> tuple[Graph, Scope]:
            wanted = create, settings, options.response_format, loop, scope
            with self._lock:
                built = next((built for key, built in self._graphs if key == wanted), None)
                if built is None:
                    extensions = replace(self._extensions, response_format=options.response_format)
                    deps = create_dependencies(self._library.within(scope), settings, extensions)
                    built = create(deps), deps.library.scope
                others = (each for each in self._graphs if each[1] is not built)
                self._graphs = [(wanted, built), *others][:GRAPHS_KEPT]
                return built

        traced = partial(traced_for, self._extensions, mode=settings.mode)
        return PerRunGraph.shaped_like(build(Scope())[0], build).copy({"traced": traced})

    def prepare(
        self, question: str, options: AskOptions, loop: AbstractEventLoop | None = None
    ) -> QuestionRun:
        messages = {"messages": [HumanMessage(checked(question))]}
        settings, approve = self._settings.updated(options.settings), options.approve
        own = RunnableConfig()
        held: ThreadTurn | nullcontext[None] = nullcontext()
        saver: BaseCheckpointSaver[str] | None = None
        in_config = field_of((options.config or {}).get("configurable"), "thread_id")
        if (name := in_config if options.thread is None else options.thread) is not None:
            if not (thread := str(name).encode(errors="replace").decode()).strip():
                raise UsageError("The thread's name is empty. Give a name, or leave it out.")
            with self._lock:
                held = self._threads.turn(thread)
            options = _in_threads_scope(held.store, thread, options)
            notes = {"docs": self._library.source.identity, _SCOPE: _scope_of(options)}
            own = RunnableConfig(configurable={"thread_id": thread}, metadata=notes)
            saver = held.saver
        elif approve:  # only a saved run can be resumed
            own, saver = RunnableConfig(configurable={"thread_id": "unnamed"}), InMemorySaver()
        graph = self.graph(options, loop)
        if settings.web and approve is None:
            raise UsageError(
                "Each call to the web needs approval. Give approve=, a function that takes a "
                "WebCall and returns True, False or other arguments."
            )
        graph = graph.copy(update={"checkpointer": saver})
        config = merge_configs(options.config, own)
        return QuestionRun(
            graph, messages, config, held, approve, options.response_format, options.context
        )

    def prepare_survey(
        self,
        questions: str | Sequence[str],
        fresh: bool,
        options: AskOptions,
        loop: AbstractEventLoop | None = None,
    ) -> SurveyRun:
        given = Input(questions=checked_questions(questions), fresh=fresh)
        options = replace(options, others={**options.others, "web": False})
        graph = self.graph(options, loop, create_survey).copy({"checkpointer": False})
        return SurveyRun(graph, given, options.config or {}, options.context)

    @cached_property
    def _threads(self) -> ThreadStore:
        return open_threads(self._settings.threads_url)


def _in_threads_scope(threads: ThreadStore, thread: str, options: AskOptions) -> AskOptions:
    """A follow-up that names no scope has that of the question before it."""
    configurable = (options.config or {}).get("configurable") or {}
    if any(field_of(each, "scope") is not None for each in (configurable, options.context)):
        return options
    if (named := options.settings.get("scope")) is not None:  # the graph remembers one too
        config = merge_configs(options.config, {"configurable": {"scope": named}})
        return replace(options, config=config)
    stored = threads.latest(thread)
    scope = json.loads(str(stored.metadata.get(_SCOPE, "null"))) if stored else None
    return replace(options, others={**options.others, "scope": scope})


def _scope_of(options: AskOptions) -> str:
    """As a string, which is what checkpoints keep of a run's metadata."""
    return json.dumps(Settings().updated({"scope": options.settings.get("scope")}).scope)


def _in_schema(answer: Answer, response_format: Any) -> Answer:
    """The state holds only plain data, so the user's own type is made here."""
    schema = getattr(response_format, "schema", None)  # of one of LangChain's strategies
    schema = response_format if isinstance(response_format, type) else schema
    if answer.structured is None or not isinstance(schema, type):
        return answer
    return replace(answer, structured=TypeAdapter(schema).validate_python(answer.structured))
