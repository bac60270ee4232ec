"""What `Scout.stream` reports while a question is being answered."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Indexing:
    """The index is catching up with the folder."""

    job: str
    done: int
    total: int


@dataclass(frozen=True)
class Activity:
    """A node did something: began a `search`, used a `tool`, `found` passages, or will `write`."""

    node: str
    action: Literal["search", "tool", "found", "write"]
    detail: str


@dataclass(frozen=True)
class Draft:
    """The whole answer so far, not yet checked. Each draft replaces the one before."""

    text: str
