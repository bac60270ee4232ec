"""What `Scout.stream` reports while a question is being answered."""

from dataclasses import dataclass
from typing import Literal

from citescout.core.answer import Answer
from citescout.core.usage import Usage


@dataclass(frozen=True)
class Indexing:
    """The index is catching up with the folder."""

    job: str
    done: int
    total: int


@dataclass(frozen=True)
class Activity:
    """A node began a `search`, used a `tool`, `found` passages, made a `plan` or will `write`."""

    node: str
    action: Literal["search", "tool", "found", "plan", "write"]
    detail: str


@dataclass(frozen=True)
class Draft:
    """The whole answer so far, not yet checked. Each draft replaces the one before."""

    text: str


Event = Indexing | Activity | Usage | Draft | Answer
"""`Usage` is what the question has cost so far. The `Answer` comes last."""
