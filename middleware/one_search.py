"""Gathers the evidence with one search for the question as asked."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from langgraph.runtime import Runtime

from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.core.passage import Passage
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.reporting import report
from citescout.middleware.state import State, Update, from_rows, to_rows
from citescout.middleware.tool_calls import Warn
from citescout.middleware.write_up import Writer

Gather = Callable[[str, Warn], Sequence[Passage]]


class OneSearchMiddleware(StepsMiddleware):
    """Searches before the model is called, and then has the answer written."""

    def __init__(self, node: str, gather: Gather, writer: Writer) -> None:
        self._node = node
        self._gather = gather
        self._writer = writer

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        query, started = state["turn"]["query"], time.time()
        report(Activity(self._node, "search", query))
        warnings: list[str] = []
        named_file = from_rows(state["evidence"])
        evidence = named_file or self._gather(query, warnings.append)
        report(Activity(self._node, "write", f"{len(evidence)} passages"))
        return {
            "warnings": dict.fromkeys(warnings, True),
            "rounds": [[query]],
            "evidence": to_rows(evidence),
            "ledger": work_done(state["turn"], self._node, "search", query, started),
        }

    abefore_agent = in_thread(before_agent)

    def steps(self, request: Request) -> Steps[Outcome]:
        return self._writer.write_up(request)
