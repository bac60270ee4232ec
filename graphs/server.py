"""The graph factories that `langgraph.json` names, for `langgraph dev` and Studio.

This module must not postpone its annotations: the server reads them to call the factories.
"""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from langgraph_sdk.runtime import ServerRuntime

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.searcher import create_searcher
from citescout.config.loading import load_settings
from citescout.config.settings import Effort, Settings
from citescout.graphs.factory import create_dependencies, create_graph
from citescout.graphs.permissions import settings_for
from citescout.library import Library, open_library
from citescout.llm.models import ASSUMED_WINDOW, Model, choose_model

_lone_searcher = partial(create_searcher, alone=True)


@dataclass(frozen=True)
class Context:
    """What can be set for a run. Anything left empty comes from the server's own settings.

    A deployed server refuses whatever goes beyond those.
    """

    docs: str | None = None
    model: str | None = None
    searcher_model: str | None = None
    fanout: int | None = None
    effort: Effort | None = None
    max_tokens: int | None = None
    web: bool | None = None


async def coordinator(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="fanout")


async def direct(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="direct")


async def rag(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="rag")


async def files(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, create_graph, mode="files")


async def searcher(runtime: ServerRuntime[Context]) -> Graph:
    return await _serve(runtime, _lone_searcher)


async def _serve(
    runtime: ServerRuntime[Any], build: Callable[[Dependencies], Graph], **fixed: str
) -> Graph:
    context = runtime.execution_runtime and runtime.execution_runtime.context
    given = context if isinstance(context, dict) else asdict(context or Context())
    chosen = {name: given[name] for name in asdict(Context()) if given.get(name) not in (None, "")}
    # The server forbids file access on its event loop.
    is_run = runtime.execution_runtime is not None
    return await asyncio.to_thread(lambda: _graph(build, _settings(chosen, fixed), is_run))


def _settings(chosen: dict[str, Any], fixed: dict[str, str]) -> Settings:
    own = load_settings(**fixed)
    return settings_for(own if own.docs or own.index_url else own.updated({"docs": "docs"}), chosen)


@lru_cache(maxsize=32)  # a factory is called for every run and every request for a schema
def _graph(build: Callable[[Dependencies], Graph], settings: Settings, is_run: bool) -> Graph:
    if is_run:
        deps = create_dependencies(_library(settings.source()), settings)
    else:
        # Studio must be able to draw a graph and read its threads before anything is set up.
        model = Model(choose_model("none", settings).chat, "not chosen yet", ASSUMED_WINDOW)
        # The graph's shape needs a library but never searches it. This file stands in as the
        # docs because it is sure to exist, and opening a library indexes nothing.
        library = _library(Settings(docs=(Path(__file__),)))
        # With every node that a run may have, or a pause at one of them would go unseen.
        deps = Dependencies(library, Settings(mode=settings.mode, web=True), model, model)
    return build(deps).copy(update={"context_schema": Context})


@lru_cache(maxsize=8)
def _library(source: Settings) -> Library:
    return open_library(source)
