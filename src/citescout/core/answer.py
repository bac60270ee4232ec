"""What a question ends in, whichever strategy answered it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

from citescout.core.citation import Citation
from citescout.core.claim import Claim
from citescout.core.passage import Passage
from citescout.core.usage import Usage

Status = Literal["answered", "partial", "not_found"]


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
    claims: list[Claim] = field(default_factory=list)
    """A verdict for each claim that a model wrote. Quotations have none."""
    parts: list[Part] = field(default_factory=list)
    """What the question asks, as it was searched for."""
    structured: Any = None
    """With `response_format`, the answer in that schema. `None` if there was nothing to put in."""
    standing: list[str] = field(default_factory=list)
    """Those of the `warnings` that an earlier answer gave, and that don't bear on this one."""

    @property
    def fresh_warnings(self) -> list[str]:
        """Those that are worth showing under this answer."""
        return [warning for warning in self.warnings if warning not in self.standing]

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        fields = asdict(replace(self, structured=None))
        if self.structured is not None:
            from pydantic_core import to_jsonable_python  # slow to import, and seldom needed

            fields["structured"] = to_jsonable_python(self.structured)
        return fields

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        nested = {
            "citations": [Citation.from_dict(citation) for citation in fields["citations"]],
            "evidence": [Passage(**passage) for passage in fields["evidence"]],
            "claims": [Claim.from_dict(claim) for claim in fields.get("claims", ())],
            "parts": [Part(**part) for part in fields.get("parts", ())],
            "usage": Usage.from_dict(fields["usage"]),
        }
        return cls(**{**fields, **nested})
