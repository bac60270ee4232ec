"""What a developer has added to a `Scout`. Importing this doesn't import LangChain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from citescout.core.errors import UsageError
from citescout.prompts import Prompts

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool

_EXPECTED = {
    "middleware": (["wrap_model_call"], "LangChain middleware"),
    "searcher_middleware": (["wrap_model_call"], "LangChain middleware"),
    "tools": (["__call__", "tool_call_schema"], "LangChain tools or functions"),
    "retrievers": (["invoke"], "LangChain retrievers"),
}


@dataclass(frozen=True)
class Extensions:
    instructions: str = ""
    prompts: Prompts = field(default_factory=Prompts)
    middleware: "Sequence[AgentMiddleware[Any, Any, Any]]" = ()
    searcher_middleware: "Sequence[AgentMiddleware[Any, Any, Any]]" = ()
    tools: "Sequence[BaseTool | Callable[..., Any]]" = ()
    retrievers: "Sequence[BaseRetriever]" = ()
    response_format: Any = None
    """For one question."""

    def __post_init__(self) -> None:
        if not isinstance(self.instructions, str):
            raise UsageError("instructions must be a string. Join them into one.")
        for name, (marks, kind) in _EXPECTED.items():
            given = getattr(self, name)
            if not isinstance(given, list | tuple) or not all(
                any(hasattr(item, mark) for mark in marks) for item in given
            ):
                raise UsageError(f"{name} must be a list of {kind}.")
