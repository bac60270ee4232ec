"""Guarantees the fan-out: the model may choose the queries, and code sees that they are sent."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import BaseModel, Field

from citescout.core.errors import CitescoutError
from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.core.passage import Passage
from citescout.evidence.answerability import settles
from citescout.evidence.findings import Finding, first_search, is_clear
from citescout.evidence.previews import numbered
from citescout.evidence.rounds import Round, distinct, first_round, new_leads, next_hop
from citescout.evidence.shares import consolidate
from citescout.library import Library
from citescout.llm.faults import EchoError, NoReplyError, OverBudgetError
from citescout.llm.history import this_turn, with_calls
from citescout.llm.meter import current_meter
from citescout.llm.sizes import affordable
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.question import briefed, current_turn
from citescout.middleware.reporting import report
from citescout.middleware.search import SEARCHED, SEARCHER
from citescout.middleware.state import State, Update, findings_of, from_rows, queries_of, to_rows
from citescout.middleware.tool_calls import call_id, planned_by_code, planned_in
from citescout.middleware.write_up import Writer, gaps, unless_echo

_ToolResult = ToolMessage | Command[Any]

LONGEST_QUERY = 500
_MOST_STEPS = 8
_ROUNDS_BY_CODE = 2
LATER_SHARE = 0.5
"""Of the budget, what a later round may add to the evidence that the model has already read."""


class _Task(BaseModel):
    """In place of deepagents' schema, which asks for a detailed brief and a type of subagent."""

    description: str = Field(description="A short search query that makes sense alone")


class FanOutMiddleware(StepsMiddleware):
    """Turns each coordinator step into a round of diverse `task` calls, or into the answer.

    The first round always has the question as asked, and at most `width` queries in all. The
    model gets to ask for later rounds only if it planned the one before; otherwise code decides.
    """

    def __init__(
        self,
        library: Library,
        writer: Writer,
        *,
        width: int,
        rounds: int,
        tokens: float,
        thorough: bool,
    ) -> None:
        self._library = library
        self._width = width
        self._rounds = rounds
        self._writer = writer
        self._tokens = tokens
        self._thorough = thorough

    def steps(self, request: Request) -> Steps[Outcome]:
        state: State = request.state
        planning = briefed(
            request.override(tools=list(map(_plainly, request.tools))), self._writer.prompts
        )
        if not state["rounds"] and state["evidence"]:  # the question named a file
            return (yield from self._writer.write_up(request))
        if not state["rounds"]:
            return (yield from self._first_round(planning))
        if len(state["rounds"]) < self._rounds:
            try:
                if outcome := (yield from self._later_round(planning)):
                    return outcome
            except EchoError:
                pass  # the plain message of the write-up may get a better reply
        return (yield from self._writer.write_up(request, gaps(self._library, state)))

    def _first_round(self, request: Request) -> Steps[Outcome]:
        """Ranks for the question while the model plans; its searcher finds the scores ready."""
        state: State = request.state
        turn = current_turn(state)
        library, question = self._library, turn["query"]
        pool = ThreadPoolExecutor(1)
        sure = pool.submit(copy_context().run, _is_settled, library, question)
        pool.shutdown(wait=False)
        reply = yield from _plan(request)
        if reply and _calls_others(reply, request):
            return Outcome(reply)
        wanted = list(_wanted(reply))
        settled = False
        if sure.exception():  # the searcher meets the same fault, and reports it
            planned = Round([question, *distinct(wanted, [question], self._width - 1)], [])
        else:
            planned = first_round(library, question, wanted, self._width, thorough=self._thorough)
            # A question of one part is closed by any wording of it that plainly finds its answer.
            rewordings = [] if planned.parts else [q for q in planned.queries[1:] if q in wanted]
            settled = sure.result() or any(
                is_clear(library, q, first_search(library, question, q)) for q in rewordings
            )
        update = {
            "turn": turn,
            "rounds": [planned.queries],
            "parts": planned.parts,
            "ignores_tools": bool(reply and not reply.tool_calls),
            "settled": settled,
        }
        return Outcome(_delegation(reply, planned.queries), update)

    def _later_round(self, request: Request) -> Steps[Outcome | None]:
        """The model's answer, or more searches; `None` if nothing is left to search for."""
        state: State = request.state
        reply = None if planned_in(this_turn(state["messages"])) else (yield from _plan(request))
        if reply and not unless_echo(reply).tool_calls and not reply.invalid_tool_calls:
            sources = from_rows(state["sources"])
            return Outcome((yield from self._writer.mended(request, reply, sources)))
        if reply and _calls_others(reply, request):
            return Outcome(reply)
        if wanted := list(_wanted(reply)):
            queries = new_leads(wanted, queries_of(state), self._width)
        elif len(state["rounds"]) >= _ROUNDS_BY_CODE and not self._thorough:
            return None
        else:
            question = state["turn"]["query"]
            queries = next_hop(self._library, question, findings_of(state), self._width)
        update = {"rounds": [*state["rounds"], queries], "settled": False}
        return Outcome(_delegation(reply, queries), update) if queries else None

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolResult]
    ) -> _ToolResult:
        return handler(_with_node(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolResult]]
    ) -> _ToolResult:
        return await handler(_with_node(request))

    def before_model(self, state: State, runtime: Runtime[Any]) -> Update | None:
        """Puts the evidence, verbatim and numbered, into the round's last `task` result."""
        last = state["messages"][-1]
        reply = next((m for m in reversed(state["messages"]) if isinstance(m, AIMessage)), None)
        calls = reply.tool_calls if reply and isinstance(last, ToolMessage) else []
        if not any(call["name"] == "task" for call in calls):
            return None
        errors = [found["error"] for found in state["findings"].values()]
        if errors and all(errors):
            raise CitescoutError(f"Every search failed: {errors[0]}")

        started, findings = time.time(), findings_of(state)
        shown = [] if planned_in(this_turn(state["messages"])) else from_rows(state["sources"])
        new = self._gather(findings, shown, len(state["rounds"]))
        # Each round's best come before the others' tails, in case the evidence must be cut.
        evidence = list(
            filter(None, chain(*zip_longest(from_rows(state["evidence"]) if shown else [], new)))
        )
        passages = (
            numbered(map(self._library.reader.excerpt, new), len(shown) + 1) or "No new passages."
        )
        content = "\n".join(
            filter(None, [last.text.removeprefix(SEARCHED), passages, gaps(self._library, state)])
        )
        gathered = f"{len(evidence)} passages"
        report(Activity("coordinator", "write", gathered))
        rounds = range(1, len(state["rounds"]) + 1)
        return {
            # As they were searched, since a user may have edited or rejected a call.
            "rounds": [[f.query for f in findings if f.round == n] for n in rounds],
            "evidence": to_rows(evidence),
            "sources": to_rows([*shown, *new]),
            "messages": [last.model_copy(update={"content": content})],
            "ledger": work_done(state["turn"], "coordinator", "evidence", gathered, started),
        }

    abefore_model = in_thread(before_model)

    def _gather(self, findings: list[Finding], shown: list[Passage], round: int) -> list[Passage]:
        """What the model has read stays, and each query that it asked for since gets a share."""
        share, thrifty = LATER_SHARE if shown else 1, self._tokens < math.inf and not self._thorough
        if shown:
            findings = [replace(f, is_part=True) for f in findings if f.round == round]
        budget = int(self._writer.budget * share)
        found = consolidate(self._library, findings, budget, thrifty=thrifty, shown=shown)
        return affordable(list(map(self._library.reader.excerpt, found)), self._tokens * share)


