"""Bounds a single agent that searches and reads with its own tools, and numbers what it reads."""

from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.runtime import Runtime

from citescout.core.passage import Passage
from citescout.evidence.previews import with_number
from citescout.llm.faults import EchoError, NoReplyError
from citescout.llm.history import this_turn
from citescout.llm.meter import current_meter
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.middleware.question import briefed, current_turn
from citescout.middleware.state import State, Update, from_rows, to_rows
from citescout.middleware.tool_calls import (
    announce,
    artifact_of,
    call_id,
    passages_in,
    planned_by_code,
    planned_in,
    warn_of_results,
    with_sound_calls,
)
from citescout.middleware.write_up import Writer, unless_echo


class ToolLoopMiddleware(StepsMiddleware):
    """Lets the model work for up to `max_calls` calls, then has it answer from what it has.

    An answer given without a look at the documents is dropped. Code then calls the
    `fallback_tool`, if there is one, with the question.
    """

    def __init__(
        self,
        node: str,
        writer: Writer,
        *,
        max_calls: int,
        fallback_tool: str | None = None,
        cites_previews: bool = False,
    ) -> None:
        self._node = node
        self._writer = writer
        self._max_calls = max_calls
        self._fallback_tool = fallback_tool
        self._cites_previews = cites_previews

    def before_model(self, state: State, runtime: Runtime[Any]) -> Update | None:
        """Parallel tools can't agree on numbers, so they label by id, and this relabels."""
        results = [m for m in this_turn(state["messages"]) if isinstance(m, ToolMessage)]
        if not results:
            return None
        read, seen = passages_in(results)
        sources: list[Passage] = []
        relabelled = []
        for result in results:
            content, found = str(result.text), artifact_of(result)
            for passage in from_rows(found["read"] + found["seen"] * self._cites_previews):
                sources += [] if passage in sources else [passage]
                content = with_number(content, passage, sources.index(passage) + 1)
            if content != result.text:
                relabelled.append(result.model_copy(update={"content": content}))

        evidence = list(read)
        room = self._writer.budget - sum(len(passage.text) for passage in read)
        for passage in seen:
            if len(passage.text) <= room and not any(map(passage.overlaps, evidence)):
                evidence.append(passage)
                room -= len(passage.text)
        return {
            "messages": relabelled,
            "sources": to_rows(sources),
            "evidence": to_rows(evidence),
            "rounds": [queries for r in results if (queries := artifact_of(r)["queries"])],
        }

    def steps(self, request: Request) -> Steps[Outcome]:
        state: State = request.state
        since = this_turn(state["messages"])
        warn_of_results(message for message in since if isinstance(message, ToolMessage))
        if not planned_in(since):
            if reply := (yield from self._models_own_step(request)):
                if not reply.tool_calls:
                    sources = from_rows(state["sources"])
                    reply = yield from self._writer.mended(request, reply, sources)
                return Outcome(announce(self._node, reply))
            if self._fallback_tool and not state["evidence"]:
                arguments = {"queries": [current_turn(state)["query"]]}
                call = ToolCall(name=self._fallback_tool, args=arguments, id=call_id())
                return Outcome(announce(self._node, planned_by_code([call])))
        return (yield from self._writer.write_up(request))

    def _models_own_step(self, request: Request) -> Steps[AIMessage | None]:
        """Its tool calls or its answer; `None` if code must take over."""
        since, meter = this_turn(request.state["messages"]), current_meter()
        if sum(isinstance(message, AIMessage) for message in since) >= self._max_calls:
            meter.warn(f"The search was stopped after {self._max_calls} model calls.", partial=True)
            return None
        prompts = self._writer.prompts
        try:
            reply = unless_echo((yield from with_sound_calls(briefed(request, prompts), prompts)))
        except EchoError:  # a plain message may get a better reply
            return None
        except NoReplyError as reason:
            meter.warn_of("The search was stopped", reason, partial=True)
            return None
        if reply.tool_calls or any(isinstance(message, ToolMessage) for message in since):
            return reply
        stuck = self._fallback_tool is None
        meter.warn("The model didn't use its tools, so its reply was dropped.", partial=stuck)
        return None
