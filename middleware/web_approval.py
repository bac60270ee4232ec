"""Puts each call to the web before the user, and notes in the ledger what came of it."""

import time
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    InterruptOnConfig,
    ToolCallRequest,
)
from langchain_core.messages import ToolMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from citescout.core.approval import ARGUMENT, describe_call
from citescout.core.usage import FAILED, Entry
from citescout.llm.meter import work_done
from citescout.middleware.state import Update
from citescout.middleware.tool_calls import spelled

_Result = ToolMessage | Command[Any]


class ApprovalMiddleware(HumanInTheLoopMiddleware[Any, Any, Any]):
    def __init__(self) -> None:
        review = InterruptOnConfig(
            allowed_decisions=["approve", "edit", "reject"], description=describe_call
        )
        super().__init__(dict.fromkeys(ARGUMENT, review))

    def after_model(self, state: Any, runtime: Runtime[Any]) -> Update | None:
        update = super().after_model(state, runtime)
        if not update or "messages" not in update:
            return update
        reply, *refusals = update["messages"]
        refused = {refusal.tool_call_id for refusal in refusals}
        ledger: dict[str, Entry] = {}
        for call in (call for call in reply.tool_calls if call["id"] in refused):
            ledger |= work_done(
                state["turn"], state["node"], "rejected", spelled(call), time.time()
            )
        return update | {"ledger": ledger}


class WebLedgerMiddleware(AgentMiddleware[Any, Any, Any]):
    """Listed after `ApprovalMiddleware`, it sees the calls that are made, as the user left them."""

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        started = time.time()
        return _noted(request, handler(request), started)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        started = time.time()
        return _noted(request, await handler(request), started)


def _noted(request: ToolCallRequest, result: _Result, started: float) -> _Result:
    call, state = request.tool_call, request.state
    if call["name"] not in ARGUMENT:
        return result
    detail = spelled(call)
    if isinstance(result, ToolMessage) and result.status == "error":
        detail = f"{FAILED}{detail}: {result.text}"
    ledger = work_done(state["turn"], state["node"], "web", detail, started)
    return Command(update={"messages": [result], "ledger": ledger})
