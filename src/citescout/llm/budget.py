"""Holds a question to its limits on tokens, cost and time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from langchain_core.runnables import ensure_config

from citescout.core.usage import Entry
from citescout.llm.faults import NoReplyError, OverBudgetError
from citescout.llm.meter import StepMeter, current_meter
from citescout.llm.sizes import input_tokens, with_output_limit
from citescout.middleware._steps import Request, Steps, StepsMiddleware, Within
from citescout.middleware.state import Turn

SHORTEST_REPLY = 150
"""A call that could write fewer tokens than this is not worth making."""
ANSWER_TOKENS = 400
SEARCH_SHARE_OF_TIME = 0.6
WAITED = "seconds_waited"
"""The key in `configurable` for the time that a question has spent waiting for the user."""


@dataclass(frozen=True)
class Budget:
    max_tokens: int | None = None
    max_cost: float | None = None
    deadline: float | None = None
    """Seconds from when the question was put."""
    answer_input: int = 0
    """The input tokens to keep for the call that writes the answer."""
    answer_model: str = "none"

    def seconds_left(self, turn: Turn, share: float = 1.0) -> float:
        if self.deadline is None:
            return math.inf
        waited: float = ensure_config()["configurable"].get(WAITED, 0.0)
        return turn["started"] + waited + self.deadline * share - time.time()


class BudgetMiddleware(StepsMiddleware):
    """Checks each call before it is sent, and caps its reply at what is left.

    Any call but the last leaves room for the answer, up to half of the limit. Parallel searchers
    can't see one another's spending, so each gets an equal part of what was left when they set out.
    """

    def __init__(self, model: str, budget: Budget, *, may_answer: bool) -> None:
        self._model = model
        self._budget = budget
        self._may_answer = may_answer

    def steps(self, request: Request) -> Steps:
        meter, budget = current_meter(), self._budget
        is_last = self._may_answer and not request.tools
        if budget.max_tokens is not None:
            limit = f"{budget.max_tokens:,} tokens"
            left = self._left(meter, budget.max_tokens, _tokens, _count, is_last)
            request = self._fit(request, left, _count, limit)
        if budget.max_cost is not None:
            price = _pricer(meter)
            left = self._left(meter, budget.max_cost, _cost, price, is_last)
            request = self._fit(request, left, price, f"${budget.max_cost:g}")
        if budget.deadline is None:
            return (yield request)

        late = f"the deadline of {budget.deadline:g} s left no time"
        seconds = budget.seconds_left(meter.turn, 1.0 if is_last else SEARCH_SHARE_OF_TIME)
        if seconds <= 0:
            raise OverBudgetError(late)
        if self._may_answer and meter.state["evidence"]:  # it offers tools, yet may be the answer
            seconds = budget.seconds_left(meter.turn)
        try:
            return (yield Within(seconds, request))
        except TimeoutError as error:
            raise (NoReplyError if is_last else OverBudgetError)(late) from error

    def _left(
        self,
        meter: StepMeter,
        limit: float,
        amount: Callable[[Entry], float],
        of: "_Meter",
        is_last: bool,
    ) -> float:
        spent = meter.spent()
        if not is_last:
            answer = of(self._budget.answer_model, self._budget.answer_input, ANSWER_TOKENS)
            limit -= min(answer, limit / 2)
        if "node" not in meter.state:
            return limit - sum(map(amount, spent))
        own = sum(amount(entry) for entry in spent if entry["node"] == meter.node)
        searchers = len(meter.state["rounds"][-1])
        return (limit - sum(map(amount, spent)) + own) / searchers - own

    def _fit(self, request: Request, left: float, of: "_Meter", limit: str) -> Request:
        left -= of(self._model, input_tokens(request), 0)
        per_token = of(self._model, 0, 1000) / 1000
        if left < per_token * SHORTEST_REPLY:
            raise OverBudgetError(f"the budget of {limit} left no room")
        return with_output_limit(request, int(left / per_token)) if per_token else request


_Meter = Callable[[str, int, int], float]
"""What a model's input and output tokens come to, in the unit of one limit."""


def _count(model: str, input: int, output: int) -> float:
    return input + output


def _pricer(meter: StepMeter) -> _Meter:
    def price(model: str, input: int, output: int) -> float:
        # Input costs most when all of it is written to the cache.
        plain = meter.prices.cost(model, input=input, output=output)
        cached = meter.prices.cost(model, input=input, output=output, cache_write=input)
        return max(plain or 0.0, cached or 0.0)

    return price


def _tokens(entry: Entry) -> float:
    return entry["input_tokens"] + entry["output_tokens"]


def _cost(entry: Entry) -> float:
    return entry["cost"] or 0.0
