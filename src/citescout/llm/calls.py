"""What a model request carries down the middleware, beside its messages."""

from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from citescout.core.errors import UsageError
from citescout.llm.meter import StepMeter
from citescout.llm.steps import Request

Purpose = Literal["search", "search_or_answer", "answer"]
"""What the reply is wanted for. Only an `answer` may use the room that the budget keeps back."""

_KEY = "model_call"


@dataclass(frozen=True)
class ModelCall:
    """It rides in the request's copy of the state, and is never stored."""

    meter: StepMeter
    purpose: Purpose = "search"
    shared_by: int = 1
    """How many nodes are spending the budget at once."""


def with_call(request: Request, call: ModelCall) -> Request:
    return request.override(state=cast(Any, {**request.state, _KEY: call}))


def call_of(request: Request) -> ModelCall:
    """For middleware that is listed after `UsageMiddleware`."""
    if not isinstance(call := request.state.get(_KEY), ModelCall):
        raise UsageError(
            "A middleware replaced the state of a model request, so the call can't be held to "
            "the budget. Add to it instead: request.override(state={**request.state, ...})."
        )
    return call


def with_purpose(request: Request, purpose: Purpose, *, shared_by: int = 1) -> Request:
    return with_call(request, replace(call_of(request), purpose=purpose, shared_by=shared_by))
