"""Gets an answer written once the searching is over, and mended if its claims fail the check."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain.agents.middleware import AgentMiddleware, PIIMiddleware
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langgraph.runtime import Runtime

from citescout.answers.checker import Checker
from citescout.answers.conclusion import Conclusion, written_answer
from citescout.answers.replies import read_reply
from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.evidence.findings import parts_found
from citescout.evidence.previews import echoes_passages, numbered, one_line
from citescout.library import Library
from citescout.llm.faults import EchoError, NoReplyError, TooLargeError
from citescout.llm.history import turn_start
from citescout.llm.meter import current_meter
from citescout.llm.retry import was_cut_short
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome
from citescout.middleware.question import current_turn, instructed
from citescout.middleware.reporting import progress_reporter
from citescout.middleware.state import State, findings_of, from_rows, to_rows
from citescout.prompts import Prompts

HALVINGS = 3


@dataclass(frozen=True)
class Writer:
    checker: Checker
    budget: int
    """Characters of evidence."""
    prompts: Prompts = field(default_factory=Prompts)
    middleware: Sequence[AgentMiddleware[Any, Any, Any]] = ()
    """The user's."""

    def write_up(self, request: Request, note: str = "") -> Steps[Outcome]:
        """Sends the evidence and the question in one plain message, which any model can follow.

        If that is too large, it is halved. If no model replies, the reply is empty, and
        `CitedAnswerMiddleware` answers with quotations.
        """
        state: State = request.state
        evidence, meter = from_rows(state["evidence"]), current_meter()
        earlier = request.messages[: turn_start(request.messages)]
        budget = self.budget
        trouble: NoReplyError | None = None
        for _ in range(HALVINGS + 1 if evidence else 0):
            shown = _within(evidence, budget)
            question = f"Question: {current_turn(state)['question']}"
            pieces = (
                self._redacted(numbered(map(self.checker.excerpt, shown)), request),
                note,
                question,
            )
            asked = HumanMessage("\n\n".join(filter(None, pieces)))
            try:
                reply = yield from self._plainly(request, [*earlier, asked])
            except TooLargeError as reason:
                earlier, trouble = [], reason
                budget = sum(len(passage.text) for passage in shown) // 2
            except NoReplyError as reason:
                trouble = reason
                break
            else:
                if trouble:
                    meter.warn_of("The evidence was cut", trouble, partial=True)
                reply = yield from self.mended(request, reply, shown)
                return Outcome(reply, {"sources": to_rows(shown)})
        if trouble:
            meter.warn_of("The answer is made of quotations", trouble, partial=True)
        return Outcome(AIMessage(""))

    def mended(
        self, request: Request, reply: AIMessage, sources: Sequence[Passage]
    ) -> Steps[AIMessage]:
        """One chance to put flagged claims right. The new answer must have fewer of them.

        Only the passages that the answer was judged by are sent again, under the same numbers.
        """
        state: State = request.state
        turn, evidence = current_turn(state), from_rows(state["evidence"])

        def check(reply: AIMessage) -> Conclusion:
            asked = self.checker, turn["query"], reply.text, sources, evidence
            return written_answer(*asked, progress=progress_reporter())

        before = check(reply).cited
        if not before.flagged or was_cut_short(reply):
            return reply
        cited = [*before.citations, *(c for claim in before.claims for c in claim.citations)]
        used = [(n, p) for n, p in enumerate(sources, 1) if any(_holds(p, c) for c in cited)]
        shown = "\n".join(
            numbered([self.checker.excerpt(p)], n) for n, p in used or enumerate(sources, 1)
        )
        faults = "\n".join(f"- {one_line(c.text)} ({c.reason})" for c in before.flagged)
        mend = self.prompts("mend", answer=read_reply(reply.text).text, faults=faults)
        sent = self._redacted(f"{shown}\n\n{mend}", request)
        asked = HumanMessage(f"{sent}\n\nQuestion: {turn['question']}")
        try:
            second = yield from self._plainly(request, [asked])
        except NoReplyError:  # as for lack of budget. The flags stay, and say what is wrong.
            return reply
        after = check(second)
        says_something = after.cited.citations or after.status == "not_found"
        is_better = says_something and len(after.cited.flagged) < len(before.flagged)
        return second if is_better and not was_cut_short(second) else reply

    def _plainly(self, request: Request, messages: list[AnyMessage]) -> Steps[AIMessage]:
        """A call that can only be answered in words, and may use what the budget kept for that."""
        current_meter().is_answering = True
        system = instructed(f"{self.prompts('writer')} {self.prompts('citing')}", request.state)
        plain = request.override(system_message=system, messages=messages, tools=[])
        reply = unless_echo((yield plain))
        if reply.tool_calls or reply.invalid_tool_calls:
            raise NoReplyError("the model kept searching")
        return reply

    def redacted_output(self, text: str, runtime: Runtime[Any]) -> str:
        """Quotations, as the user's `PIIMiddleware` would have left a model's answer."""
        for middleware in self.middleware:
            if isinstance(middleware, PIIMiddleware):
                state: Any = {"messages": [AIMessage(text)]}
                if (update := middleware.after_model(state, runtime)) and "messages" in update:
                    text = update["messages"][-1].text
        return text

    def _redacted(self, passages: str, request: Request) -> str:
        """These passages are no tool's result, so `PIIMiddleware` would otherwise miss them."""
        for middleware in self.middleware:
            if isinstance(middleware, PIIMiddleware):
                state: Any = {"messages": [AIMessage(""), ToolMessage(passages, tool_call_id="")]}
                if (
                    update := middleware.before_model(state, request.runtime)
                ) and "messages" in update:
                    passages = update["messages"][-1].text
        return passages


def _holds(passage: Passage, citation: Citation) -> bool:
    return passage.path == citation.path and citation.quote in passage.text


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
