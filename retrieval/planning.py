"""Decides what to search for, without a model."""

import re
from collections.abc import Sequence

from citescout.retrieval.evidence import Finding
from citescout.retrieval.library import Library
from citescout.retrieval.words import key_terms

_CLAUSE_BREAK = re.compile(r"[?;,]|\.\s|\b(?:and|or|but|versus|vs)\b", re.IGNORECASE)


def standalone(question: str, earlier: Sequence[str]) -> str:
    """The question with what it takes for granted from the thread's earlier questions."""
    if earlier and len(key_terms(question)) <= 2:
        return f"{question} {earlier[-1]}"
    return question


def too_alike(query: str, other: str) -> bool:
    """Whether two queries would find much the same."""
    ours, theirs = set(key_terms(query)), set(key_terms(other))
    return len(ours & theirs) >= 0.8 * len(ours | theirs)


def plan_variants(library: Library, question: str, taken: Sequence[str], count: int) -> list[str]:
    """Up to `count` queries for the question, unlike each other and unlike those `taken`."""
    parts = [part.strip() for part in _CLAUSE_BREAK.split(question) if len(key_terms(part)) > 1]
    headings = [hit.passage.heading.replace(" > ", " ") for hit in library.search([question], 10)]
    chosen: list[str] = []
    for candidate in (*parts, *headings):
        if candidate and not any(too_alike(candidate, other) for other in (*taken, *chosen)):
            chosen.append(candidate)
    return chosen[:count]


def next_hop(library: Library, question: str, findings: Sequence[Finding], count: int) -> list[str]:
    """Up to `count` queries for what the findings leave open; none if they leave nothing."""
    if not findings[0].passages:
        return []
    best = findings[0].passages[0]
    seen = {term for finding in findings for p in finding.passages for term in key_terms(p.text)}
    missing = [term for term in key_terms(question) if term not in seen]
    return [" ".join([*missing, best.heading])][:count] if missing else []
