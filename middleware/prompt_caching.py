"""Marks for Anthropic's cache only what a later call will read.

A write costs a quarter more than plain input, and a read costs a tenth. So a mark on the evidence,
which is sent once, only loses money.
"""

import time
from collections.abc import Sequence

from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.messages import AIMessage, AnyMessage

from citescout.llm.history import this_turn, turn_start
from citescout.llm.steps import Request
from citescout.middleware.state import State

LONG_LOOP = 4
"""An agent that has called tools this many times is likely to go on, and to resend the results."""
SECONDS_KEPT = {"5m": 300, "1h": 3600}


class PromptCachingMiddleware(AnthropicPromptCachingMiddleware):
    """Ends the cached prefix where the next call will part from this one."""

    def __init__(self) -> None:
        super().__init__(unsupported_model_behavior="ignore")

    def _apply_caching(self, request: Request) -> Request:
        state: State = request.state
        start, steps = turn_start(request.messages), _steps_taken(state["messages"])
        if "node" in state:  # a searcher's first call is most often its last
            return request
        if request.tools and steps >= LONG_LOOP:
            return super()._apply_caching(request)
        if request.tools:  # the call that reads the tools' results begins the same way
            return self._up_to(start, request)
        if start and not steps and self._is_conversation(state):  # and so will the next question
            return self._up_to(start - 1, request)
        return request

    def _up_to(self, position: int, request: Request) -> Request:
        """The stock marks on the tools and the system prompt, with the last one moved."""
        messages = list(request.messages)
        content = messages[position].content
        *blocks, last = [
            {"type": "text", "text": block} if isinstance(block, str) else block
            for block in ([content] if isinstance(content, str) else content)
        ]
        blocks.append(last | {"cache_control": self._cache_control})
        messages[position] = messages[position].model_copy(update={"content": blocks})
        marked = super()._apply_caching(request)
        return marked.override(messages=messages, model_settings=request.model_settings)

    def _is_conversation(self, state: State) -> bool:
        """Whether the thread's questions come faster than the cache forgets."""
        since, turn = time.time() - SECONDS_KEPT[self.ttl], state["turn"]["id"]
        return any(e["turn"] != turn and e["started"] > since for e in state["ledger"].values())


def _steps_taken(messages: Sequence[AnyMessage]) -> int:
    return sum(isinstance(message, AIMessage) for message in this_turn(messages))
