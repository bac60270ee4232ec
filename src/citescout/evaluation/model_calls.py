"""Single calls to a model, with the retries, limits and accounts that `ask` has."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.runtime import Runtime

from citescout.agents.dependencies import Dependencies
from citescout.core.errors import UsageError
from citescout.core.usage import Usage
from citescout.llm.faults import NoReplyError
from citescout.llm.meter import current_meter
from citescout.middleware._steps import Request, Steps, StepsMiddleware
from citescout.middleware.state import QuestionState, State, Turn, Update


@dataclass(frozen=True)
class ModelReply:
    text: str
    usage: Usage
    error: str
    """Why there is no text."""


class _OneCall(StepsMiddleware):
    """Opens the turn that the ledger needs, and makes a failed call end in a warning."""

    state_schema = QuestionState

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return {"turn": Turn(id=uuid4().hex, question="", query="", started=time.time())}

    def steps(self, request: Request) -> Steps:
        try:
            return (yield request)
        except NoReplyError as reason:
            current_meter().warn(str(reason))
            return AIMessage("")


class ModelCaller:
    """A model with one job. A wrong key or model name raises, as it does everywhere."""

    def __init__(self, deps: Dependencies, node: str, instructions: str) -> None:
        if deps.model.name == "none":
            flag = "--judge" if node == "judge" else "--model"
            raise UsageError(
                f"{node} needs a model. Name one, such as ollama:llama3.2, with {flag}."
            )
        self.model = deps.model.name
        middleware = [deps.ledger(node), _OneCall(), *deps.guards(deps.model, may_answer=True)]
        self._graph = create_agent(
            deps.model.chat, system_prompt=instructions, middleware=middleware, name=node
        )

    def ask(self, request: str | Sequence[AnyMessage]) -> ModelReply:
        messages: list[Any] = [HumanMessage(request)] if isinstance(request, str) else [*request]
        state = self._graph.invoke({"messages": messages})
        text = str(state["messages"][-1].text).strip()
        error = "" if text else next(iter(state["warnings"]), f"{self.model} wrote nothing")
        return ModelReply(text, Usage.of(state["ledger"].values()), error)
