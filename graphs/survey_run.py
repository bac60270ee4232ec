"""Runs the survey's graph, and turns its raw stream into events."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, closing
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig

from citescout.agents.dependencies import Graph
from citescout.core.events import Indexing
from citescout.core.survey import Estimate, Row, Survey, SurveyEvent
from citescout.graphs.interrupting import ainterruptible, interruptible
from citescout.graphs.survey import Input

_MODES: Any = ["custom", "updates"]


@dataclass(frozen=True)
class SurveyRun:
    """Nothing is spent until the event after the `Estimate` has been asked for."""

    graph: Graph
    input: Input
    config: RunnableConfig
    context: Any = None

    def events(self) -> Iterator[SurveyEvent]:
        stream = self.graph.stream(
            self.input, self.config, context=self.context, stream_mode=_MODES
        )
        with closing(interruptible(stream)) as parts:
            yield from filter(None, map(_event, parts))

    async def aevents(self) -> AsyncGenerator[SurveyEvent, None]:
        stream = self.graph.astream(
            self.input, self.config, context=self.context, stream_mode=_MODES
        )
        async with aclosing(ainterruptible(stream)) as parts:
            async for part in parts:
                if event := _event(part):
                    yield event


def _event(part: tuple[str, Any]) -> SurveyEvent | None:
    mode, data = part
    if mode == "updates":
        return Survey.from_dict(data["tabulate"]["survey"]) if "tabulate" in data else None
    fields = dict(data) if isinstance(data, dict) else {}
    match fields.pop("event", None):
        case "indexing":
            return Indexing(**fields)
        case "estimate":
            return Estimate(**fields)
        case "row":
            return Row.from_dict(fields)
    return None
