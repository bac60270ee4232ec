"""Shares a budget of characters among the parts of a question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from citescout.core.passage import Passage
from citescout.evidence.findings import Finding, by_part, settles
from citescout.evidence.units import Evidence
from citescout.library import Library
from citescout.planning.topic import Topic
from citescout.ranking.fusion import best_first

_EASY_SHARE = 0.35
"""Of the budget, what a part gets if it was plainly found and tokens count."""
_FIRST_UNIT, _LATER_UNIT = 3000, 1000
"""Characters. A longer section is shown from the passage's own list, table or function."""
_WHOLE_SHARE = 0.5
"""Once this much of the budget is spent, a passage is pruned to the blocks that bear on it."""
_PER_TURN = 800
"""Characters that a turn counts for beside its own, so that short passages don't take every one."""
_LEAST_ROOM = 100

# How much say another wording has beside the query that it rewords, which has 1.
_SAY_WHILE_OPEN, _SAY_IN_ROUND_TWO, _SAY_ONCE_SETTLED = 0.6, 0.4, 0.3


@dataclass
class _Share:
    queue: list[tuple[Passage, Topic]]
    """What it has yet to show, best first, with the query that found each."""
    spent: int = 0


def consolidate(
    library: Library,
    findings: Sequence[Finding],
    budget: int,
    *,
    thrifty: bool = False,
    shown: Sequence[Passage] = (),
) -> list[Passage]:
    """Whole units that don't overlap, best first, of at most `budget` characters in all.

    The parts take turns, and the one that has had least goes next. So each has its best passage
    in before any has a second. With `thrifty`, an easy question leaves some of the budget unused.
    Nothing that has been `shown` already is given again.
    """
    parts, whole = by_part(library, findings)
    groups = parts or [whole]
    if thrifty and all(map(_is_easy, groups)):
        budget = min(budget, int(budget * _EASY_SHARE * len(groups)))
    context = whole[0].passages if parts and whole else ()
    shares = [_Share(_queue(library, part, context)) for part in parts]
    if whole:  # which keeps what the parts lost of each other, unless a model has chosen for all
        is_needed = not parts or not all(part[0].picked or part[0].declined for part in parts)
        shares.append(_Share(_queue(library, whole, ())[: None if is_needed else 1]))

    evidence = Evidence(library, shown)
    while (live := [s for s in shares if s.queue]) and (room := budget - evidence.size) > 0:
        if evidence.size and room < _LEAST_ROOM:
            break
        share = min(live, key=lambda share: share.spent)
        passage, topic = share.queue.pop(0)
        if share.spent:
            prune = evidence.size > _WHOLE_SHARE * budget
            added = evidence.add(passage, topic, limit=_LATER_UNIT, room=room, prune=prune)
        else:
            waiting = max(1, sum(not s.spent and bool(s.queue) for s in shares[: len(parts)]))
            limit = min(_FIRST_UNIT, max(_LATER_UNIT, budget // len(groups)))
            added = evidence.add(passage, topic, limit=limit, room=room // waiting, must=True)
        share.spent += added + _PER_TURN
    return evidence.passages


def _is_easy(group: Sequence[Finding]) -> bool:
    return any(f.picked or f.declined or f.is_clear for f in group)


def _queue(
    library: Library, group: Sequence[Finding], context: Sequence[Passage]
) -> list[tuple[Passage, Topic]]:
    """One ranking from all the searches for a part. A model's picks replace what it chose from.

    A passage gains if it also ranks in the `context`, the search for the whole question.
    """
    lead = group[0]
    is_chosen = any(finding.picked or finding.declined for finding in group)
    is_settled = settles(library, lead)
    votes: defaultdict[Passage, float] = defaultdict(float)
    topics: dict[Passage, Topic] = {}
    for finding in group:
        say = 1.0 if finding is lead or finding.picked else _say(finding, is_settled)
        unpicked = () if finding.declined else finding.passages[: 1 if is_chosen else None]
        topic = Topic.of(library, finding.query)
        for rank, passage in enumerate(finding.picked or unpicked, 1):
            # Agreement counts for half: like queries agree for no better reason than likeness.
            less, more = sorted([votes[passage], say / (rank + 1)])
            votes[passage] = more + less / 2
            topics.setdefault(passage, topic)
    for rank, passage in enumerate(context, 1):
        if passage in votes:
            votes[passage] += 1 / (rank + 1)
    order = best_first(votes)
    if lead.passages and not (lead.is_part and is_chosen) and lead.passages[0] not in order[:2]:
        best = lead.passages[0]  # whatever the other searches found, or a model picked
        order = list(dict.fromkeys([*order[:1], best, *order[1:]]))
        topics.setdefault(best, Topic.of(library, lead.query))
    return [(passage, topics[passage]) for passage in order]


def _say(finding: Finding, is_settled: bool) -> float:
    if is_settled:
        return _SAY_ONCE_SETTLED
    return _SAY_WHILE_OPEN if finding.round == 1 else _SAY_IN_ROUND_TWO
