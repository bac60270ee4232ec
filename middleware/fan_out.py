"""Guarantees the fan-out: the model may choose the queries, and code sees that they are sent."""

import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from citescout.core.errors import CitescoutError
from citescout.core.events import Activity
from citescout.core.ledger import work_done
from citescout.evidence.consolidation import consolidate, first_search, is_sure
from citescout.evidence.planning import next_hop, plan_variants, too_alike
from citescout.evidence.previews import numbered
from citescout.library import Library
from citescout.llm.faults import EchoError, NoReplyError, OverBudgetError
from citescout.llm.history import this_turn
from citescout.llm.meter import current_meter
from citescout.llm.sizes import affordable
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.reporting import report
from citescout.middleware.search import SEARCHER
from citescout.middleware.state import State, Update, findings_of, from_rows, queries_of, to_rows
from citescout.middleware.tool_calls import call_id, planned_by_code, planned_in, with_calls
from citescout.middleware.write_up import unless_echo, write_up

_ToolResult = ToolMessage | Command[Any]

LONGEST_QUERY = 500


class FanOutMiddleware(StepsMiddleware):
    """Turns each coordinator step into a round of diverse `task` calls, or into the answer.

    The first round always has the question as asked and `width - 1` variants. The model gets to
    ask for later rounds only if it planned the one before; otherwise code decides on them.
    """

    def __init__(
        self, library: Library, *, width: int, rounds: int, budget: int, tokens: float
    ) -> None:
        self._library = library
        self._width = width
        self._rounds = rounds
        self._budget = budget
        self._tokens = tokens

    def steps(self, request: Request) -> Steps[Outcome]:
        state: State = request.state
        done = len(state["rounds"])
        if done < self._rounds:
            reply, settled = None, False
            if not done:
                reply, settled = yield from self._plan_with_head_start(request)
            elif not planned_in(this_turn(state["messages"])):
                reply = yield from _plan(request)
                try:
                    if reply and not unless_echo(reply).tool_calls and not reply.invalid_tool_calls:
                        return Outcome(reply)
                except EchoError:
                    return (yield from write_up(request, self._budget))
            if queries := self._next_round(state, list(_wanted(reply))):
                ignores_tools = state["ignores_tools"] or bool(reply and not reply.tool_calls)
                update = {"rounds": [*state["rounds"], queries], "ignores_tools": ignores_tools}
                return Outcome(_delegation(reply, queries), update | {"settled": settled})
        return (yield from write_up(request, self._budget))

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
        findings = findings_of(state)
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

    def _plan_with_head_start(self, request: Request) -> Steps[tuple[AIMessage | None, bool]]:
        """Ranks for the question while the model plans; its searcher finds the scores ready."""
        state: State = request.state
        library, question = self._library, state["turn"]["query"]
        pool = ThreadPoolExecutor(1)
        sure = pool.submit(
            lambda: is_sure(library, question, first_search(library, question, question))
        )
        pool.shutdown(wait=False)
        reply = yield from _plan(request)
        # If it failed, that searcher meets the same fault, and reports it.
        return reply, sure.exception() is None and sure.result()

    def _next_round(self, state: State, wanted: Sequence[str]) -> list[str]:
        question, taken = state["turn"]["query"], queries_of(state)
        if taken:
            wanted = wanted or next_hop(self._library, question, findings_of(state), self._width)
            return _distinct(wanted, taken)[: self._width]
        queries = [question, *_distinct(wanted, [question])][: self._width]
        if missing := self._width - len(queries):
            queries += plan_variants(self._library, question, queries, missing)
        return list(dict.fromkeys(queries))


def _with_node(request: ToolCallRequest) -> ToolCallRequest:
    """Tells a searcher its name, from the place of its call among this question's."""
    replies = (m for m in this_turn(request.state["messages"]) if isinstance(m, AIMessage))
    calls = [call["id"] for reply in replies for call in reply.tool_calls]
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


def _distinct(candidates: Sequence[str], taken: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for candidate in candidates:
        if not any(candidate == other or too_alike(candidate, other) for other in (*taken, *kept)):
            kept.append(candidate)
    return kept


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
