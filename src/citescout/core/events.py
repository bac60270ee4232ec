"""What `Scout.stream` reports while a question is being answered."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from citescout.core.answer import Answer
from citescout.core.usage import Usage


@dataclass(frozen=True)
class _Plain:
    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)


@dataclass(frozen=True)
class Indexing(_Plain):
    """The index is catching up with the folder."""

    job: str
    done: int
    total: int


@dataclass(frozen=True)
class Activity(_Plain):
    """A node began a `search`, used a `tool`, `found` passages, made a `plan` or will `write`."""

    node: str
    action: Literal["search", "tool", "found", "plan", "write"]
    detail: str


@dataclass(frozen=True)
class Draft(_Plain):
    """The whole answer so far, not yet checked. Each draft replaces the one before."""

    text: str
    delta: str = ""
    """Just the new text, to add to what came before."""
    restarts: bool = False
    """Whether what came before is withdrawn, as after a retry. `delta` is then all of `text`."""


Event = Indexing | Activity | Usage | Draft | Answer
"""`Usage` is what the question has cost so far. The `Answer` comes last."""
