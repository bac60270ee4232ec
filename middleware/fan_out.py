"""Guarantees the fan-out: the model may choose the queries, and code sees that they are sent."""

from collections.abc import Sequence
from uuid import uuid4

from langchain_core.messages import AIMessage, ToolCall

from citescout.middleware._hooks import Request, Steps, StepsMiddleware, with_update
from citescout.middleware.faults import NoReplyError, OverBudgetError
from citescout.middleware.history import this_turn
from citescout.middleware.ledger import current_tab
from citescout.middleware.state import State, findings_of, queries_of
from citescout.middleware.tool_calls import planned_by_code, planned_in, with_calls
from citescout.retrieval.library import Library
from citescout.retrieval.planning import next_hop, plan_variants, too_alike

SEARCHER = "searcher"
LONGEST_QUERY = 500


class FanOutMiddleware(StepsMiddleware):
    """Turns each coordinator step into a round of diverse `task` calls, or into the answer.

    The first round always has the question as asked and `width - 1` variants. The model gets to
    ask for later rounds only if it planned the one before; otherwise code decides on them.
    """

    def __init__(self, library: Library, *, width: int, rounds: int) -> None:
        self._library = library
        self._width = width
        self._rounds = rounds

    def steps(self, request: Request) -> Steps:
        state: State = request.state
        done = len(state["rounds"])
        if done < self._rounds:
            reply = None
            if not planned_in(this_turn(state["messages"])):
                try:
                    reply = yield request
                except NoReplyError as reason:
                    _note(reason, is_first=done == 0)
            if done and reply and not reply.tool_calls and not reply.invalid_tool_calls:
                return reply
            if queries := self._next_round(state, list(_wanted(reply))):
                return with_update(
                    _delegation(reply, queries),
                    rounds=[*state["rounds"], queries],
                    ignores_tools=state["ignores_tools"] or bool(reply and not reply.tool_calls),
                )
        return (yield request.override(tools=[]))

    def _next_round(self, state: State, wanted: Sequence[str]) -> list[str]:
        question, taken = state["turn"]["query"], queries_of(state)
        if taken:
            wanted = wanted or next_hop(self._library, question, findings_of(state), self._width)
            return _distinct(wanted, taken)[: self._width]
        queries = [question, *_distinct(wanted, [question])][: self._width]
        if missing := self._width - len(queries):
            queries += plan_variants(self._library, question, queries, missing)
        return list(dict.fromkeys(queries))


def _note(reason: NoReplyError, *, is_first: bool) -> None:
    over_budget = isinstance(reason, OverBudgetError)
    if str(reason) and (is_first or not over_budget):  # answering now loses nothing
        current_tab().warn(f"Code chose the searches because {reason}.", partial=over_budget)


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
            id=wanted.get(query) or f"call_{uuid4().hex[:12]}",
            type="tool_call",
        )
        for query in queries
    ]
    if reply is None or not wanted:
        return planned_by_code(calls)
    return with_calls(reply, calls)
