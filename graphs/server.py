"""The graph factories that `langgraph.json` names, for `langgraph dev` and Studio.

This module must not postpone its annotations: the server reads them to call the factories.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

from langgraph_sdk.runtime import ServerRuntime
from pydantic import Field

from citescout.agents.access import USER
from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.searcher import create_searcher
from citescout.config.loading import export_dotenv, load_settings
from citescout.config.settings import Effort, Mode, Settings
from citescout.documents.scope import Scope
from citescout.graphs.factory import create_dependencies, create_graph
from citescout.graphs.per_run import PerRunGraph
from citescout.graphs.permissions import settings_for
from citescout.graphs.survey import create_survey
from citescout.graphs.tracing import with_lean_trace
from citescout.library import Library, open_library
from citescout.llm.models import ASSUMED_WINDOW, Model, choose_model
from citescout.middleware.state import QuestionState

_Build = Callable[[Dependencies], Graph]

_OUTPUT = ["messages", "answer", "usage"]
_OURS = QuestionState.__annotations__.keys()
_standalone_searcher = partial(create_searcher, standalone=True)


def _about(name: str) -> Any:
    (setting,) = (setting for setting in fields(Settings) if setting.name == name)
    return Field(description=setting.metadata["about"])


@dataclass(frozen=True)
class Context:
    """What can be set for a run. Anything left empty comes from the server's own settings.

    A deployed server refuses whatever goes beyond those.
    """

    docs: Annotated[str | None, _about("docs")] = None
    model: Annotated[str | None, _about("model")] = None
    searcher_model: Annotated[str | None, _about("searcher_model")] = None
    fanout: Annotated[int | None, _about("fanout")] = None
    effort: Annotated[Effort | None, _about("effort")] = None
    max_tokens: Annotated[int | None, _about("max_tokens")] = None
    web: Annotated[bool | None, _about("web")] = None
    paths: Annotated[list[str] | None, _about("paths")] = None
    scope: Annotated[list[str] | None, _about("scope")] = None


_CHOICES = [field.name for field in fields(Context) if field.name != "scope"]


async def coordinator(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="fanout")


async def direct(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="direct")


async def rag(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="rag")


async def files(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="files")


async def searcher(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, _standalone_searcher)


async def survey(runtime: ServerRuntime[Context]) -> Graph:
    graph = await _serve(runtime, create_survey)
    if runtime.execution_runtime is None:
        return graph
    own = await asyncio.to_thread(_settings, {}, {})
    return graph.with_config(max_concurrency=own.concurrency)


@dataclass(frozen=True)
class ScopeContext:
    """All that a caller may set for a run of someone's own `Scout`."""

    scope: Annotated[list[str] | None, _about("scope")] = None


def factory_of(
    own: Callable[[], Graph], context_schema: type | None
) -> Callable[..., Awaitable[Graph]]:
    """A factory like those above, for the graph of someone's own `Scout`."""

    async def factory(runtime: ServerRuntime[Any]) -> Graph:
        graph = await asyncio.to_thread(own)
        keys = [key for key in graph.output_channels if key in _OUTPUT or key not in _OURS]
        graph = _showing(graph, keys, context_schema or ScopeContext)
        return _for_user(graph, runtime)

    return factory


async def _serve(runtime: ServerRuntime[Any], build: _Build, **fixed: str) -> Graph:
    def for_run(scope: Scope, chosen: Mapping[str, Any]) -> tuple[Graph, Scope]:
        return _for_running(build, _settings(chosen, fixed), scope)

    def make() -> Graph:
        mode = Settings().updated(fixed).mode
        graph = PerRunGraph.shaped_like(_for_reading(build, mode), for_run, _CHOICES)
        return _for_user(graph.copy({"traced": partial(with_lean_trace, mode=mode)}), runtime)

    return await asyncio.to_thread(make)  # the server forbids file access on its event loop


def _for_user(graph: Graph, runtime: ServerRuntime[Any]) -> Graph:
    if runtime.execution_runtime is None:
        return graph
    return graph.with_config({"configurable": {USER: runtime.user}})


def _settings(chosen: Mapping[str, Any], fixed: dict[str, str]) -> Settings:
    export_dotenv(None)
    own = load_settings(**fixed).long_lived()
    return settings_for(own if own.docs or own.index_url else own.updated({"docs": "docs"}), chosen)


@lru_cache(maxsize=32)
def _for_running(build: _Build, settings: Settings, scope: Scope) -> tuple[Graph, Scope]:
    """The run's scope narrows the operator's."""
    deps = create_dependencies(_library(settings.source()).within(scope), settings)
    return build(deps), deps.library.scope


@lru_cache(maxsize=8)
def _for_reading(build: _Build, mode: Mode) -> Graph:
    """Studio must be able to draw a graph and read its threads before anything is set up."""
    model = Model(choose_model("none", Settings()).chat, "not chosen yet", ASSUMED_WINDOW)
    # The graph's shape needs a library but never searches it. This file stands in as the
    # docs because it is sure to exist, and opening a library indexes nothing.
    library = _library(Settings(docs=(Path(__file__),)))
    # With every node that a run may have, or a pause at one of them would go unseen.
    return _served(build, Dependencies(library, Settings(mode=mode, web=True), model, model))


def _served(build: _Build, deps: Dependencies) -> Graph:
    graph = build(deps)
    keys = {_standalone_searcher: ["messages", "findings"], create_survey: ["survey"]}.get(
        build, _OUTPUT
    )
    return _showing(graph, keys + ["todos"] * ("todos" in graph.channels), Context)


def _showing(graph: Graph, keys: list[str], context_schema: type) -> Graph:
    """The rest of the state is stored with the thread, and is too large to send."""
    shown = {"context_schema": context_schema, "output_channels": keys, "stream_channels": keys}
    return graph.copy(update=shown)


@lru_cache(maxsize=8)
def _library(source: Settings) -> Library:
    return open_library(source)
