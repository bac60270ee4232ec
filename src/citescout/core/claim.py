"""One assertion in a text, and whether it follows from its sources."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from citescout.core.citation import Citation

Verdict = Literal["supported", "unclear", "unsupported", "contradicted"]
FLAGGED: tuple[Verdict, ...] = ("unsupported", "contradicted")


@dataclass(frozen=True)
class Claim:
    """A verdict is a judgement, and is sometimes wrong. The citations let a person see."""

    text: str
    """A sentence, an item, a table's row or a block of code, without its marks."""
    verdict: Verdict
    """`supported`, `unclear`, `unsupported` or `contradicted`."""
    citations: list[Citation]
    """The lines that it was judged by."""
    reason: str
    """Short, such as `the source says 14, not 40`."""
    line: int = 1
    """Where it begins in the text that was checked."""

    @property
    def is_flagged(self) -> bool:
        return self.verdict in FLAGGED

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        citations = [Citation.from_dict(citation) for citation in fields["citations"]]
        return cls(**{**fields, "citations": citations})
