"""What is given with one question. Importing this doesn't import LangChain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from citescout.core.approval import AsyncApprove

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True)
class AskOptions:
    thread: str | None = None
    approve: AsyncApprove | None = None
    config: "RunnableConfig | None" = None
    response_format: Any = None
    settings: Mapping[str, Any] = field(default_factory=dict)
