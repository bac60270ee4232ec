"""Starts a searcher with its first search already run."""

import time
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langgraph.runtime import Runtime

from citescout.core.events import Activity
from citescout.evidence.consolidation import first_search
from citescout.evidence.previews import previews
from citescout.library import Library
from citescout.llm.faults import describe
from citescout.llm.meter import work_done
from citescout.middleware._steps import in_thread
from citescout.middleware.reporting import report, traced_search
from citescout.middleware.state import Found, SearcherState, State, Update, queries_of, to_rows

PREVIEWS = 6


class FirstSearchMiddleware(AgentMiddleware[Any, Any, Any]):
    """Records the results as the searcher's finding, and adds their previews to its task."""

    state_schema = SearcherState

    def __init__(self, library: Library) -> None:
        self._library = library

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        task, turn, started = state["messages"][-1], state["turn"], time.time()
        rounds = state["rounds"] or [[turn["question"]]]  # none when the searcher is run alone
        query = str(task.text) if state["rounds"] else turn["question"]
        question = turn["query"] if state["rounds"] else query
        node = f"searcher {queries_of({'rounds': rounds}).index(query) + 1}"
        report(Activity(node, "search", query))

        found = Found(query=query, round=len(rounds), passages=[], picked=[], error="")
        update: Update = {"node": node, "rounds": rounds, "findings": {node: found}}
        try:
            passages = traced_search(query, lambda: first_search(self._library, question, query))
        except Exception as error:  # noqa: BLE001 (the other searchers' work must not be lost)
            found["error"] = describe(error)
            update["warnings"] = {f"The search of {node} failed ({found['error']}).": True}
        else:
            found["passages"] = to_rows(passages)
            asked = "" if query == turn["question"] else f"Question: {turn['question']}\n"
            shown = previews(passages[:PREVIEWS], query, self._library.index.description)
            content = f"{asked}Find: {query}\n\n{shown}"
            update["messages"] = [task.model_copy(update={"content": content})]
        return update | {"ledger": work_done(turn, node, "search", query, started)}

    abefore_agent = in_thread(before_agent)
