"""What a developer has added to a `Scout`. Importing this doesn't import LangChain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from citescout.prompts import Prompts

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.tools import BaseTool


@dataclass(frozen=True)
class Extensions:
    instructions: str = ""
    prompts: Prompts = field(default_factory=Prompts)
    middleware: "Sequence[AgentMiddleware[Any, Any, Any]]" = ()
    searcher_middleware: "Sequence[AgentMiddleware[Any, Any, Any]]" = ()
    tools: "Sequence[BaseTool | Callable[..., Any]]" = ()
    response_format: Any = None
    """For one question."""
