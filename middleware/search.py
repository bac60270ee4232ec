"""Starts a searcher with its first search run, and has its model pick passages by id."""

import re
import time
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.runtime import Runtime

from citescout.config.settings import Effort
from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.core.passage import Passage
from citescout.evidence.findings import first_search, is_clear
from citescout.evidence.previews import results
from citescout.library import Library
from citescout.llm.faults import NoReplyError, OverBudgetError, describe
from citescout.llm.history import condensed, in_scope, this_turn
from citescout.llm.meter import current_meter
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.question import open_question
from citescout.middleware.reporting import report, traced_search
from citescout.middleware.state import (
    Found,
    SearcherState,
    State,
    Update,
    from_rows,
    queries_of,
    to_rows,
)
from citescout.middleware.tool_calls import (
    Beside,
    announce,
    passages_in,
    warn_of_results,
    with_sound_calls,
)
from citescout.prompts import Prompts

SEARCHER = "searcher"
SEARCHED = "Searched."
PREVIEWS = 6
_NONE = re.compile(r"\bNONE\b|^\W*None\W*$")
MAX_CALLS = {"low": 0, "medium": 3, "high": 5}


class SearchMiddleware(StepsMiddleware):
    """Decides whether the model is needed, bounds its calls, and ends with a finding regardless.

    A searcher that runs `alone` takes its query from a user, not from the coordinator.
    """

    state_schema = SearcherState

    def __init__(
        self,
        library: Library,
        prompts: Prompts,
        beside: Beside,
        *,
        effort: Effort,
        shares_model: bool,
        alone: bool = False,
    ) -> None:
        self._library = library
        self._prompts = prompts
        self._beside = beside
        self._effort = effort
        self._shares_model = shares_model
        self._alone = alone

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        if not self._alone:
            return self._search(state, state["turn"]["query"], str(state["messages"][-1].text))
        opened = open_question(state, SEARCHER, self._library)
        query = opened["turn"]["question"]
        opened |= {"node": f"{SEARCHER} 1", "rounds": [[query]]}
        found = self._search({**state, **opened}, query, query)
        for key in ("findings", "warnings", "failures"):
            opened[key].value.update(found.pop(key, {}))
        return opened | found | {"ledger": opened["ledger"] | found["ledger"]}

    abefore_agent = in_thread(before_agent)

    def _search(self, state: State, question: str, query: str) -> Update:
        """Records the results as the searcher's finding, and adds their previews to its task."""
        task, turn, node, started = state["messages"][-1], state["turn"], state["node"], time.time()
        report(Activity(node, "search", query))
        found = Found(query=query, round=len(state["rounds"]), passages=[], picked=[], error="")
        # By its place in the plan, since a user may have edited the query.
        planned = queries_of(state)[int(node.split()[1]) - 1 :][:1]
        found["is_part"] = bool(set(planned) & {*state.get("parts", ())})
        update: Update = {"findings": {node: found}}
        warnings: list[str] = []
        try:
            passages = traced_search(query, lambda: first_search(self._library, question, query))
            passages = self._beside(query, passages, warnings.append)
        except Exception as error:  # noqa: BLE001 (the other searchers' work must not be lost)
            found["error"] = describe(error)
            warnings.append(f"The search of {node} failed ({found['error']}).")
            update["failures"] = {node: f"the search failed ({found['error']})"}
        else:
            found["passages"] = to_rows(passages)
            asked = "" if query == turn["question"] else f"Question: {turn['question']}\n"
            excerpts = list(map(self._library.reader.excerpt, passages[:PREVIEWS]))
            shown = results(excerpts, query, self._library.index.description)
            content = f"{asked}Find: {query}\n\n{shown}"
            update["messages"] = [task.model_copy(update={"content": content})]
        update["warnings"] = dict.fromkeys(warnings, True)
        return update | {"ledger": work_done(turn, node, "search", query, started)}

    def steps(self, request: Request) -> Steps[Outcome]:
        state: State = request.state
        node: str = state["node"]
        found: Found = state["findings"][node]
        since = this_turn(state["messages"])
        calls = sum(isinstance(message, AIMessage) for message in since)
        returned = [message for message in since if isinstance(message, ToolMessage)]
        read, seen = passages_in(returned)
        warn_of_results(returned)
        if closed := self._library.scope.reason:
            return Outcome(AIMessage(closed))
        if not calls and not self._needs_model(state, found):
            return _finish(node, found, [])
        messages, is_last = (
            condensed(in_scope(request.messages, self._library.scope.identity)),
            calls + 1 >= MAX_CALLS[self._effort],
        )
        if is_last:  # the tools stay listed, since providers refuse calls to unlisted ones
            urged = f"{messages[-1].text}\n\n{self._prompts('last_call')}"
            messages[-1] = messages[-1].model_copy(update={"content": urged})
        try:
            reply = yield from with_sound_calls(request.override(messages=messages), self._prompts)
        except NoReplyError as reason:
            if not state["outage"]:
                partial = isinstance(reason, OverBudgetError)
                who = "Searchers" if partial else node.capitalize()
                current_meter().warn_of(f"{who} stopped early", reason, partial=partial)
            return _finish(node, found, read)

        if reply.tool_calls and not is_last:
            return Outcome(announce(node, reply))
        if reply.tool_calls:
            current_meter().warn(f"{node.capitalize()} was stopped after {calls + 1} model calls.")
        known = dict.fromkeys([*from_rows(found["passages"]), *seen, *read])
        named = [passage for passage in known if passage.id in reply.text]
        named.sort(key=lambda passage: reply.text.find(passage.id))
        if not named and _NONE.search(reply.text):
            return _finish(node, found | {"declined": True}, [])
        return _finish(node, found, named or read or seen[:PREVIEWS])

    def _needs_model(self, state: State, found: Found) -> bool:
        """At medium effort, only to close a part that its first search has left open."""
        if found["error"] or self._effort != "medium":
            return self._effort == "high" and not found["error"]
        if self._shares_model and state["ignores_tools"]:  # it would pick no better than it planned
            return False
        query, is_whole = (
            found["query"],
            not state.get("parts") and state["node"] == f"{SEARCHER} 1",
        )
        is_lead = is_whole or found.get("is_part", False) or found["round"] > 1  # no mere rewording
        passages = from_rows(found["passages"])
        return is_lead and not (state["settled"] or is_clear(self._library, query, passages))


def _finish(node: str, found: Found, picked: list[Passage]) -> Outcome:
    best = [] if found.get("declined") else picked or from_rows(found["passages"])
    report(Activity(node, "found", ", ".join(dict.fromkeys(p.path for p in best[:3])) or "nothing"))
    reply = AIMessage(SEARCHED if best else "Nothing found answers this.")
    return Outcome(reply, {"findings": {node: found | {"picked": to_rows(picked)}}})
