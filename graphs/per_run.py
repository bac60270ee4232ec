"""A graph that leaves each run to one built for that run's scope and settings.

Every way to start or resume a LangGraph graph comes down to `stream` or `astream`, so no run can
get round what is decided here.
"""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, closing
from dataclasses import asdict, is_dataclass
from typing import Any, Self, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph._internal._config import ensure_config
from langgraph._internal._constants import CONFIG_KEY_CHECKPOINTER, CONFIG_KEY_RESUMING
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.constants import TAG_NOSTREAM
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from citescout.agents.access import scope_of_run
from citescout.agents.dependencies import Graph
from citescout.documents.scope import Scope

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

    Unless it `shows_drafts`, its stream of messages has only the checked answer.
    """

    def __init__(
        self, *, build: Build, choices: Sequence[str] = (), shows_drafts: bool = False, **graph: Any
    ) -> None:
        super().__init__(**graph)
        self.build, self.choices, self.shows_drafts = build, choices, shows_drafts

    @classmethod
    def shaped_like(cls, graph: Graph, build: Build, choices: Sequence[str] = ()) -> Self:
        fields = {name: value for name, value in vars(graph).items() if name != "__orig_class__"}
        return cls(build=build, choices=choices, **fields)

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        saver, at = self._goes_on_from(input, config)
        saved = saver.get_tuple(at) if saver else None
        while saver and saved and (earlier := _earlier(saved)):
            saved = saver.get_tuple(earlier)
        graph, config = self._for_run(saved, config, options.get("context"))
        with closing(cast(Any, graph.stream(input, config, **options))) as parts:
            yield from (part for part in parts if self._is_shown(part, options))

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        saver, at = self._goes_on_from(input, config)
        saved = await saver.aget_tuple(at) if saver else None
        while saver and saved and (earlier := _earlier(saved)):
            saved = await saver.aget_tuple(earlier)
        # A server forbids file access on its event loop.
        graph, config = await asyncio.to_thread(
            self._for_run, saved, config, options.get("context")
        )
        async with aclosing(cast(Any, graph.astream(input, config, **options))) as parts:
            async for part in parts:
                if self._is_shown(part, options):
                    yield part

    def _goes_on_from(
        self, input: Any, config: RunnableConfig | None
    ) -> tuple[BaseCheckpointSaver[Any] | None, RunnableConfig]:
        """Where the question is saved, if the run goes on with one and doesn't begin one."""
        at = ensure_config(self.config, config)
        given = at["configurable"]
        saver = given.get(CONFIG_KEY_CHECKPOINTER) or self.checkpointer
        goes_on = input is None or isinstance(input, Command) or given.get(CONFIG_KEY_RESUMING)
        if goes_on and isinstance(saver, BaseCheckpointSaver) and "thread_id" in given:
            return saver, at
        return None, at

    def _for_run(
        self, saved: CheckpointTuple | None, config: RunnableConfig | None, context: Any
    ) -> tuple[Graph, RunnableConfig]:
        """A question keeps its settings. Its scope can narrow, as when a user loses a right."""
        scope = scope_of_run(self.config) & scope_of_run(config, context)
        given = asdict(cast(Any, context)) if is_dataclass(context) else context
        chosen = {n: given[n] for n in self.choices if given and given.get(n) not in (None, "")}
        if record := saved and saved.metadata.get(_BEGAN_WITH):
            groups, chosen = json.loads(str(record))
            scope &= Scope(tuple(map(tuple, groups)))
        graph, seen = self.build(scope, chosen)
        own = RunnableConfig(
            metadata={_BEGAN_WITH: json.dumps([seen.groups, chosen])},
            tags=[] if self.shows_drafts else [TAG_NOSTREAM],
        )
        graph = graph.copy({name: getattr(self, name) for name in _SET_BY_CALLER})
        return graph, merge_configs(config, own)

    def _is_shown(self, part: Any, options: Mapping[str, Any]) -> bool:
        """A chat client shows each message as it comes, and can't take one back."""
        modes = options.get("stream_mode") or self.stream_mode
        if options.get("version") == "v2":
            mode, data = part["type"], part["data"]
        elif isinstance(modes, str):
            mode, data = modes, part[-1] if options.get("subgraphs") else part
        else:
            mode, data = part[-2:]
        if mode != "messages" or self.shows_drafts:
            return True
        return "answer" in getattr(data[0], "response_metadata", {})


def _earlier(saved: CheckpointTuple) -> RunnableConfig | None:
    """An edit of the state is a checkpoint that no run made, so the one before it is asked."""
    return saved.parent_config if saved.metadata.get("source") in ("update", "fork") else None
