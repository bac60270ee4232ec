"""Gets an answer written once the searching is over."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from citescout.core.passage import Passage
from citescout.evidence.previews import echoes_passages, numbered
from citescout.llm.faults import NoReplyError, TooLargeError
from citescout.llm.meter import current_meter
from citescout.middleware._steps import Request, Steps, StepsMiddleware, with_update
from citescout.middleware.history import turn_start
from citescout.middleware.state import State, from_rows, to_rows
from citescout.prompts import prompt

HALVINGS = 3


class WriteUpMiddleware(StepsMiddleware):
    """Handles a request that offers no tools, which is how the steps above say "answer now".

    The evidence and the question go in one plain message, a form that any model can follow. If
    that is too large, it is halved. If no model replies, the reply is empty, and
    `CitationMiddleware` answers with quotations.
    """

    def __init__(self, *, budget: int) -> None:
        self._budget = budget

    def steps(self, request: Request) -> Steps:
        if request.tools:
            return (yield request)
        state: State = request.state
        evidence, meter = from_rows(state["evidence"]), current_meter()
        earlier = request.messages[: turn_start(request.messages)]
        budget, trouble = self._budget, ""
        for _ in range(HALVINGS + 1 if evidence else 0):
            shown = _within(evidence, budget)
            asked = HumanMessage(f"{numbered(shown)}\n\nQuestion: {state['turn']['question']}")
            system = SystemMessage(f"{prompt('writer')} {prompt('citing')}")
            try:
                reply = yield request.override(system_message=system, messages=[*earlier, asked])
            except TooLargeError as reason:
                earlier, trouble = [], str(reason)
                budget = sum(len(passage.text) for passage in shown) // 2
                continue
            except NoReplyError as reason:
                trouble = str(reason)
                break
            if reply.tool_calls or reply.invalid_tool_calls:
                trouble = "the model kept searching"
                break
            if echoes_passages(reply.text):
                trouble = "the model only repeated the passages"
                break
            if trouble:
                meter.warn(f"The evidence was cut because {trouble}.", partial=True)
            return with_update(reply, sources=to_rows(shown))
        if trouble:
            meter.warn(f"The answer is made of quotations because {trouble}.", partial=True)
        return AIMessage("")


def _within(evidence: Sequence[Passage], budget: int) -> list[Passage]:
    """The best passage, cut down if it must be, and those after it that fit."""
    if len(evidence[0].text) > budget:
        return [evidence[0].cut(budget)[0]]
    kept = []
    for passage in evidence:
        if len(passage.text) <= budget:
            kept.append(passage)
            budget -= len(passage.text)
    return kept
