"""What a searcher brings back, and which part of the question that answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from citescout.core.answer import Part
from citescout.core.passage import Passage
from citescout.evidence.judge import Judge
from citescout.evidence.score import SURE, UNLIKELY, UNLIKELY_PART
from citescout.library import Library
from citescout.planning.question import Question
from citescout.planning.topic import Topic
from citescout.ranking.fusion import fuse
from citescout.ranking.named import named_first
from citescout.ranking.ranker import CANDIDATES

FOUND = 20
"""How many passages a searcher starts with. Chained questions gain up to here, and little after."""

_FROM_CITED = 3
_MOST_OF_IT = 0.7
_REWORDS = 0.6
"""How much of a part a query must share to count as other words for it."""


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
    probability: float = 0.0
    """That the best text among its passages answers its query."""

    @property
    def is_clear(self) -> bool:
        """Whether the search plainly found its answer, so that a model need not look it over."""
        return self.probability >= SURE

    @property
    def is_found(self) -> bool:
        """A model's word counts if there is one."""
        least = UNLIKELY_PART if self.is_part else UNLIKELY
        return bool(self.picked) or (not self.declined and self.probability >= least)


def first_search(library: Library, question: Question, query: str) -> list[Passage]:
    """What a searcher starts with. The cross-encoder has yet to read them.

    A follow-up is also sought, in its own words, in the files that were just cited.
    """
    found = [hit.passage for hit in library.search([query], FOUND, shortlist=0)]
    if query != question.query or not question.cited:
        return found
    own = (hit.passage for hit in library.search([question.text], CANDIDATES, shortlist=0))
    return fuse([found, [p for p in own if p.path in question.cited][:_FROM_CITED]])[:FOUND]


def finding_for(
    library: Library, question: Question, query: str, passages: Sequence[Passage] | None = None
) -> Finding:
    """Judges the passages of a first search, and moves up those with the best texts."""
    passages = first_search(library, question, query) if passages is None else passages
    judge = Judge(library, question, query, passages)
    if library.reranks_locally:
        best = dict.fromkeys([*(passages[each.place] for each in judge.ranked), *passages])
        passages = named_first(fuse([best, passages]), query)
    return Finding(query, tuple(passages), probability=judge.probability)


def settles(library: Library, finding: Finding) -> bool:
    """Whether it is clear, and leaves too little of its query for a hop to follow."""
    topic = Topic.of(library, finding.query)
    return finding.is_clear and topic.covered_by(finding.passages[0]) >= _MOST_OF_IT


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
        Part(group[0].query, any(finding.is_found for finding in group))
        for group in parts or filter(None, [whole])
    ]
