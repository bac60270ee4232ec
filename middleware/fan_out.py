"""Guarantees the fan-out: the model may choose the queries, and code sees that they are sent."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.types import Command
from pydantic import BaseModel, Field

from citescout.config.settings import Effort
from citescout.evidence.findings import finding_for, settles
from citescout.evidence.rounds import Round, distinct, first_round, new_leads, next_hop, too_alike
from citescout.library import Library
from citescout.llm.calls import Purpose, call_of, with_purpose
from citescout.llm.faults import NoReplyError, OverBudgetError
from citescout.llm.history import (
    call_id,
    code_has_planned,
    planned_by_code,
    replies_in,
    with_calls,
)
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.middleware.question import current_turn, with_collection
from citescout.middleware.reporting import announce
from citescout.middleware.search import SEARCHER, searcher_numbered
from citescout.middleware.state import findings_of, queries_of, question_in, state_of, update
from citescout.planning.question import Question
from citescout.prompts import Prompts

_ToolResult = ToolMessage | Command[Any]

ROUNDS = {"low": 2, "medium": 3, "high": 4}
LONGEST_QUERY = 500
_MOST_STEPS = 8
_ROUNDS_BY_CODE = 2


class Task(BaseModel):
    """In place of deepagents' schema, which asks for a detailed brief and a type of subagent."""

    description: str = Field(description="A short search query that makes sense alone")


class FanOutMiddleware(StepsMiddleware):
    """Turns each coordinator step into a round of diverse `task` calls, until the answer is due.

    The first round always has the question as asked, and at most `width` queries in all. The
    model gets to ask for later rounds only if it planned the one before; otherwise code decides.
    """

    def __init__(self, library: Library, prompts: Prompts, width: int, effort: Effort) -> None:
        self._library = library
        self._prompts = prompts
        self._width = width
        self._rounds = ROUNDS[effort]
        self._thorough = effort == "high"

    def steps(self, request: Request) -> Steps[Outcome]:
        state = state_of(request)
        if not state["rounds"] and not state["evidence"]:  # as from a named file, or a tool
            return (yield from self._first_round(request))
        is_open = 0 < len(state["rounds"]) < self._rounds
        if is_open and (outcome := (yield from self._later_round(request))):
            return outcome
        return Outcome((yield with_purpose(request, "answer")))

    def _first_round(self, request: Request) -> Steps[Outcome]:
        reply = yield from self._ask_model(request, "search")
        if reply and _calls_others(reply, request):
            return Outcome(announce("coordinator", reply))
        turn = current_turn(state_of(request))
        planned, settled = self._plan(question_in(turn), list(_wanted(reply)))
        changes = update(
            turn=turn,
            rounds=[planned.queries],
            parts=planned.parts,
            ignores_tools=bool(reply and not reply.tool_calls),
            settled=settled,
        )
        return Outcome(_delegation(reply, planned.queries, []), changes)

    def _plan(self, question: Question, wanted: list[str]) -> tuple[Round, bool]:
        """The first round, and whether the answer has plainly been found already."""
        library, asked = self._library, question.query
        try:
            first = finding_for(library, question, asked)
        except Exception:  # its searcher meets the same fault, and reports it
            logging.getLogger("citescout").debug("The first search failed.", exc_info=True)
            return Round([asked, *distinct(wanted, [asked], self._width - 1)], []), False
        planned = first_round(library, question, first, wanted, self._width, self._thorough)
        if not question.parts and settles(library, first):
            return planned, True
        if planned.parts:
            return planned, False
        # A question of one part is closed by any wording of it that plainly finds its answer.
        others = (finding_for(library, question, q) for q in planned.queries[1:] if q in wanted)
        return planned, any(finding.is_clear for finding in chain([first], others))

    def _later_round(self, request: Request) -> Steps[Outcome | None]:
        """The model's answer, or more searches; `None` if nothing is left to search for."""
        state, reply = state_of(request), None
        if not code_has_planned(state["messages"]):
            reply = yield from self._ask_model(request, "search_or_answer")
        is_answer = reply and not reply.tool_calls and not reply.invalid_tool_calls
        if reply and (is_answer or _calls_others(reply, request)):
            return Outcome(announce("coordinator", reply))
        if wanted := list(_wanted(reply)):
            queries = new_leads(wanted, queries_of(state), self._width)
        elif len(state["rounds"]) >= _ROUNDS_BY_CODE and not self._thorough:
            return None
        else:
            question = question_in(state["turn"])
            queries = next_hop(self._library, question, findings_of(state), self._width)
        changes = update(rounds=[*state["rounds"], queries], settled=False)
        return Outcome(_delegation(reply, queries, queries_of(state)), changes) if queries else None

    def _ask_model(self, request: Request, purpose: Purpose) -> Steps[AIMessage | None]:
        """Its reply, or `None` if it gave none and code must choose the searches."""
        asked = request.override(tools=list(map(_taking_a_query, request.tools)))
        try:
            return (yield with_purpose(with_collection(asked, self._prompts), purpose))
        except NoReplyError as reason:
            over_budget = isinstance(reason, OverBudgetError)
            # After a round, answering at once for lack of budget loses nothing.
            if not (over_budget and state_of(request)["rounds"]):
                meter = call_of(request).meter
                meter.warn_of("Code chose the searches", reason, partial=over_budget)
            return None

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolResult]
    ) -> _ToolResult:
        return handler(_numbered(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolResult]]
    ) -> _ToolResult:
        return await handler(_numbered(request))


