"""Holds a question to its limits on tokens, cost and time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from langchain_core.runnables import ensure_config

from citescout.core.ledger import Entry, Turn
from citescout.llm.calls import ModelCall, call_of
from citescout.llm.faults import NoReplyError, OverBudgetError
from citescout.llm.pricing import Prices
from citescout.llm.sizes import input_tokens, with_output_limit
from citescout.llm.steps import Request

SHORTEST_REPLY = 150
"""A call that could write fewer tokens than this is not worth making."""
ANSWER_TOKENS = 400
SEARCH_SHARE_OF_TIME = 0.6
WAITED = "seconds_waited"
"""The key in `configurable` for the time that a question has spent waiting for the user."""

_Measure = Callable[[str, int, int], float]
"""What a model's input and output tokens come to, in the unit of one limit."""


@dataclass(frozen=True)
class Budget:
    max_tokens: int | None = None
    max_cost: float | None = None
    deadline: float | None = None
    """Seconds from when the question was put."""
    tokens_per_minute: int | None = None
    answer_input: int = 0
    """The input tokens to keep for the call that writes the answer."""
    answer_model: str = "none"

    def seconds_left(self, turn: Turn, share: float = 1.0) -> float:
        if self.deadline is None:
            return math.inf
        waited: float = ensure_config()["configurable"].get(WAITED, 0.0)
        return turn["started"] + waited + self.deadline * share - time.time()

    def fit(self, request: Request, model: str) -> Request:
        """The request with its reply capped at what is left, or `OverBudgetError`."""
        call = call_of(request)
        if self.max_tokens is not None:
            left = self._left(call, self.max_tokens, _tokens, _count)
            request = _capped(request, model, left, _count, f"{self.max_tokens:,} tokens")
        if self.max_cost is not None:
            if (
                call.meter.prices.cost(model, input=1, output=1) is None
            ):  # a fallback model's may be
                raise NoReplyError(f"the price of {model} is unknown, and there is a max_cost")
            price = _pricer(call.meter.prices)
            left = self._left(call, self.max_cost, _cost, price)
            request = _capped(request, model, left, price, f"${self.max_cost:g}")
        return request

    def _left(
        self, call: ModelCall, limit: float, amount: Callable[[Entry], float], of: _Measure
    ) -> float:
        """Any call but the last leaves room for the answer, up to half of the limit.

        Parallel searchers can't see one another's spending, so each gets an equal part of what was
        left when they set out.
        """
        spent = call.meter.spent()
        if call.purpose != "answer":
            limit -= min(of(self.answer_model, self.answer_input, ANSWER_TOKENS), limit / 2)
        own = sum(amount(entry) for entry in spent if entry["node"] == call.meter.node)
        return (limit - sum(map(amount, spent)) + own) / call.shared_by - own


def _capped(request: Request, model: str, left: float, of: _Measure, limit: str) -> Request:
    left -= of(model, input_tokens(request), 0)
    per_token = of(model, 0, 1000) / 1000
    if left < per_token * SHORTEST_REPLY:
        raise OverBudgetError(f"the budget of {limit} left no room")
    return with_output_limit(request, int(left / per_token)) if per_token else request


def _count(model: str, input: int, output: int) -> float:
    return input + output


def _pricer(prices: Prices) -> _Measure:
    def price(model: str, input: int, output: int) -> float:
        # Input costs most when all of it is written to the cache.
        plain = prices.cost(model, input=input, output=output)
        cached = prices.cost(model, input=input, output=output, cache_write=input)
        return max(plain or 0.0, cached or 0.0)

    return price


def _tokens(entry: Entry) -> float:
    return entry["input_tokens"] + entry["output_tokens"]


def _cost(entry: Entry) -> float:
    return entry["cost"] or 0.0
