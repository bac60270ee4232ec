"""Turns what several searchers found into one body of evidence that fits a budget."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citescout.core.passage import Passage
from citescout.evidence.answerability import settles
from citescout.evidence.context import Context
from citescout.evidence.pruning import prune
from citescout.evidence.questions import Topic, parts
from citescout.library import Library
from citescout.ranking.fusion import best_first
from citescout.ranking.ranker import SHORTLIST

FOUND = 20
"""How many passages a searcher starts with."""

_VARIANT_SHORTLIST = 8
"""Only a variant's first few passages reach the evidence, so the cross-encoder reads few."""
_KEPT_WHOLE = 4
"""How many of the best passages keep every sentence, since an answer runs past its key words."""
_CONTINUED = 3
"""How many of the best passages bring along their neighbours in the same section."""

# How much say a finding has, beside the question as asked, which has 1.
_SAY_OF_A_PART = 0.7
_SAY_WHILE_OPEN = 0.6
_SAY_IN_ROUND_TWO = 0.4
_SAY_ONCE_SETTLED = 0.3
_SAY_OF_A_NEIGHBOUR = 0.4


@dataclass(frozen=True)
class Finding:
    """What one searcher brought back."""

    query: str
    passages: tuple[Passage, ...]
    """What its first search found, best first."""
    picked: tuple[Passage, ...] = ()
    """What a model chose, from those or from its further searching."""
    round: int = 1


def first_search(library: Library, question: str, query: str) -> tuple[Passage, ...]:
    """What a searcher starts with, when sent after `query` on behalf of `question`."""
    shortlist = SHORTLIST if query == question else _VARIANT_SHORTLIST
    return tuple(hit.passage for hit in library.search([query], FOUND, shortlist=shortlist))


def is_sure(library: Library, query: str, passages: Sequence[Passage]) -> bool:
    """Whether a search plainly found its answer, so that a model need not look it over."""
    return bool(passages) and settles(library, query, passages[0], strictly=True)


def consolidate(
    library: Library,
    question: str,
    findings: Sequence[Finding],
    budget: int,
    *,
    pruned: bool = True,
) -> list[Passage]:
    """Passages that don't overlap, best first, of at most `budget` characters in all.

    The first finding is that of the question as asked. Its best passage is always among the
    first, whatever the other searchers found or picked.
    """
    context = Context(library)
    votes, topics = _count_votes(library, question, findings)
    for passage in best_first(votes)[:_CONTINUED]:
        for neighbour in context.neighbours(passage):
            votes[neighbour] = max(votes[neighbour], _SAY_OF_A_NEIGHBOUR * votes[passage])
            topics[neighbour] += topics[passage]

    picked = {passage for finding in findings for passage in finding.picked}
    evidence: list[Passage] = []
    lent: set[Passage] = set()  # headers that came in with rows from further down their tables
    for place, passage in enumerate(best_first(votes)):
        if budget < 100 and evidence:
            break
        if not lent.issuperset(present := list(filter(passage.overlaps, evidence))):
            continue
        whole = place < _KEPT_WHOLE or passage in picked
        pieces = prune(passage, topics[passage], rows_only=whole) if pruned else [passage]
        for part in present:
            pieces = [rest for piece in pieces for rest in piece.without(part)]
        header = [p for p in context.table_header(passage) if not any(map(p.overlaps, evidence))]
        lent.update(header)
        pieces = header + pieces
        if not evidence and _size(pieces) > budget:  # the start of the best is better than none
            pieces = _opening(pieces[0], budget)
        if _size(pieces) <= budget:
            evidence += pieces
            budget -= _size(pieces)
    return evidence


def _count_votes(
    library: Library, question: str, findings: Sequence[Finding]
) -> tuple[defaultdict[Passage, float], defaultdict[Passage, list[Topic]]]:
    """Each passage's claim on the budget, and the queries that it was found for.

    A vote falls off steeply with rank, so that every finding's best passages get in before any
    finding's tail. That is what gives each part of a question its share.
    """
    votes: defaultdict[Passage, float] = defaultdict(float)
    topics: defaultdict[Passage, list[Topic]] = defaultdict(list)
    for finding, say in zip(findings, _says(library, question, findings), strict=True):
        topic = Topic.of(library, finding.query)
        for ranking, weight in (
            (finding.passages, say),
            (finding.picked, max(say, _SAY_OF_A_PART)),
        ):
            for rank, passage in enumerate(ranking, 1):
                # Agreement counts for half: like queries agree for no better reason than likeness.
                less, more = sorted([votes[passage], weight / (rank + 1)])
                votes[passage] = more + less / 2
                topics[passage].append(topic)
    if findings and findings[0].passages:
        leader = findings[0].passages[0]
        votes[leader] = max(votes[leader], sorted(votes.values())[-2:][0] + 1e-6)
    return votes, topics


def _says(library: Library, question: str, findings: Sequence[Finding]) -> Iterator[float]:
    pieces = parts(library, question)
    asked = findings[0].passages if findings else ()
    is_settled = bool(asked) and settles(library, question, asked[0])
    for n, finding in enumerate(findings):
        if n == 0:
            yield 1
        elif finding.query in pieces:
            yield _SAY_OF_A_PART
        elif is_settled and not pieces:
            yield _SAY_ONCE_SETTLED
        else:
            yield _SAY_WHILE_OPEN if finding.round == 1 else _SAY_IN_ROUND_TWO


def _size(passages: Sequence[Passage]) -> int:
    return sum(len(passage.text) + 1 for passage in passages)


def _opening(passage: Passage, budget: int) -> list[Passage]:
    """As many of its first lines as fit."""
    lines = f"{passage.text}\n"[: max(0, budget)].count("\n")
    return [passage.lines(passage.first_line, passage.first_line + lines - 1)] if lines else []
