"""Single calls to a model, with the retries, limits and accounts that `ask` has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AnyMessage, HumanMessage

from citescout.agents.dependencies import Dependencies
from citescout.agents.single_call import create_single_call
from citescout.core.errors import UsageError
from citescout.core.usage import Usage
from citescout.graphs.tracing import with_lean_trace


@dataclass(frozen=True)
class ModelReply:
    text: str
    usage: Usage
    error: str
    """Why there is no text."""


class ModelCaller:
    """A model with one job. A wrong key or model name raises, as it does everywhere."""

    def __init__(self, deps: Dependencies, node: str, instructions: str) -> None:
        if deps.model.is_none:
            flag = "--judge" if node == "judge" else "--model"
            raise UsageError(
                f"{node} needs a model. Name one, such as ollama:llama3.2, with {flag}."
            )
        self.model = deps.model.name
        self._graph = create_single_call(deps, node, instructions)

    def ask(self, request: str | Sequence[AnyMessage]) -> ModelReply:
        messages: list[Any] = [HumanMessage(request)] if isinstance(request, str) else [*request]
        state = self._graph.invoke({"messages": messages}, with_lean_trace({}))
        text = str(state["messages"][-1].text).strip()
        error = "" if text else next(iter(state["warnings"]), f"{self.model} wrote nothing")
        return ModelReply(text, Usage.of(state["ledger"].values()), error)
