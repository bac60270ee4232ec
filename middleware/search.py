"""Starts a searcher with its first search run, and has its model pick passages by id."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any, cast

from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from citescout.config.settings import Effort
from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.core.passage import Passage
from citescout.evidence.findings import finding_for, first_search
from citescout.evidence.previews import results
from citescout.evidence.score import SURE
from citescout.library import Library
from citescout.llm.calls import call_of, with_purpose
from citescout.llm.faults import NoReplyError, OverBudgetError, describe
from citescout.llm.history import condensed, in_scope, replies_in, results_in
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.reporting import Warn, announce, report, traced_search
from citescout.middleware.state import (
    SearcherState,
    StoredFinding,
    Update,
    from_rows,
    passages_in,
    queries_of,
    question_in,
    searcher_state_of,
    to_rows,
    update,
    warnings_in,
)
from citescout.prompts import Prompts

SEARCHER = "searcher"
SEARCHED = "Searched. The passages of all these searches follow."
PREVIEWS = 6
_NONE = re.compile(r"\bNONE\b|^\W*None\W*$")
MAX_CALLS = {"low": 0, "medium": 3, "high": 5}

AddRetrieved = Callable[[str, Sequence[Passage], Warn], Sequence[Passage]]
"""Takes a query and what it found in the folder, and adds what the user's retrievers find."""


def searcher_numbered(number: int) -> Update:
    return update(number=number, node=f"{SEARCHER} {number}")


class SearchMiddleware(StepsMiddleware):
    """Decides whether the model is needed, bounds its calls, and ends with a finding regardless.

    A `standalone` searcher takes its query from a user, not from the coordinator.
    """

    state_schema = SearcherState

    def __init__(
        self,
        library: Library,
        prompts: Prompts,
        add_retrieved: AddRetrieved,
        *,
        effort: Effort,
        shares_model: bool,
        standalone: bool = False,
    ) -> None:
        self._library = library
        self._prompts = prompts
        self._add_retrieved = add_retrieved
        self._effort = effort
        self._shares_model = shares_model
        self._standalone = standalone

    def before_agent(self, state: SearcherState, runtime: Runtime[Any]) -> Update:
        if not self._standalone:
            return self._search(state, str(state["messages"][-1].text))
        query = state["turn"]["query"]
        sent = searcher_numbered(1) | update(rounds=[[query]])
        return sent | self._search(cast(SearcherState, {**state, **sent}), query)

    abefore_agent = in_thread(before_agent)

    def _search(self, state: SearcherState, query: str) -> Update:
        """Records the results as the searcher's finding, and adds their previews to its task."""
        task, turn, node, started = state["messages"][-1], state["turn"], state["node"], time.time()
        report(Activity(node, "search", query))
        # By its place in the plan, since a user may have edited the query.
        planned = queries_of(state)[state["number"] - 1 :][:1]
        is_part, round = bool(set(planned) & {*state.get("parts", ())}), len(state["rounds"])
        found = StoredFinding(
            query=query, round=round, passages=[], picked=[], error="", is_part=is_part
        )
        warnings: list[str] = []
        question = question_in(turn)
        try:
            passages = traced_search(query, lambda: first_search(self._library, question, query))
            passages = self._add_retrieved(query, passages, warnings.append)
            judged = finding_for(self._library, question, query, passages)
        except Exception as error:  # noqa: BLE001 (the other searchers' work must not be lost)
            found["error"] = describe(error)
            warnings.append(f"The search of {node} failed ({found['error']}).")
            outcome = update(failures={node: f"the search failed ({found['error']})"})
        else:
            found["passages"], found["probability"] = to_rows(judged.passages), judged.probability
            asked = "" if query == turn["question"] else f"Question: {turn['question']}\n"
            excerpts = list(map(self._library.reader.excerpt, judged.passages[:PREVIEWS]))
            shown = results(excerpts, query, self._library.index.description)
            content = f"{asked}Find: {query}\n\n{shown}"
            outcome = update(messages=[task.model_copy(update={"content": content})])
        return outcome | update(
            findings={node: found},
            warnings=dict.fromkeys(warnings, True),
            ledger=work_done(turn, node, "search", query, started),
        )

    def steps(self, request: Request) -> Steps[Outcome]:
        state, meter = searcher_state_of(request), call_of(request).meter
        node, scope = state["node"], self._library.scope
        found, calls = state["findings"][node], len(replies_in(state["messages"]))
        read, seen = passages_in(returned := results_in(state["messages"]))
        meter.warnings |= warnings_in(returned)
        if scope.reason:
            return Outcome(AIMessage(scope.reason))
        if not calls and not self._needs_model(state, found):
            return _finish(node, found, [])
        messages = condensed(in_scope(request.messages, scope.identity))
        if is_last := calls + 1 >= MAX_CALLS[self._effort]:
            # The tools stay listed, since providers refuse calls to unlisted ones.
            urged = f"{messages[-1].text}\n\n{self._prompts('last_call')}"
            messages[-1] = messages[-1].model_copy(update={"content": urged})
        asked = with_purpose(request, "search", shared_by=len(state["rounds"][-1]))
        try:
            reply = yield asked.override(messages=messages)
        except NoReplyError as reason:
            if not state["outage"]:
                partial = isinstance(reason, OverBudgetError)
                who = "Searchers" if partial else node.capitalize()
                meter.warn_of(f"{who} stopped early", reason, partial=partial)
            return _finish(node, found, read)

        if reply.tool_calls and not is_last:
            return Outcome(announce(node, reply))
        if reply.tool_calls:
            meter.warn(f"{node.capitalize()} was stopped after {calls + 1} model calls.")
        known = dict.fromkeys([*from_rows(found["passages"]), *seen, *read])
        named = [passage for passage in known if passage.id in reply.text]
        named.sort(key=lambda passage: reply.text.find(passage.id))
        if not named and _NONE.search(reply.text):
            return _finish(node, found | {"declined": True}, [])
        return _finish(node, found, named or read or seen[:PREVIEWS])

    def _needs_model(self, state: SearcherState, found: StoredFinding) -> bool:
        """At medium effort, only to close a part that its first search has left open."""
        if found["error"] or self._effort != "medium":
            return self._effort == "high" and not found["error"]
        if self._shares_model and state["ignores_tools"]:  # it would pick no better than it planned
            return False
        is_whole = not state.get("parts") and state.get("number") == 1
        is_lead = is_whole or found.get("is_part", False) or found["round"] > 1  # no mere rewording
        return is_lead and not state["settled"] and found.get("probability", 0) < SURE


def _finish(node: str, found: StoredFinding, picked: list[Passage]) -> Outcome:
    best = [] if found.get("declined") else picked or from_rows(found["passages"])
    report(Activity(node, "found", ", ".join(dict.fromkeys(p.path for p in best[:3])) or "nothing"))
    reply = AIMessage(SEARCHED if best else "This search found no answer.")
    return Outcome(reply, update(findings={node: found | {"picked": to_rows(picked)}}))
