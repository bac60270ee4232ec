"""What a searcher brings back, and which part of the question that answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from citescout.core.answer import Part
from citescout.core.passage import Passage
from citescout.documents.readable import readable
from citescout.library import Library
from citescout.planning.questions import Topic
from citescout.ranking.ranker import SHORTLIST

FOUND = 20
"""How many passages a searcher starts with."""

_VARIANT_SHORTLIST = 16
"""Only a variant's first few passages reach the evidence, so the cross-encoder reads few."""
_REWORDS = 0.6
"""How much of a part a query must share to count as other words for it."""
_JUDGED = 3
_PER_WORDS = 6.0
"""What holding all of a query's words is worth, in the cross-encoder's logits."""
_CLEAR, _LIKELY = 6.0, 0.0
_CLEAR_BY_WORDS, _LIKELY_BY_WORDS = 0.8, 0.4


@dataclass(frozen=True)
class Finding:
    query: str
    passages: tuple[Passage, ...]
    """What its first search found, best first."""
    picked: tuple[Passage, ...] = ()
    """What a model chose, from those or from its further searching."""
    round: int = 1
    is_part: bool = False
    """Whether its query is one of the question's parts, and not just other words for one."""
    declined: bool = False
    """Whether a model looked, and said that nothing answers."""


def first_search(library: Library, question: str, query: str) -> tuple[Passage, ...]:
    """What a searcher starts with, when sent after `query` on behalf of `question`."""
    shortlist = SHORTLIST if query == question else _VARIANT_SHORTLIST
    return tuple(hit.passage for hit in library.search([query], FOUND, shortlist=shortlist))


def is_clear(library: Library, query: str, passages: Sequence[Passage]) -> bool:
    """Whether a search plainly found its answer, so that a model need not look it over."""
    return _reaches(library, query, passages, _CLEAR, _CLEAR_BY_WORDS)


def is_found(library: Library, finding: Finding) -> bool:
    """A model's word counts if there is one. Otherwise only a plain miss is not found."""
    if finding.picked or finding.declined:
        return bool(finding.picked)
    return _reaches(library, finding.query, finding.passages, _LIKELY, _LIKELY_BY_WORDS)


def by_part(
    library: Library, findings: Sequence[Finding]
) -> tuple[list[list[Finding]], list[Finding]]:
    """The searches for each part, its own first; and those for the question as a whole."""
    parts = [[finding] for finding in findings if finding.is_part]
    topics = [Topic.of(library, part[0].query) for part in parts]
    whole: list[Finding] = []
    for finding in (finding for finding in findings if not finding.is_part):
        own = Topic.of(library, finding.query)
        likeness = [max(own.share(t.weights), t.share(own.weights)) for t in topics]
        if whole and max(likeness, default=0) >= _REWORDS:
            parts[likeness.index(max(likeness))].append(finding)
        else:
            whole.append(finding)
    return parts, whole


def parts_found(library: Library, findings: Sequence[Finding]) -> list[Part]:
    """A question that asks one thing is its own one part."""
    parts, whole = by_part(library, findings)
    return [
        Part(group[0].query, any(is_found(library, finding) for finding in group))
        for group in parts or filter(None, [whole])
    ]


def _reaches(
    library: Library, query: str, passages: Sequence[Passage], bar: float, bar_by_words: float
) -> bool:
    if not (leading := passages[:_JUDGED]):
        return False
    coverage = max(map(Topic.of(library, query).covered_by, leading))
    if logits := library.relevance(query, list(map(readable, leading))):
        return max(logits) + _PER_WORDS * coverage >= bar or coverage == 1
    return coverage >= bar_by_words
