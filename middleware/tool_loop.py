"""Bounds a single agent that searches and reads with its own tools."""

from uuid import uuid4

from langchain_core.messages import AIMessage, ToolCall, ToolMessage

from citescout.evidence.previews import echoes_passages
from citescout.llm.faults import NoReplyError
from citescout.llm.meter import current_meter
from citescout.middleware._steps import Request, Steps, StepsMiddleware
from citescout.middleware.history import this_turn
from citescout.middleware.state import State
from citescout.middleware.tool_calls import announce, planned_by_code, planned_in


class ToolLoopMiddleware(StepsMiddleware):
    """Lets the model work for up to `max_calls` calls, then has it answer from what it has.

    An answer given without a look at the documents is dropped. Code then calls the
    `fallback_tool`, if there is one, with the question.
    """

    def __init__(self, node: str, *, max_calls: int, fallback_tool: str | None = None) -> None:
        self._node = node
        self._max_calls = max_calls
        self._fallback_tool = fallback_tool

    def steps(self, request: Request) -> Steps:
        state: State = request.state
        since, meter = this_turn(state["messages"]), current_meter()
        if planned_in(since):
            return (yield request.override(tools=[]))
        if sum(isinstance(message, AIMessage) for message in since) >= self._max_calls:
            meter.warn(f"The search was stopped after {self._max_calls} model calls.", partial=True)
        else:
            try:
                reply = yield request
            except NoReplyError as reason:
                meter.warn(f"The search was stopped because {reason}.", partial=True)
            else:
                if reply.tool_calls:
                    return announce(self._node, reply)
                if echoes_passages(reply.text) and state["evidence"]:
                    return (yield request.override(tools=[]))
                if any(isinstance(message, ToolMessage) for message in since):
                    return reply
                stuck = self._fallback_tool is None
                meter.warn(
                    "The model didn't use its tools, so its reply was dropped.", partial=stuck
                )
        if state["evidence"] or self._fallback_tool is None:
            return (yield request.override(tools=[]))
        arguments = {"queries": [state["turn"]["query"]]}
        call = ToolCall(name=self._fallback_tool, args=arguments, id=f"call_{uuid4().hex[:12]}")
        return announce(self._node, planned_by_code([call]))
