"""Lets the model query a whole table, once some of its rows are in the evidence."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime

from citescout.answers.replies import query_in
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
    state_of,
    update,
)
from citescout.prompts import Prompts

QUERY_TABLE = "query_table"
MOST_QUERIES = 6
"""After so many, the writer is offered no more."""


class TablesMiddleware(StepsMiddleware):
    """Describes each table after the passages that have its rows, and only then offers the tool.

    A writer that is sent one plain message has no tools. It gets the `offer` of a query in words.
    """

    def __init__(
        self, library: Library, prompts: Prompts, tool: BaseTool, *, has_model: bool
    ) -> None:
        self.tools = [tool]
        self._library = library
        self._prompts = prompts
        self._has_model = has_model

    def before_model(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        if not self._has_model:
            return None
        tables, latest = Tables(self._library, state.get("tables", {})), _latest(state)
        read, seen = passages_in(latest)
        new = tables.add([*read, *seen] or evidence_of(state, self._library.scope))
        if not tables.catalogue:
            return None
        messages = [
            last.model_copy(update={"content": f"{last.text}\n{tables.described(new)}"})
            for last in latest[-1:]
            if new
        ]
        return update(tables=tables.catalogue, messages=messages, offer=self._offer(state, tables))

    abefore_model = in_thread(before_model)

    def steps(self, request: Request) -> Steps[Outcome]:
        if not state_of(request).get("tables"):
            request = request.override(tools=[t for t in request.tools if t is not self.tools[0]])
        return Outcome((yield request))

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
        how = self._prompts("sql", query=self._prompts("query"))
        return "\n".join([tables.described(list(tables.catalogue)), how, *failures])


def as_query(reply: AIMessage, state: QuestionState) -> AIMessage | None:
    """The call of the tool, if the writer's reply takes up the offer."""
    if not state.get("offer") or not (sql := query_in(reply.text)):
        return None
    return planned_by_code([ToolCall(name=QUERY_TABLE, args={"sql": sql}, id=call_id())])


def _latest(state: QuestionState) -> Sequence[ToolMessage]:
    """The results of the last reply's calls."""
    ids = {call["id"] for reply in replies_in(state["messages"])[-1:] for call in reply.tool_calls}
    return [result for result in results_in(state["messages"]) if result.tool_call_id in ids]
