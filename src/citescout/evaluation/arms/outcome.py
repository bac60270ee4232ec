"""What an arm did with one question, before any scoring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.core.usage import Usage
from citescout.evaluation.sets.question import Question


@dataclass(frozen=True)
class ArmReply:
    status: str
    text: str
    citations: Sequence[Citation] = ()


@dataclass(frozen=True)
class Event:
    """One step of the work: a search, a model's turn or a tool's result."""

    actor: str
    text: str
    passages: Sequence[Passage] = ()


@dataclass(frozen=True)
class ArmResult:
    passages: Sequence[Passage] | None = None
    """What it found, best first; `None` from an arm that has no documents."""
    reply: ArmReply | None = None
    """`None` from an arm that only searches."""
    seen: Sequence[Passage] = ()
    """Everything that any of its searches returned."""
    read: Sequence[Passage] = ()
    """What it had in full."""
    events: Sequence[Event] = ()
    tools: Sequence[str] = ()
    """The tools that the model chose to call, or the signals that a ranking used."""
    usage: Usage = field(default_factory=Usage)
    tool_tokens: float = 0
    """How many of the input tokens were the output of tools and searches."""
    warnings: Sequence[str] = ()
    error: str = ""
    """Why this is not what the arm would have done had nothing failed."""
    fell_back: bool = False
    """Whether quotations chosen by code stand in for a model's answer."""


Attempt = Callable[[Question], ArmResult]
