"""Lets a middleware be written once for both `invoke` and `ainvoke`."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
)
from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from citescout.middleware.state import Update

Request = ModelRequest[Any]
Response = ModelResponse[Any]
Result = AIMessage | ExtendedModelResponse[Any]
Handler = Callable[[Request], Response]
AsyncHandler = Callable[[Request], Awaitable[Response]]


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Within:
    """A request that raises `TimeoutError` if it takes longer than `seconds`."""

    seconds: float
    request: Request


Step = Request | Within | Pause
Steps = Generator[Step, AIMessage, Result]

_LEFT_BEHIND: ContextVar[Event | None] = ContextVar("citescout_left_behind", default=None)


class StepsMiddleware(AgentMiddleware[Any, Any, Any]):
    """Wraps the model call with a generator: `reply = yield request` calls what lies beneath.

    Under `ainvoke` the code between two yields runs in a thread, so it may use the index.
    """

    def steps(self, request: Request) -> Steps:
        raise NotImplementedError

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        steps = self.steps(request)
        step = _advance(steps, None)
        while isinstance(step, ModelRequest | Within | Pause):
            try:
                outcome: AIMessage | Exception | None = _perform(step, handler)
            except Exception as error:  # noqa: BLE001 (raised again inside the generator)
                outcome = error
            step = _advance(steps, outcome)
        return step

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        steps = self.steps(request)
        step = await asyncio.to_thread(_advance, steps, None)
        while isinstance(step, ModelRequest | Within | Pause):
            try:
                outcome: AIMessage | Exception | None = await _aperform(step, handler)
            except asyncio.CancelledError:
                steps.close()
                raise
            except Exception as error:  # noqa: BLE001 (raised again inside the generator)
                outcome = error
            step = await asyncio.to_thread(_advance, steps, outcome)
        return step


def with_update(reply: AIMessage, **update: Any) -> Result:
    """A model step's reply, together with a change to the state."""
    return ExtendedModelResponse(ModelResponse([reply]), Command(update=update))


def in_thread(
    hook: Callable[[Any, Any, Runtime[Any]], Update | None],
) -> Callable[..., Coroutine[Any, Any, Update | None]]:
    """The async twin of a hook that blocks, as anything that touches the files does."""

    async def twin(self: Any, state: Any, runtime: Runtime[Any]) -> Update | None:
        return await asyncio.to_thread(hook, self, state, runtime)

    return twin


def _advance(steps: Generator[Step, Any, Result], outcome: object) -> Step | Result:
    try:
        return steps.throw(outcome) if isinstance(outcome, Exception) else steps.send(outcome)
    except StopIteration as stop:
        result: Result = stop.value
        return result


def _perform(step: Step, handler: Handler) -> AIMessage | None:
    if (left_behind := _LEFT_BEHIND.get()) and left_behind.is_set():
        raise TimeoutError  # or a call that waited for its turn would be sent, and never counted
    match step:
        case Pause(seconds):
            time.sleep(seconds)
            return None
        case Within(seconds, request):
            return _reply(_in_background(handler, request, seconds))
        case _:
            return _reply(handler(step))


async def _aperform(step: Step, handler: AsyncHandler) -> AIMessage | None:
    match step:
        case Pause(seconds):
            await asyncio.sleep(seconds)
            return None
        case Within(seconds, request):
            return _reply(await asyncio.wait_for(handler(request), seconds))
        case _:
            return _reply(await handler(step))


def _in_background(handler: Handler, request: Request, seconds: float) -> Response:
    """A blocking call can't be cancelled, so it runs in a thread that can be left behind."""
    future: Future[Response] = Future()
    left_behind = Event()

    def run() -> None:
        _LEFT_BEHIND.set(left_behind)
        try:
            future.set_result(handler(request))
        except Exception as error:  # noqa: BLE001 (raised again by the future)
            future.set_exception(error)

    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    try:
        return future.result(seconds)
    finally:
        left_behind.set()


def _reply(response: Response) -> AIMessage:
    reply = response.result[0]
    assert isinstance(reply, AIMessage)
    return reply
