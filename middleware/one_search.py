"""Gathers the evidence with one search for the question as asked."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from langgraph.runtime import Runtime

from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.core.passage import Passage
from citescout.llm.calls import with_purpose
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.reporting import Warn, report
from citescout.middleware.state import (
    QuestionState,
    Update,
    from_rows,
    question_in,
    to_rows,
    update,
)
from citescout.planning.question import Question

Gather = Callable[[Question, Warn], Sequence[Passage]]


class OneSearchMiddleware(StepsMiddleware):
    """Searches before the model is called, and then has the answer written."""

    def __init__(self, node: str, gather: Gather) -> None:
        self._node = node
        self._gather = gather

    def before_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update:
        query, started = state["turn"]["query"], time.time()
        report(Activity(self._node, "search", query))
        warnings: list[str] = []
        named_file = from_rows(state["evidence"])
        evidence = named_file or self._gather(question_in(state["turn"]), warnings.append)
        report(Activity(self._node, "write", f"{len(evidence)} passages"))
        return update(
            warnings=dict.fromkeys(warnings, True),
            rounds=[[query]],
            evidence=to_rows(evidence),
            ledger=work_done(state["turn"], self._node, "search", query, started),
        )

    abefore_agent = in_thread(before_agent)

    def steps(self, request: Request) -> Steps[Outcome]:
        return Outcome((yield with_purpose(request, "answer")))
