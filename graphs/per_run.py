"""A graph that leaves each run to one built for that run's scope and settings.

Every way to start or resume a LangGraph graph comes down to `stream` or `astream`, so no run can
get round what is decided here.
"""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, closing
from typing import Any, Self, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph._internal._config import ensure_config, recast_checkpoint_ns
from langgraph._internal._constants import CONFIG_KEY_CHECKPOINTER, CONFIG_KEY_RESUMING
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from citescout.agents.access import callers_scope, field_of, users_scope
from citescout.agents.dependencies import Graph
from citescout.documents.scope import Scope
from citescout.graphs.drafts import awithout_drafts, quiet, without_drafts
from citescout.graphs.tracing import has_tracer

Build = Callable[[Scope, Mapping[str, Any]], tuple[Graph, Scope]]
"""Gives the graph for a run's scope and chosen settings, and all that this graph may see."""

_BEGAN_WITH = "citescout_run"
"""The key in a checkpoint's metadata for the scope and the settings of its question."""
_SET_BY_CALLER = (
    "name", "config", "checkpointer", "store", "cache", "context_schema", "stream_mode",
    "output_channels", "stream_channels", "interrupt_before_nodes", "interrupt_after_nodes",
    "step_timeout", "debug",
)  # fmt: skip


class PerRunGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """`choices` names the settings that a run's context may hold.

    Unless it `shows_drafts`, its stream of messages has only the checked answer. Each run's config
    passes through `traced`.
    """

    def __init__(
        self,
        *,
        build: Build,
        choices: Sequence[str] = (),
        shows_drafts: bool = False,
        traced: Callable[[RunnableConfig], RunnableConfig] = lambda config: config,
        **graph: Any,
    ) -> None:
        super().__init__(**graph)
        self.build, self.choices, self.shows_drafts = build, choices, shows_drafts
        self.traced = traced

    @classmethod
    def shaped_like(cls, graph: Graph, build: Build, choices: Sequence[str] = ()) -> Self:
        fields = {name: value for name, value in vars(graph).items() if name != "__orig_class__"}
        return cls(build=build, choices=choices, **fields)

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        saver, at = self._thread(config)
        saved = saver.get_tuple(at) if saver else None
        while saver and saved and (earlier := _earlier(saved)):
            saved = saver.get_tuple(earlier)
        graph, config = self._for_run(input, config, options.get("context"), saved)
        with closing(cast(Any, graph.stream(input, config, **options))) as parts:
            yield from parts if self.shows_drafts else without_drafts(parts)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        saver, at = self._thread(config)
        saved = await saver.aget_tuple(at) if saver else None
        while saver and saved and (earlier := _earlier(saved)):
            saved = await saver.aget_tuple(earlier)
        run = input, config, options.get("context"), saved
        graph, config = await asyncio.to_thread(self._for_run, *run)  # it may open files
        async with aclosing(cast(Any, graph.astream(input, config, **options))) as parts:
            async for part in parts if self.shows_drafts else awithout_drafts(parts):
                yield part

    def _thread(
        self, config: RunnableConfig | None
    ) -> tuple[BaseCheckpointSaver[Any] | None, RunnableConfig]:
        """Where the last question is saved, if anywhere."""
        given = ensure_config(self.config, config)["configurable"]
        saver = given.get(CONFIG_KEY_CHECKPOINTER) or self.checkpointer
        is_nested = CONFIG_KEY_CHECKPOINTER in given and self.checkpointer is True
        if is_nested:  # it then has one thread for all of the outer graph's tasks
            given = {**given, "checkpoint_ns": recast_checkpoint_ns(given["checkpoint_ns"])}
        is_saved = isinstance(saver, BaseCheckpointSaver) and "thread_id" in given
        return cast(Any, saver) if is_saved else None, RunnableConfig(configurable=given)

    def _for_run(
        self, input: Any, config: RunnableConfig | None, context: Any, saved: CheckpointTuple | None
    ) -> tuple[Graph, RunnableConfig]:
        """A question that goes on keeps its settings, and its scope can only narrow.

        A new one that names no scope has that of the one before it.
        """
        scope = users_scope(self.config, config)
        named = callers_scope(self.config, config, context=context)
        given = {name: field_of(context, name) for name in self.choices}
        chosen = {name: value for name, value in given.items() if value not in (None, "")}
        if record := saved and saved.metadata.get(_BEGAN_WITH):
            last = json.loads(str(record))
            is_resumed = ensure_config(config)["configurable"].get(CONFIG_KEY_RESUMING)
            if input is None or isinstance(input, Command) or is_resumed:
                scope, chosen = scope & _scope(last["seen"]), last["chosen"]
                named = _scope(last["named"]) & (named or Scope())
            named = named or _scope(last["named"])
        named = named or Scope()
        graph, seen = self.build(scope & named, chosen)
        own = json.dumps({"seen": seen.groups, "named": named.groups, "chosen": chosen})
        config = merge_configs(config, {"metadata": {_BEGAN_WITH: own}})
        config = config if has_tracer(self.config) else self.traced(config)
        graph = graph.copy({name: getattr(self, name) for name in _SET_BY_CALLER})
        return graph, config if self.shows_drafts else quiet(config)


def _scope(groups: list[list[str]]) -> Scope:
    return Scope(tuple(map(tuple, groups)))


def _earlier(saved: CheckpointTuple) -> RunnableConfig | None:
    """An edit of the state is a checkpoint that no run made, so the one before it is asked."""
    return saved.parent_config if saved.metadata.get("source") in ("update", "fork") else None
