"""Where some quoted text came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from citescout.core.passage import Passage


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle on a page of a PDF, in points from the top left corner. Pages count from 1."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Citation:
    """Proof of where some text came from. Whether it supports a claim is the `Claim`'s verdict."""

    number: int
    path: str
    first_line: int
    last_line: int
    quote: str
    """Exactly as it stands within those lines."""
    place: str = ""
    """`page 3` or `cell 7`, where the lines are those of text extracted from the file."""
    url: str = ""
    """The original, if it is on the web. For a page fetched by a searcher, `path` is this too."""
    origin: str = ""
    """The retriever or tool whose text the quote was checked against. Empty for a file."""
    boxes: list[Box] = field(default_factory=list, hash=False)
    """In a PDF, where each line of the quote stands."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "boxes": [Box(**box) for box in fields.get("boxes", ())]})

    @property
    def passage(self) -> Passage:
        lines = self.first_line, self.last_line
        return Passage(self.path, *lines, "", self.quote, self.place, self.origin, self.url)

    @property
    def reference(self) -> str:
        """One line for a list of sources."""
        origin = f" ({self.url})" if self.url not in ("", self.path) else ""
        place = f" ({self.place})" if self.place else ""
        return f"[{self.number}] {self.path}:{self.first_line}-{self.last_line}{place}{origin}"
