"""An answer made of quotations, for when there is no model to write one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citescout.retrieval.library import Library
from citescout.retrieval.passage import Passage
from citescout.retrieval.sentences import statements
from citescout.retrieval.words import key_terms

Status = Literal["answered", "partial", "not_found"]


@dataclass(frozen=True)
class Extract:
    status: Status
    quotes: tuple[Passage, ...] = ()
    """In reading order. Each is one unbroken stretch of an evidence passage, with its own lines."""


def extract(library: Library, question: str, evidence: Sequence[Passage]) -> Extract:
    """The few sentences, rows or code blocks of the evidence that answer the question."""
    wanted = set(key_terms(question))

    def coverage(quote: Passage) -> float:
        return len(wanted.intersection(key_terms(f"{quote.heading} {quote.text}"))) / len(wanted)

    candidates = [s for p in evidence[:4] for s in statements(p) if not s.text.startswith("#")]
    best = sorted(candidates, key=coverage, reverse=True)[:3]
    if not best or coverage(best[0]) < 0.25:
        return Extract("not_found")
    return Extract("answered" if coverage(best[0]) >= 0.5 else "partial", tuple(best))
