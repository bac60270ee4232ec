"""Accounts for every model call, by node, in graph state."""

import asyncio
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse
from langgraph.types import Command

from citescout.llm.calls import ModelCall, with_call
from citescout.llm.meter import StepMeter
from citescout.llm.pricing import Prices
from citescout.llm.steps import Request
from citescout.middleware._steps import AsyncHandler, Handler, Result
from citescout.middleware.state import Update, searcher_state_of, state_of, update


class UsageMiddleware(AgentMiddleware[Any, Any, Any]):
    """Hands a meter down with each model step, and writes what it counted to the state.

    `node` is `None` for searchers, each of which has its own name in its state.
    """

    def __init__(self, node: str | None, prices: Prices) -> None:
        self._node = node
        self._prices = prices

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        with self._meter(request).listening() as meter:
            response = handler(with_call(request, ModelCall(meter)))
        return ExtendedModelResponse(response, Command(update=_reading(meter)))

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        with self._meter(request).listening() as meter:
            response = await handler(with_call(request, ModelCall(meter)))
        reading = await asyncio.to_thread(_reading, meter)  # prices load on first use
        return ExtendedModelResponse(response, Command(update=reading))

    def _meter(self, request: Request) -> StepMeter:
        state, node = state_of(request), self._node or searcher_state_of(request)["node"]
        outage = dict(state.get("outage") or {})
        return StepMeter(node, state["turn"], state["ledger"], outage, self._prices)


def _reading(meter: StepMeter) -> Update:
    return update(
        ledger=meter.entries(),
        warnings=meter.warnings,
        failures=meter.failures,
        outage=meter.outage,
    )
