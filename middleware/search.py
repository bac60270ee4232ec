"""Has a searcher's model pick passages by id, so that it never retells them."""

from typing import Literal

from langchain_core.messages import AIMessage, ToolMessage

from citescout.core.events import Activity
from citescout.core.passage import Passage
from citescout.evidence.consolidation import is_sure
from citescout.library import Library
from citescout.llm.faults import NoReplyError, OverBudgetError
from citescout.llm.meter import current_meter
from citescout.middleware._steps import Request, Result, Steps, StepsMiddleware, with_update
from citescout.middleware.history import this_turn
from citescout.middleware.reporting import report
from citescout.middleware.state import Found, State, from_rows, to_rows
from citescout.middleware.tool_calls import announce, passages_in

Effort = Literal["low", "medium", "high"]


class PicksMiddleware(StepsMiddleware):
    """Decides whether the model is needed, bounds its calls, and ends with a finding regardless."""

    def __init__(
        self, library: Library, *, effort: Effort, max_calls: int, shares_model: bool
    ) -> None:
        self._library = library
        self._effort = effort
        self._max_calls = max_calls
        self._shares_model = shares_model

    def steps(self, request: Request) -> Steps:
        state: State = request.state
        node: str = state["node"]
        found: Found = state["findings"][node]
        since = this_turn(state["messages"])
        calls = sum(isinstance(message, AIMessage) for message in since)
        results = [message for message in since if isinstance(message, ToolMessage)]
        read, seen = passages_in(results)
        if not calls and not self._needs_model(state, found):
            return _finish(node, found, [])
        try:
            reply = yield request
        except NoReplyError as reason:
            if str(reason) and not state["outage"]:
                partial = isinstance(reason, OverBudgetError)
                who = "Searchers" if partial else node.capitalize()
                current_meter().warn(f"{who} stopped early because {reason}.", partial=partial)
            return _finish(node, found, read or seen)

        if reply.tool_calls and calls + 1 < self._max_calls:
            return announce(node, reply)
        if reply.tool_calls:
            current_meter().warn(f"{node.capitalize()} was stopped after {calls + 1} model calls.")
        known = dict.fromkeys([*from_rows(found["passages"]), *seen, *read])
        named = [passage for passage in known if passage.id in reply.text]
        named.sort(key=lambda passage: reply.text.find(passage.id))
        return _finish(node, found, named or read or (seen if reply.tool_calls else []))

    def _needs_model(self, state: State, found: Found) -> bool:
        if found["error"] or self._effort != "medium":
            return self._effort == "high" and not found["error"]
        if self._shares_model and state["ignores_tools"]:  # it would pick no better than it planned
            return False
        passages = from_rows(found["passages"])
        return not (state["settled"] or is_sure(self._library, found["query"], passages))


def _finish(node: str, found: Found, picked: list[Passage]) -> Result:
    best = picked or from_rows(found["passages"])
    report(Activity(node, "found", ", ".join(dict.fromkeys(p.path for p in best[:3])) or "nothing"))
    reply = AIMessage(f"Found {len(best)} passages." if best else "Found nothing.")
    return with_update(reply, findings={node: found | {"picked": to_rows(picked)}})
