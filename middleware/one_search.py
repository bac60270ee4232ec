"""Gathers the evidence with one search for the question as asked."""

import time
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langgraph.runtime import Runtime

from citescout.middleware._hooks import in_thread
from citescout.middleware.events import Activity
from citescout.middleware.ledger import work_done
from citescout.middleware.reporting import report, traced_search
from citescout.middleware.sizes import affordable
from citescout.middleware.state import State, Update, to_rows
from citescout.retrieval.evidence import Finding, consolidate, first_search
from citescout.retrieval.library import Library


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
