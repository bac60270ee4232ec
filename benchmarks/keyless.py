"""What `ask` searches for and gathers when it has no model, without the graph around it."""

from dataclasses import replace

from citescout.core.passage import Passage
from citescout.evidence.findings import Finding, finding_for
from citescout.evidence.rounds import first_round, next_hop
from citescout.evidence.shares import consolidate
from citescout.library import Library
from citescout.planning.question import Question

BUDGET = 8000


def searched(
    library: Library, question: Question, width: int = 6, hops: int = 6
) -> tuple[list[Finding], list[Passage]]:
    library.get_ready_for(question.query)
    first = finding_for(library, question, question.query)
    planned = first_round(library, question, first, [], width)
    found = [first] + [
        replace(finding_for(library, question, query), is_part=query in planned.parts)
        for query in planned.queries[1:]
    ]
    later = next_hop(library, question, found, hops)
    found += [replace(finding_for(library, question, query), round=2) for query in later]
    return found, consolidate(library, found, BUDGET)
