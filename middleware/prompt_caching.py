"""Marks for Anthropic's cache only what a later call will read.

A write costs a quarter more than plain input, and a read costs a tenth. So a mark on the evidence,
which is sent once, only loses money.
"""

import sys
import time
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelResponse
from langchain.agents.middleware.types import TracePolicy, omit_payload

from citescout.llm.history import replies_in, turn_start
from citescout.llm.steps import Request
from citescout.middleware._steps import AsyncHandler, Handler, Response, Result
from citescout.middleware.state import QuestionState, state_of

LONG_LOOP = 4
"""An agent that has called tools this many times is likely to go on, and to resend the results."""
SECONDS_KEPT = 300


class PromptCachingMiddleware(AgentMiddleware[Any, Any, Any]):
    """Ends the cached prefix where the next call will part from this one."""

    trace_policy = TracePolicy(process_inputs=omit_payload)

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        return handler(_marked(request))

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        return await handler(_marked(request))


def _marked(request: Request) -> Request:
    if not _is_for_anthropic(request):
        return request
    state = state_of(request)
    start, steps = turn_start(request.messages), len(replies_in(state["messages"]))
    if request.tools and steps >= LONG_LOOP:
        return _with_stock_marks(request)
    if request.tools:  # the call that reads the tools' results begins the same way
        return _up_to(start, request)
    if start and not steps and _is_conversation(state):  # and so will the next question
        return _up_to(start - 1, request)
    return request


def _is_for_anthropic(request: Request) -> bool:
    """Its client takes seconds to import, and whoever made such a model has done that already."""
    if "langchain_anthropic" not in sys.modules:
        return False
    from langchain_anthropic import ChatAnthropic

    return isinstance(request.model, ChatAnthropic)


def _with_stock_marks(request: Request) -> Request:
    """As LangChain would send it: marked on the tools, the system prompt and the last message."""
    from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware

    sent: list[Request] = []

    def keep(marked: Request) -> Response:
        sent.append(marked)
        return ModelResponse([])

    AnthropicPromptCachingMiddleware().wrap_model_call(request, keep)
    return sent[0]


def _up_to(position: int, request: Request) -> Request:
    """The stock marks, with the last one moved."""
    marked, messages = _with_stock_marks(request), list(request.messages)
    content = messages[position].content
    *blocks, last = [
        {"type": "text", "text": block} if isinstance(block, str) else block
        for block in ([content] if isinstance(content, str) else content)
    ]
    blocks.append(last | {"cache_control": marked.model_settings["cache_control"]})
    messages[position] = messages[position].model_copy(update={"content": blocks})
    return marked.override(messages=messages, model_settings=request.model_settings)


def _is_conversation(state: QuestionState) -> bool:
    """Whether the thread's questions come faster than the cache forgets."""
    since, turn = time.time() - SECONDS_KEPT, state["turn"]["id"]
    return any(e["turn"] != turn and e["started"] > since for e in state["ledger"].values())
