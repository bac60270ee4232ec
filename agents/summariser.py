"""Shortens a long thread, under the same limits and accounts as any other call."""

from collections.abc import Sequence

from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    HumanMessage,
    SystemMessage,
    get_buffer_string,
)

from citescout.agents.dependencies import Dependencies
from citescout.llm.calls import call_of
from citescout.llm.faults import NoReplyError
from citescout.llm.history import conversation
from citescout.llm.steps import Request, run
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.thread_summary import Summariser

NODE = "summariser"
FALLBACK_CHARS = 1500


def create_summariser(deps: Dependencies) -> Summariser:
    """Its call belongs to the step that needs the summary, and passes only the guard."""
    guard = ModelGuardMiddleware(deps.model, deps.budget)

    def summarise(step: Request, messages: Sequence[AnyMessage]) -> str:
        transcript = get_buffer_string(conversation(messages))
        asked: list[AnyMessage] = [SystemMessage(deps.prompts(NODE)), HumanMessage(transcript)]
        request = step.override(system_message=None, messages=asked, tools=[])
        try:
            return str(run(guard.steps(request), _send).reply.text)
        except NoReplyError as reason:
            call_of(step).meter.warn_of("The thread was cut, not summarised,", reason)
            return transcript[-FALLBACK_CHARS:]

    return summarise


def _send(request: Request) -> AIMessage:
    return request.model.invoke(request.messages, {"metadata": {"lc_agent_name": NODE}})
