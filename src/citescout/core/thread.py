"""A saved conversation, as those who held it saw it."""

from dataclasses import dataclass

from citescout.core.answer import Answer


@dataclass(frozen=True)
class Exchange:
    question: str
    asked: float
    """As `time.time` counts."""
    answer: Answer | None
    """Without its evidence. `None` if the question was stopped, has failed or is still running."""


@dataclass(frozen=True)
class Thread:
    name: str
    exchanges: list[Exchange]
