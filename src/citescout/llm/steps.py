"""Model calls written once, as generators, for both `invoke` and `ainvoke`.

`reply = yield request` makes a call, and a failure is raised at the `yield`. Generators compose
with `yield from`. Under `ainvoke` the code between two yields runs in a thread, so it may block.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import AIMessage

from citescout.core.stopping import in_background, sleep, wait_for

Request = ModelRequest[Any]
_T = TypeVar("_T")


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Within:
    """A request that raises `DeadlineError` if it takes longer than `seconds`.

    Even with no limit, it doesn't keep a question that has been stopped waiting.
    """

    seconds: float
    request: Request


class DeadlineError(Exception):
    """The question's own time ran out. A client's `TimeoutError` is the provider's fault."""


Step = Request | Within | Pause
Steps = Generator[Step, AIMessage, _T]
"""Model calls that end in a `_T`."""
Send = Callable[[Request], Steps[AIMessage]]


@dataclass(frozen=True)
class _Done:
    value: Any


def run(steps: Steps[_T], call: Callable[[Request], AIMessage]) -> _T:
    step = _advance(steps, None)
    while not isinstance(step, _Done):
        try:
            outcome: AIMessage | Exception | None = _perform(step, call)
        except Exception as error:  # noqa: BLE001 (raised again inside the generator)
            outcome = error
        step = _advance(steps, outcome)
    result: _T = step.value
    return result


async def arun(steps: Steps[_T], call: Callable[[Request], Awaitable[AIMessage]]) -> _T:
    step = await asyncio.to_thread(_advance, steps, None)
    while not isinstance(step, _Done):
        try:
            outcome: AIMessage | Exception | None = await _aperform(step, call)
        except asyncio.CancelledError:
            steps.close()
            raise
        except Exception as error:  # noqa: BLE001 (raised again inside the generator)
            outcome = error
        step = await asyncio.to_thread(_advance, steps, outcome)
    result: _T = step.value
    return result


def _advance(steps: Generator[Step, Any, Any], outcome: object) -> Step | _Done:
    try:
        return steps.throw(outcome) if isinstance(outcome, Exception) else steps.send(outcome)
    except StopIteration as stop:
        return _Done(stop.value)


def _perform(step: Step, call: Callable[[Request], AIMessage]) -> AIMessage | None:
    match step:
        case Pause(seconds):
            sleep(seconds)
            return None
        case Within(seconds, request):
            reply = in_background(lambda: call(request))
            if not wait_for(reply, seconds):
                raise DeadlineError
            return reply.result()
        case _:
            return call(step)


async def _aperform(
    step: Step, call: Callable[[Request], Awaitable[AIMessage]]
) -> AIMessage | None:
    match step:
        case Pause(seconds):
            await asyncio.sleep(seconds)
            return None
        case Within(seconds, request):
            try:
                async with asyncio.timeout(seconds if seconds < math.inf else None) as clock:
                    return await call(request)
            except TimeoutError:
                if clock.expired():
                    raise DeadlineError from None
                raise
        case _:
            return await call(step)
