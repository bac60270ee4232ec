"""What is given with one question. Importing this doesn't import LangChain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from citescout.core.approval import AsyncApprove
from citescout.core.errors import UsageError

if TYPE_CHECKING:
    from uuid import UUID

    from langchain_core.runnables import RunnableConfig

_OF_THE_CONFIG = ("callbacks", "tags", "metadata", "run_name", "configurable")


@dataclass(frozen=True)
class AskOptions:
    thread: "str | int | UUID | None" = None
    approve: AsyncApprove | None = None
    config: "RunnableConfig | None" = None
    response_format: Any = None
    context: Any = None
    mode: str | None = None
    others: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """These are what a LangChain developer types first, and they would pass for settings."""
        if "thread_id" in self.others:
            raise UsageError("Name the thread with thread=, not thread_id=.")
        if name := next(filter(self.others.__contains__, _OF_THE_CONFIG), None):
            raise UsageError(f'{name} belongs in the config, as in config={{"{name}": ...}}.')

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.others, "mode": self.mode}
