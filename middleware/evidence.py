"""Turns what a round of searchers found into the numbered evidence that the coordinator reads."""

import math
import time
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.runtime import Runtime

from citescout.config.settings import Effort
from citescout.core.errors import CitescoutError
from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.core.passage import Passage
from citescout.evidence.findings import Finding, parts_found
from citescout.evidence.previews import gaps, numbered
from citescout.evidence.shares import consolidate
from citescout.library import Library
from citescout.llm.history import code_has_planned
from citescout.llm.sizes import affordable
from citescout.middleware._steps import in_thread
from citescout.middleware.reporting import report
from citescout.middleware.search import SEARCHED
from citescout.middleware.state import (
    QuestionState,
    Update,
    findings_of,
    from_rows,
    to_rows,
    update,
)

SHARE_OF_TOKENS = {"low": 0.9, "medium": 1.0, "high": 1.0}
LATER_SHARE = 0.5
"""Of the budget, what a later round may add to the evidence that the model has already read."""


class EvidenceMiddleware(AgentMiddleware[QuestionState, Any, Any]):
    """Puts the evidence, verbatim, into the round's last `task` result.

    It is held to both `chars` and `tokens`. Where tokens cost, only high effort fills them.
    """

    def __init__(self, library: Library, chars: int, tokens: float, effort: Effort) -> None:
        self._library = library
        self._chars = chars
        self._tokens = tokens * SHARE_OF_TOKENS[effort]
        self._thrifty = tokens < math.inf and effort != "high"

    def before_model(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        last = state["messages"][-1]
        reply = next((m for m in reversed(state["messages"]) if isinstance(m, AIMessage)), None)
        calls = reply.tool_calls if reply and isinstance(last, ToolMessage) else []
        if not any(call["name"] == "task" for call in calls):
            return None
        errors = [found["error"] for found in state["findings"].values()]
        if errors and all(errors):
            raise CitescoutError(f"Every search failed: {errors[0]}")

        started, findings, rounds = time.time(), findings_of(state), len(state["rounds"])
        shown = [] if code_has_planned(state["messages"]) else from_rows(state["sources"])
        new = self._gather(findings, shown, rounds)
        # Each round's best come before the others' tails, in case the evidence must be cut.
        earlier = from_rows(state["evidence"]) if shown else []
        evidence = list(filter(None, chain(*zip_longest(earlier, new))))
        found = {part.query: part.found for part in parts_found(self._library, findings)}
        passages = numbered(map(self._library.reader.excerpt, new), len(shown) + 1)
        lines = last.text.removeprefix(SEARCHED), passages or "No new passages.", gaps(found)
        gathered = f"{len(evidence)} passages"
        report(Activity("coordinator", "write", gathered))
        return update(
            # As they were searched, since a user may have edited or rejected a call.
            rounds=[[f.query for f in findings if f.round == n + 1] for n in range(rounds)],
            evidence=to_rows(evidence),
            sources=to_rows([*shown, *new]),
            parts_found=found,
            messages=[last.model_copy(update={"content": "\n".join(filter(None, lines))})],
            ledger=work_done(state["turn"], "coordinator", "evidence", gathered, started),
        )

    abefore_model = in_thread(before_model)

    def _gather(self, findings: list[Finding], shown: list[Passage], round: int) -> list[Passage]:
        """What the model has read stays, and each query that it asked for since gets a share."""
        library, share = self._library, LATER_SHARE if shown else 1
        if shown:
            findings = [replace(f, is_part=True) for f in findings if f.round == round]
        chars = int(self._chars * share)
        found = consolidate(library, findings, chars, thrifty=self._thrifty, shown=shown)
        return affordable(list(map(library.reader.excerpt, found)), self._tokens * share)
