"""Accounts for every model call, by node, in graph state."""

import asyncio
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse
from langgraph.types import Command

from citescout.llm.meter import StepMeter, metering
from citescout.llm.pricing import Prices
from citescout.llm.steps import Request
from citescout.middleware._steps import AsyncHandler, Handler, Result


class UsageMiddleware(AgentMiddleware[Any, Any, Any]):
    """Puts a meter around each model step, and writes what it counted to the ledger."""

    def __init__(self, node: str, prices: Prices) -> None:
        self._node = node
        self._prices = prices

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        with metering(self._meter(request)) as meter:
            response = handler(request)
        return ExtendedModelResponse(response, Command(update=meter.update()))

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        with metering(self._meter(request)) as meter:
            response = await handler(request)
        update = await asyncio.to_thread(meter.update)  # prices load on first use
        return ExtendedModelResponse(response, Command(update=update))

    def _meter(self, request: Request) -> StepMeter:
        return StepMeter(str(request.state.get("node", self._node)), request.state, self._prices)
