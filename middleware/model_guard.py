"""Stands between a node and its provider: the budget, the deadline, retries and the rate limit."""

import time
from functools import partial

from langchain_core.messages import AIMessage

from citescout.llm.budget import SEARCH_SHARE_OF_TIME, Budget
from citescout.llm.calls import call_of
from citescout.llm.faults import NoModelError, NoReplyError, OverBudgetError
from citescout.llm.models import Model, model_of
from citescout.llm.rate_limit import OutOfRoomError, shared_window, within_rate
from citescout.llm.retry import with_retries
from citescout.llm.steps import DeadlineError, Request, Steps, Within
from citescout.middleware._steps import Outcome, StepsMiddleware


class ModelGuardMiddleware(StepsMiddleware):
    """Gives a usable reply, or raises `NoReplyError`. Each retry passes the limits again.

    Prices, rates and outages are those of the model in the request, which may be a fallback.
    """

    def __init__(self, model: Model, budget: Budget) -> None:
        self._model = model
        self._budget = budget

    def steps(self, request: Request) -> Steps[Outcome]:
        model = self._model if request.model is self._model.chat else model_of(request.model)
        if model.is_none:
            raise NoModelError("there is no model")
        request, attempt = request.override(model=model.chat), partial(self._attempt, model.name)
        return Outcome((yield from with_retries(request, model.name, self._budget, attempt)))

    def _attempt(self, model: str, request: Request) -> Steps[AIMessage]:
        try:
            return (yield from self._within_limits(model, request, sparing=True))
        except OutOfRoomError:
            return (yield from self._within_limits(model, request, sparing=False))

    def _within_limits(self, model: str, request: Request, *, sparing: bool) -> Steps[AIMessage]:
        call, budget = call_of(request), self._budget
        request, turn = budget.fit(request, model), call.meter.turn
        for_search = budget.seconds_left(turn, SEARCH_SHARE_OF_TIME)
        seconds = for_search if call.purpose == "search" else budget.seconds_left(turn)
        if (seconds if call.purpose == "answer" else for_search) <= 0:
            raise OverBudgetError(self._too_late())
        until = time.monotonic() + seconds

        def send(request: Request) -> Steps[AIMessage]:
            return (yield Within(until - time.monotonic(), request))

        try:
            if limit := budget.tokens_per_minute:
                window = shared_window(model, limit)
                return (yield from within_rate(request, window, send, until, sparing=sparing))
            return (yield from send(request))
        except DeadlineError:
            error = NoReplyError if call.purpose == "answer" else OverBudgetError
            raise error(self._too_late()) from None

    def _too_late(self) -> str:
        return f"the deadline of {self._budget.deadline:g} s left no time"
