"""Gathers the evidence with one search for the question as asked."""

import time
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langgraph.runtime import Runtime

from citescout.core.events import Activity
from citescout.evidence.consolidation import Finding, consolidate, first_search
from citescout.library import Library
from citescout.llm.meter import work_done
from citescout.llm.sizes import affordable
from citescout.middleware._steps import in_thread
from citescout.middleware.reporting import report, traced_search
from citescout.middleware.state import State, Update, to_rows


class OneSearchMiddleware(AgentMiddleware[Any, Any, Any]):
    def __init__(self, node: str, library: Library, *, budget: int, tokens: float) -> None:
        self._node = node
        self._library = library
        self._budget = budget
        self._tokens = tokens

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        query, started = state["turn"]["query"], time.time()
        report(Activity(self._node, "search", query))
        found = traced_search(query, lambda: first_search(self._library, query, query))
        evidence = consolidate(self._library, query, [Finding(query, tuple(found))], self._budget)
        evidence = affordable(evidence, self._tokens)
        report(Activity(self._node, "write", f"{len(evidence)} passages"))
        return {
            "rounds": [[query]],
            "evidence": to_rows(evidence),
            "ledger": work_done(state["turn"], self._node, "search", query, started),
        }

    abefore_agent = in_thread(before_agent)
