"""Adapts functions that are written once to LangChain's pairs of sync and async hooks."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse, ModelResponse
from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from citescout.core.workers import in_worker
from citescout.llm.steps import Request, Steps, arun, run
from citescout.middleware.state import Update

Response = ModelResponse[Any]
Result = Response | ExtendedModelResponse[Any]
Handler = Callable[[Request], Response]
AsyncHandler = Callable[[Request], Awaitable[Response]]


@dataclass(frozen=True)
class Outcome:
    """What a model step ends in: a reply, and any change to the state."""

    reply: AIMessage
    update: Update | None = None


class StepsMiddleware(AgentMiddleware[Any, Any, Any]):
    """Wraps the model call with a generator: `reply = yield request` calls what lies beneath."""

    def steps(self, request: Request) -> Steps[Outcome]:
        raise NotImplementedError

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        responses: list[Response] = []

        def call(request: Request) -> AIMessage:
            return _reply(handler(request), responses)

        return _result(run(self.steps(request), call), responses)

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        responses: list[Response] = []

        async def call(request: Request) -> AIMessage:
            return _reply(await handler(request), responses)

        return _result(await arun(self.steps(request), call), responses)


def in_thread(
    hook: Callable[[Any, Any, Runtime[Any]], Update | None],
) -> Callable[..., Coroutine[Any, Any, Update | None]]:
    """The async twin of a hook that blocks, as anything that touches the files does."""

    async def twin(self: Any, state: Any, runtime: Runtime[Any]) -> Update | None:
        return await in_worker(hook, self, state, runtime)

    return twin


def _reply(response: Response, responses: list[Response]) -> AIMessage:
    responses.append(response)
    reply = response.result[0]
    assert isinstance(reply, AIMessage)
    return reply


def _result(outcome: Outcome, responses: list[Response]) -> Result:
    """A model's reply keeps what came with it, such as a structured response."""
    reply = outcome.reply
    own = (
        r for r in responses if r.result[0] is reply or (reply.id and r.result[0].id == reply.id)
    )
    original = next(own, ModelResponse([reply]))
    response = replace(original, result=[reply, *original.result[1:]])
    if outcome.update is None:
        return response
    return ExtendedModelResponse(response, Command(update=outcome.update))
