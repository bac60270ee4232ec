"""What every agent is built from."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from langchain_core.tools import BaseTool, tool
from langgraph.graph.state import CompiledStateGraph

from citescout.agents.extensions import Extensions
from citescout.agents.tools import doc_tools
from citescout.agents.user_sources import citable
from citescout.answers.checker import Checker
from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.library import Library
from citescout.llm.budget import Budget
from citescout.llm.models import Model
from citescout.llm.pricing import Prices
from citescout.llm.redaction import Redaction
from citescout.llm.sizes import BYTES_PER_TOKEN
from citescout.middleware.search import AddRetrieved
from citescout.prompts import Prompts

Graph = CompiledStateGraph[Any, Any, Any, Any]

LONGEST_PROMPT = 12_000
"""Tokens past which a thread is summarised however large the window: they are paid every call."""


@dataclass(frozen=True)
class Dependencies:
    library: Library
    settings: Settings
    model: Model
    searcher_model: Model
    extensions: Extensions = field(default_factory=Extensions)

    def __post_init__(self) -> None:
        if self.settings.max_cost is not None:
            for name in {m.name for m in (self.model, self.searcher_model) if not m.is_none}:
                if self.prices.cost(name, input=1, output=1) is None:
                    raise UsageError(
                        f"The price of {name} is unknown, so max_cost can't be held. "
                        f"Set it with --price {name}=INPUT,OUTPUT, or use --max-tokens."
                    )

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.library, self.settings)

    @property
    def redaction(self) -> Redaction:
        return Redaction(self.extensions.middleware)

    @property
    def prompts(self) -> Prompts:
        return self.extensions.prompts

    def tools(self) -> list[BaseTool]:
        """Those that search and read the docs, and then the user's."""
        theirs = list(map(_as_tool, self.extensions.tools))
        tools = [
            *doc_tools(self.library, self.add_retrieved),
            *(citable(self.library, each) for each in theirs),
        ]
        if repeated := [n for n, count in Counter(t.name for t in tools).items() if count > 1]:
            raise UsageError(f"There is a tool called {repeated[0]} already. Rename yours.")
        return tools

    @property
    def add_retrieved(self) -> AddRetrieved:
        return self.library.add_retrieved

    @property
    def prices(self) -> Prices:
        return Prices(dict(self.settings.prices))

    @property
    def evidence_chars(self) -> int:
        """At most a quarter of the window, at four characters a token."""
        return min(self.settings.evidence_chars, self.model.window)

    @property
    def evidence_tokens(self) -> float:
        """What that much English takes, with its labels. Without a model, tokens cost nothing."""
        return math.inf if self.model.is_none else 0.32 * self.evidence_chars

    @property
    def summary_trigger(self) -> int:
        return min(LONGEST_PROMPT + self.evidence_chars // 4, self.model.window * 6 // 10)

    @property
    def budget(self) -> Budget:
        return Budget(
            self.settings.max_tokens,
            self.settings.max_cost,
            self.settings.deadline,
            self.settings.tokens_per_minute,
            answer_input=self.evidence_chars // BYTES_PER_TOKEN + 500,
            answer_model=self.model.name,
        )


def _as_tool(given: BaseTool | Callable[..., Any]) -> BaseTool:
    try:
        return given if isinstance(given, BaseTool) else tool(given)
    except ValueError as error:
        raise UsageError(
            f"Can't make a tool of {getattr(given, '__name__', given)}. {error}"
        ) from error
