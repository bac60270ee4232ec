"""Gets an answer written once the searching is over."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from citescout.core.passage import Passage
from citescout.evidence.findings import parts_found
from citescout.evidence.previews import echoes_passages, numbered, one_line
from citescout.library import Library
from citescout.llm.faults import EchoError, NoReplyError, TooLargeError
from citescout.llm.history import turn_start
from citescout.llm.meter import current_meter
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome
from citescout.middleware.state import State, findings_of, from_rows, to_rows
from citescout.prompts import prompt

HALVINGS = 3


def write_up(request: Request, budget: int, note: str = "") -> Steps[Outcome]:
    """Sends the evidence and the question in one plain message, a form that any model can follow.

    If that is too large, it is halved. If no model replies, the reply is empty, and
    `CitedAnswerMiddleware` answers with quotations.
    """
    state: State = request.state
    evidence, meter = from_rows(state["evidence"]), current_meter()
    meter.is_answering = True
    earlier = request.messages[: turn_start(request.messages)]
    system = SystemMessage(f"{prompt('writer')} {prompt('citing')}")
    trouble: NoReplyError | None = None
    for _ in range(HALVINGS + 1 if evidence else 0):
        shown = _within(evidence, budget)
        pieces = numbered(shown), note, f"Question: {state['turn']['question']}"
        asked = HumanMessage("\n\n".join(filter(None, pieces)))
        plain = request.override(system_message=system, messages=[*earlier, asked], tools=[])
        try:
            reply = unless_echo((yield plain))
            if reply.tool_calls or reply.invalid_tool_calls:
                raise NoReplyError("the model kept searching")
        except TooLargeError as reason:
            earlier, trouble = [], reason
            budget = sum(len(passage.text) for passage in shown) // 2
        except NoReplyError as reason:
            trouble = reason
            break
        else:
            if trouble:
                meter.warn_of("The evidence was cut", trouble, partial=True)
            return Outcome(reply, {"sources": to_rows(shown)})
    if trouble:
        meter.warn_of("The answer is made of quotations", trouble, partial=True)
    return Outcome(AIMessage(""))


def gaps(library: Library, state: State) -> str:
    """Tells the writer which parts of the question no search has answered."""
    missing = [part.query for part in parts_found(library, findings_of(state)) if not part.found]
    return one_line(f"No search found an answer to: {'; '.join(missing)}") if missing else ""


def unless_echo(reply: AIMessage) -> AIMessage:
    if not reply.tool_calls and echoes_passages(reply.text):
        raise EchoError("the model only repeated the passages")
    return reply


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