def _is_settled(library: Library, question: str) -> bool:
    found = first_search(library, question, question)
    return bool(found) and settles(library, question, found[0], strictly=True)


def _plainly(tool: BaseTool | dict[str, Any]) -> BaseTool | dict[str, Any]:
    if isinstance(tool, BaseTool) and tool.name == "task":
        return tool.model_copy(update={"args_schema": _Task})
    return tool


def _calls_others(reply: AIMessage, request: Request) -> bool:
    """Whether it calls only tools that the user's middleware brought, as it may a few times."""
    theirs = {tool.name for tool in request.tools if isinstance(tool, BaseTool)} - {"task"}
    steps = sum(isinstance(message, AIMessage) for message in this_turn(request.messages))
    calls = {call["name"] for call in reply.tool_calls}
    return bool(calls) and calls <= theirs and steps < _MOST_STEPS


def _with_node(request: ToolCallRequest) -> ToolCallRequest:
    """Tells a searcher its name, from the place of its call among this question's."""
    if request.tool_call["name"] != "task":
        return request
    replies = (m for m in this_turn(request.state["messages"]) if isinstance(m, AIMessage))
    calls = [c["id"] for reply in replies for c in reply.tool_calls if c["name"] == "task"]
    number = max(n for n, call in enumerate(calls, 1) if call == request.tool_call["id"])
    state = {**request.runtime.state, "node": f"{SEARCHER} {number}"}
    return replace(request, runtime=replace(request.runtime, state=state))


def _plan(request: Request) -> Steps[AIMessage | None]:
    """The model's reply, or `None` if it gave none and code must choose the searches."""
    try:
        return (yield request)
    except NoReplyError as reason:
        over_budget = isinstance(reason, OverBudgetError)
        # After a round, answering at once for lack of budget loses nothing.
        if not (over_budget and request.state.get("rounds")):
            current_meter().warn_of("Code chose the searches", reason, partial=over_budget)
        return None


def _wanted(reply: AIMessage | None) -> dict[str, str | None]:
    """The queries that the model asked for, with the ids of its calls."""
    wanted = {}
    for call in reply.tool_calls if reply else []:
        query = call["args"].get("description")
        if call["name"] == "task" and isinstance(query, str) and query.strip():
            wanted[query.strip()[:LONGEST_QUERY]] = call["id"]
    return wanted


def _delegation(reply: AIMessage | None, queries: Sequence[str]) -> AIMessage:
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
    return with_calls(reply, calls)
