"""Guarantees the fan-out: the model may choose the queries, and code sees that they are sent."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from langchain_core.messages import AIMessage, ToolCall

from citescout.evidence.consolidation import first_search, is_sure
from citescout.evidence.planning import next_hop, plan_variants, too_alike
from citescout.evidence.previews import echoes_passages
from citescout.library import Library
from citescout.llm.faults import NoReplyError, OverBudgetError
from citescout.llm.meter import current_meter
from citescout.middleware._steps import Request, Steps, StepsMiddleware, with_update
from citescout.middleware.history import this_turn
from citescout.middleware.state import State, findings_of, queries_of
from citescout.middleware.tool_calls import planned_by_code, planned_in, with_calls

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
            reply, settled = None, False
            if not done:
                reply, settled = yield from self._plan_with_head_start(request)
            elif not planned_in(this_turn(state["messages"])):
                reply = yield from _plan(request)
                if reply and echoes_passages(reply.text):
                    return (yield request.override(tools=[]))
                if reply and not reply.tool_calls and not reply.invalid_tool_calls:
                    return reply
            if queries := self._next_round(state, list(_wanted(reply))):
                return with_update(
                    _delegation(reply, queries),
                    rounds=[*state["rounds"], queries],
                    ignores_tools=state["ignores_tools"] or bool(reply and not reply.tool_calls),
                    settled=settled,
                )
        return (yield request.override(tools=[]))

    def _plan_with_head_start(
        self, request: Request
    ) -> Generator[Request, AIMessage, tuple[AIMessage | None, bool]]:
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


def _plan(request: Request) -> Generator[Request, AIMessage, AIMessage | None]:
    """The model's reply, or `None` if it gave none and code must choose the searches."""
    try:
        return (yield request)
    except NoReplyError as reason:
        over_budget = isinstance(reason, OverBudgetError)
        # After a round, answering at once for lack of budget loses nothing.
        if str(reason) and not (over_budget and request.state.get("rounds")):
            current_meter().warn(f"Code chose the searches because {reason}.", partial=over_budget)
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
            id=wanted.get(query) or f"call_{uuid4().hex[:12]}",
            type="tool_call",
        )
        for query in queries
    ]
    if reply is None or not wanted:
        return planned_by_code(calls)
    return with_calls(reply, calls)
