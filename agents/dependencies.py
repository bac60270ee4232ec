"""What every agent is built from."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langgraph.graph.state import CompiledStateGraph

from citescout.citations.checker import Checker
from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.library import Library
from citescout.llm.budget import Budget
from citescout.llm.models import Model
from citescout.llm.pricing import Prices
from citescout.llm.sizes import BYTES_PER_TOKEN
from citescout.middleware.write_up import Writer

Graph = CompiledStateGraph[Any, Any, Any, Any]

LONGEST_PROMPT = 12_000
"""Tokens past which a thread is summarised however large the window: they are paid every call."""


@dataclass(frozen=True)
class Dependencies:
    library: Library
    settings: Settings
    model: Model
    searcher_model: Model

    def __post_init__(self) -> None:
        if self.settings.max_cost is not None:
            for name in {self.model.name, self.searcher_model.name} - {"none"}:
                if self.prices.cost(name, input=1, output=1) is None:
                    raise UsageError(
                        f"The price of {name} is unknown, so max_cost can't be held. "
                        f"Set it with --price {name}=INPUT,OUTPUT, or use --max-tokens."
                    )

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.library, self.settings)

    @property
    def writer(self) -> Writer:
        return Writer(self.checker, self.evidence_chars)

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
        return math.inf if self.model.name == "none" else 0.32 * self.evidence_chars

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
