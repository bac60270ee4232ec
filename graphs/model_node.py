"""A model node for a hand-built graph that goes through the same middleware as an agent's."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.runtime import get_runtime
from langgraph.types import Command

from citescout.agents.dependencies import Middleware

Commands = list[Command[Any]]


def model_node(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    *,
    system_prompt: str,
    middleware: Sequence[Middleware],
) -> Runnable[Any, Commands]:
    """The first middleware is the outermost. Only their `wrap_model_call` hooks are used."""

    def request_for(state: Any) -> ModelRequest[Any]:
        return ModelRequest(
            model=model,
            tools=list(tools),
            system_message=SystemMessage(system_prompt),
            messages=state["messages"],
            state=state,
            runtime=get_runtime(),
        )

    def run(state: Any) -> Commands:
        commands: Commands = []

        def call(request: ModelRequest[Any], depth: int = 0) -> ModelResponse[Any]:
            if depth == len(middleware):
                return ModelResponse([_bound(request).invoke(_messages(request))])
            result = middleware[depth].wrap_model_call(request, lambda r: call(r, depth + 1))
            return _unwrap(result, commands)

        return [Command(update={"messages": call(request_for(state)).result}), *commands]

    async def arun(state: Any) -> Commands:
        commands: Commands = []

        async def call(request: ModelRequest[Any], depth: int = 0) -> ModelResponse[Any]:
            if depth == len(middleware):
                return ModelResponse([await _bound(request).ainvoke(_messages(request))])
            result = await middleware[depth].awrap_model_call(request, lambda r: call(r, depth + 1))
            return _unwrap(result, commands)

        return [Command(update={"messages": (await call(request_for(state))).result}), *commands]

    return RunnableLambda(run, arun, name="model")


def _bound(request: ModelRequest[Any]) -> Runnable[Any, AIMessage]:
    if request.tools:
        return request.model.bind_tools(request.tools, **request.model_settings)
    return request.model.bind(**request.model_settings)


def _messages(request: ModelRequest[Any]) -> list[AnyMessage]:
    return [*filter(None, [request.system_message]), *request.messages]


def _unwrap(
    result: AIMessage | ModelResponse[Any] | ExtendedModelResponse[Any], commands: Commands
) -> ModelResponse[Any]:
    if isinstance(result, ExtendedModelResponse):
        commands += filter(None, [result.command])
        return result.model_response
    return ModelResponse([result]) if isinstance(result, AIMessage) else result
