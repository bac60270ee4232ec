"""What is given with one question. Importing this doesn't import LangChain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from citescout.core.approval import AsyncApprove

if TYPE_CHECKING:
    from uuid import UUID

    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True)
class AskOptions:
    thread: "str | int | UUID | None" = None
    approve: AsyncApprove | None = None
    config: "RunnableConfig | None" = None
    response_format: Any = None
    context: Any = None
    mode: str | None = None
    others: Mapping[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.others, "mode": self.mode}