def _taking_a_query(tool: BaseTool | dict[str, Any]) -> BaseTool | dict[str, Any]:
    if isinstance(tool, BaseTool) and tool.name == "task":
        return tool.model_copy(update={"args_schema": Task})
    return tool


def _calls_others(reply: AIMessage, request: Request) -> bool:
    """Whether it calls only tools other than `task`, as it may a few times."""
    theirs = {tool.name for tool in request.tools if isinstance(tool, BaseTool)} - {"task"}
    calls = {call["name"] for call in reply.tool_calls}
    return bool(calls) and calls <= theirs and len(replies_in(request.messages)) < _MOST_STEPS


def _numbered(request: ToolCallRequest) -> ToolCallRequest:
    """Tells a searcher its number, which is the place of its call among this question's."""
    if request.tool_call["name"] != "task":
        return request
    replies = replies_in(request.state["messages"])
    calls = [c["id"] for reply in replies for c in reply.tool_calls if c["name"] == "task"]
    number = max(n for n, call in enumerate(calls, 1) if call == request.tool_call["id"])
    state = {**request.runtime.state, **searcher_numbered(number)}
    return replace(request, runtime=replace(request.runtime, state=state))


def _query_in(call: ToolCall) -> str:
    query = call["args"].get("description") if call["name"] == "task" else None
    return query.strip()[:LONGEST_QUERY] if isinstance(query, str) else ""


def _wanted(reply: AIMessage | None) -> dict[str, str | None]:
    """The queries that the model asked for, with the ids of its calls."""
    calls = reply.tool_calls if reply else []
    return {query: call["id"] for call in calls if (query := _query_in(call))}


def _delegation(reply: AIMessage | None, queries: list[str], earlier: list[str]) -> AIMessage:
    """The message that sends the searchers. Nothing of a reply that failed to delegate is kept."""
    wanted = _wanted(reply)
    calls = [
        ToolCall(
            name="task",
            args={"description": query, "subagent_type": SEARCHER},
            id=wanted.get(query) or call_id(),
            type="tool_call",
        )
        for query in queries
    ]
    if reply is None or not wanted:
        return planned_by_code(calls)
    return with_calls(reply, calls, partial(_what_became_of, [*earlier, *queries]))


def _what_became_of(searched: Sequence[str], call: ToolCall) -> str:
    """The result of a call that has no searcher of its own."""
    if call["name"] != "task":
        return "Not run: only `task` is run in a round of searches. Call it again, alone."
    if not (query := _query_in(call)):
        return "Not run: `description` must be a query."
    if same := next((other for other in searched if too_alike(query, other)), None):
        return f'Searched as "{same}".'
    return "Not run: the round had no room for it."
