"""What a question ends in, whichever strategy answered it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from citescout.core.passage import Passage
from citescout.core.usage import Usage

Status = Literal["answered", "partial", "not_found"]


@dataclass(frozen=True)
class Citation:
    """Proof of where some text came from. It doesn't prove that the text supports the claim."""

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

    @property
    def reference(self) -> str:
        """One line for a list of sources."""
        origin = f" ({self.url})" if self.url not in ("", self.path) else ""
        return f"[{self.number}] {self.path}:{self.first_line}-{self.last_line}{origin}"


@dataclass(frozen=True)
class Part:
    """One of the things that a question asks."""

    query: str
    found: bool
    """Whether the evidence covers it."""


@dataclass(frozen=True)
class Answer:
    status: Status
    """`answered`, `partial` or `not_found`."""
    text: str
    """Markdown, with marks such as `[1]`."""
    citations: list[Citation]
    evidence: list[Passage]
    """What the answer was written from, best first."""
    queries: list[str]
    usage: Usage
    warnings: list[str]
    model: str
    """As `provider:name`, or `none`."""
    extractive: bool
    """Whether the text is quotations chosen by code, not a model's writing."""
    overlap: float | None
    """The share of the searchers' top results that repeat another's; `None` with one search."""
    as_of: str | None = None
    """With a shared index, when the text that the quotes were checked against was copied."""
    parts: list[Part] = field(default_factory=list)
    """What the question asks, as it was searched for."""

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        nested = {
            "citations": [Citation(**citation) for citation in fields["citations"]],
            "evidence": [Passage(**passage) for passage in fields["evidence"]],
            "parts": [Part(**part) for part in fields.get("parts", ())],
            "usage": Usage.from_dict(fields["usage"]),
        }
        return cls(**{**fields, **nested})
