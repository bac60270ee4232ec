"""The graph factories that `langgraph.json` names, for `langgraph dev` and Studio.

This module must not postpone its annotations: the server reads them to call the factories.
"""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from functools import lru_cache, partial, reduce
from pathlib import Path
from typing import Annotated, Any

from langgraph_sdk.runtime import ServerRuntime
from pydantic import Field

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.searcher import create_searcher
from citescout.config.loading import load_settings
from citescout.config.settings import Effort, Mode, Settings
from citescout.graphs.factory import create_dependencies, create_graph
from citescout.graphs.permissions import settings_for
from citescout.graphs.tracing import with_lean_trace
from citescout.library import Library, open_library
from citescout.llm.models import ASSUMED_WINDOW, Model, choose_model

USER_SCOPE = "docs_scope"
"""The field of an authenticated user that limits what their runs may see."""

_Build = Callable[[Dependencies], Graph]

_OUTPUT = ["messages", "answer", "usage"]
_lone_searcher = partial(create_searcher, alone=True)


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


async def _serve(runtime: ServerRuntime[Any], build: _Build, **fixed: str) -> Graph:
    context = runtime.execution_runtime and runtime.execution_runtime.context
    given = context if isinstance(context, dict) else asdict(context or Context())
    chosen = {name: given[name] for name in asdict(Context()) if given.get(name) not in (None, "")}
    chosen.pop("scope", None)
    scopes = [_user_scope(runtime.user), given.get("scope")]
    is_run = runtime.execution_runtime is not None

    def make() -> Graph:
        settings = _settings(chosen, fixed)
        if not is_run:
            return _for_reading(build, settings.mode)
        checked = tuple(Settings().updated({"scope": scope}).scope for scope in scopes)
        graph = _for_running(build, settings, checked)
        return graph.with_config(with_lean_trace({}, settings.mode))

    return await asyncio.to_thread(make)  # the server forbids file access on its event loop


def _user_scope(user: Any) -> Any:
    """A field that is there and `None`, as from a lookup that missed, allows nothing."""
    return (user[USER_SCOPE] or []) if user is not None and USER_SCOPE in user else None


def _settings(chosen: dict[str, Any], fixed: dict[str, str]) -> Settings:
    own = load_settings(**fixed).long_lived()
    return settings_for(own if own.docs or own.index_url else own.updated({"docs": "docs"}), chosen)


@lru_cache(maxsize=32)  # a factory is called for every run and every request for a schema
def _for_running(
    build: _Build, settings: Settings, scopes: tuple[tuple[str, ...] | None, ...]
) -> Graph:
    """The user's scope and the caller's each narrow the operator's, so neither can widen it."""
    library = reduce(Library.within, scopes, _library(settings.source()))
    return _served(build, create_dependencies(library, settings))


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
    """The rest of the state is stored with the thread, and is too large to send."""
    graph = build(deps)
    keys = ["messages", "findings"] if build is _lone_searcher else _OUTPUT
    keys = keys + ["todos"] * ("todos" in graph.channels)
    shown = {"context_schema": Context, "output_channels": keys, "stream_channels": keys}
    return graph.copy(update=shown)


@lru_cache(maxsize=8)
def _library(source: Settings) -> Library:
    return open_library(source)
