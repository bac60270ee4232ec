"""What a question ends in, whichever strategy answered it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from citescout.middleware.usage import Usage
from citescout.retrieval.citations import Citation
from citescout.retrieval.extractive import Status
from citescout.retrieval.passage import Passage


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

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        parts = {
            "citations": [Citation(**citation) for citation in fields["citations"]],
            "evidence": [Passage(**passage) for passage in fields["evidence"]],
            "usage": Usage.from_dict(fields["usage"]),
        }
        return cls(**{**fields, **parts})
