"""Puts each call to the web before the user, and notes in the ledger what came of it."""

import time
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    InterruptOnConfig,
    ToolCallRequest,
)
from langchain_core.messages import ToolMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from citescout.core.approval import ARGUMENT, describe_call
from citescout.core.ledger import Action, Entry, work_done
from citescout.llm.meter import format_call
from citescout.middleware.state import SearcherState, Update, update

_Result = ToolMessage | Command[Any]


class ApprovalMiddleware(HumanInTheLoopMiddleware[Any, Any, Any]):
    """A run that is paused here is stored under this class's name, so the name must stay."""

    def __init__(self) -> None:
        review = InterruptOnConfig(
            allowed_decisions=["approve", "edit", "reject"], description=describe_call
        )
        super().__init__(dict.fromkeys(ARGUMENT, review))

    def after_model(self, state: Any, runtime: Runtime[Any]) -> Update | None:
        decided = super().after_model(state, runtime)
        if not decided or "messages" not in decided:
            return decided
        reply, *refusals = decided["messages"]
        refused = {refusal.tool_call_id for refusal in refusals}
        ledger: dict[str, Entry] = {}
        for call in (call for call in reply.tool_calls if call["id"] in refused):
            ledger |= _entry(state, "rejected", format_call(call), time.time())
        return decided | update(ledger=ledger)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        def noting(edited: ToolCallRequest) -> _Result:
            started = time.time()
            return _noted(edited, handler(edited), started)

        return super().wrap_tool_call(request, noting)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        async def noting(edited: ToolCallRequest) -> _Result:
            started = time.time()
            return _noted(edited, await handler(edited), started)

        return await super().awrap_tool_call(request, noting)


def _noted(request: ToolCallRequest, result: _Result, started: float) -> _Result:
    call, state = request.tool_call, request.state
    if call["name"] not in ARGUMENT:
        return result
    detail = format_call(call)
    failed = isinstance(result, ToolMessage) and result.status == "error"
    if isinstance(result, ToolMessage) and failed:
        detail += f": {result.text}"
    ledger = _entry(state, "web", detail, started, failed=failed)
    return Command(update={"messages": [result], **update(ledger=ledger)})


def _entry(
    state: SearcherState, action: Action, detail: str, started: float, *, failed: bool = False
) -> dict[str, Entry]:
    return work_done(state["turn"], state["node"], action, detail, started, failed=failed)
