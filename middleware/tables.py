"""Lets the model query a whole table, once some of its rows are in the evidence."""

import logging
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime

from citescout.answers.replies import query_in
from citescout.evidence.findings import first_search
from citescout.evidence.previews import one_line
from citescout.evidence.tables import Tables
from citescout.library import Library
from citescout.llm.history import call_id, planned_by_code, replies_in, results_in
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.state import (
    QuestionState,
    Update,
    evidence_of,
    passages_in,
    question_in,
    state_of,
    update,
)
from citescout.prompts import Prompts

QUERY_TABLE = "query_table"
MOST_QUERIES = 6
"""After so many, the writer is offered no more."""
_LEADING = 2


class TablesMiddleware(StepsMiddleware):
    """Describes each table after the passages that have its rows, and offers a way to query it.

    Providers sign a model's thinking against its tools, so those can't change within a question.
    The tool is therefore listed from the start, if the question itself leads to a table. Where it
    isn't, and to a writer that is sent one plain message, the `offer` is made in words.
    """

    def __init__(
        self, library: Library, prompts: Prompts, tool: BaseTool, *, has_model: bool
    ) -> None:
        self.tools = [tool]
        self._library = library
        self._in_words = prompts("sql", query=prompts("query"))
        self._has_model = has_model

    def before_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update:
        return update(lists_query_tool=self._has_model and self._leads_to_a_table(state))

    abefore_agent = in_thread(before_agent)

    def before_model(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        if not self._has_model:
            return None
        tables, latest = Tables(self._library, state.get("tables", {})), _latest(state)
        read, seen = passages_in(latest)
        new = tables.add([*read, *seen] or evidence_of(state, self._library.scope))
        if not tables.catalogue:
            return None
        is_told = state.get("lists_query_tool") or state.get("tables")
        added = "\n".join([tables.described(new), *([] if is_told else [self._in_words])])
        last = latest[-1:] if new else []
        messages = [each.model_copy(update={"content": f"{each.text}\n{added}"}) for each in last]
        return update(tables=tables.catalogue, messages=messages, offer=self._offer(state, tables))

    abefore_model = in_thread(before_model)

    def steps(self, request: Request) -> Steps[Outcome]:
        if not state_of(request).get("lists_query_tool"):
            request = request.override(tools=[t for t in request.tools if t is not self.tools[0]])
        return Outcome((yield request))

    def _leads_to_a_table(self, state: QuestionState) -> bool:
        question = question_in(state["turn"])
        try:
            found = first_search(self._library, question, question.query)[:_LEADING]
        except Exception:  # the search proper meets the same fault, and reports it
            logging.getLogger("citescout").debug("The first search failed.", exc_info=True)
            return False
        return any(self._library.reader.excerpt(passage).has_rows for passage in found)

    def _offer(self, state: QuestionState, tables: Tables) -> str:
        calls = [call for reply in replies_in(state["messages"]) for call in reply.tool_calls]
        queries = {c["id"]: c["args"].get("sql") for c in calls if c["name"] == QUERY_TABLE}
        if len(queries) >= MOST_QUERIES:
            return ""
        failures = [
            one_line(f"Your query failed: {queries[result.tool_call_id]} | {result.text}")
            for result in _latest(state)
            if result.tool_call_id in queries and result.status == "error"
        ]
        return "\n".join([tables.described(list(tables.catalogue)), self._in_words, *failures])


def as_query(reply: AIMessage, state: QuestionState) -> AIMessage | None:
    """The call of the tool, if the writer's reply takes up the offer."""
    if not state.get("offer") or not (sql := query_in(reply.text)):
        return None
    return planned_by_code([ToolCall(name=QUERY_TABLE, args={"sql": sql}, id=call_id())])


def _latest(state: QuestionState) -> Sequence[ToolMessage]:
    """The results of the last reply's calls."""
    ids = {call["id"] for reply in replies_in(state["messages"])[-1:] for call in reply.tool_calls}
    return [result for result in results_in(state["messages"]) if result.tool_call_id in ids]
