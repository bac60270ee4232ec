"""Consolidates what a round of searchers found, and shows it to the coordinator once."""

import time
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langgraph.runtime import Runtime

from citescout.core.errors import CitescoutError
from citescout.core.events import Activity
from citescout.evidence.consolidation import consolidate
from citescout.evidence.previews import numbered
from citescout.library import Library
from citescout.llm.meter import work_done
from citescout.llm.sizes import affordable
from citescout.middleware._steps import in_thread
from citescout.middleware.reporting import report
from citescout.middleware.state import State, Update, findings_of, from_rows, to_rows


class EvidenceMiddleware(AgentMiddleware[Any, Any, Any]):
    """Puts the fused passages, verbatim and numbered, into the round's last `task` result."""

    def __init__(self, library: Library, *, budget: int, tokens: float) -> None:
        self._library = library
        self._budget = budget
        self._tokens = tokens

    def before_model(self, state: State, runtime: Runtime[Any]) -> Update | None:
        last = state["messages"][-1]
        if not isinstance(last, ToolMessage):
            return None
        errors = [found["error"] for found in state["findings"].values()]
        if errors and all(errors):
            raise CitescoutError(f"Every search failed: {errors[0]}")

        started, question = time.time(), state["turn"]["query"]
        evidence = consolidate(self._library, question, findings_of(state), self._budget)
        evidence = affordable(evidence, self._tokens)
        shown = from_rows(state["sources"])
        new = [p for p in evidence if not any(p.path == s.path and p.text in s.text for s in shown)]
        content = numbered(new, len(shown) + 1) or "The searches found nothing new."
        gathered = f"{len(evidence)} passages"
        report(Activity("coordinator", "write", gathered))
        return {
            "evidence": to_rows(evidence),
            "sources": to_rows([*shown, *new]),
            "messages": [last.model_copy(update={"content": content})],
            "ledger": work_done(state["turn"], "coordinator", "evidence", gathered, started),
        }

    abefore_model = in_thread(before_model)
