"""Gets the answer written and checked: by the model if it can, and as quotations if not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.runtime import Runtime

from citescout.answers.checker import Checker
from citescout.answers.conclusion import NOT_FOUND, Conclusion, as_edited, written_answer
from citescout.answers.footnotes import Cited
from citescout.answers.marks import has_marks
from citescout.answers.quoting.quoted_answer import quoted_answer, with_closest_places
from citescout.answers.replies import query_in, read_reply
from citescout.core.answer import Part
from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.evidence.previews import COMPUTED, echoes_passages, gaps, numbered, one_line
from citescout.library import Library
from citescout.llm.calls import call_of, with_purpose
from citescout.llm.faults import NoReplyError, TooLargeError
from citescout.llm.history import final_reply, turn_start
from citescout.llm.redaction import Redaction
from citescout.llm.retry import was_cut_short
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.question import current_turn, with_instructions
from citescout.middleware.reporting import announce, progress_reporter
from citescout.middleware.state import (
    QuestionState,
    Update,
    evidence_of,
    findings_of,
    from_rows,
    question_in,
    state_of,
    to_rows,
    update,
)
from citescout.middleware.tables import as_query
from citescout.planning.question import Question
from citescout.prompts import Prompts

HALVINGS = 3
LEFT_OUT = "Nothing found supports the model's answer, so it was left out."
REPLACED = "Middleware gave this reply in the model's place."


class WriterMiddleware(StepsMiddleware):
    """Ends each step whose reply is the answer with a checked `conclusion` in the state.

    The request's purpose says whether an answer is due, or allowed. `budget` is the characters of
    evidence that the model is sent.
    """

    def __init__(
        self,
        library: Library,
        checker: Checker,
        prompts: Prompts,
        redaction: Redaction,
        budget: int,
    ) -> None:
        self._library = library
        self._checker = checker
        self._prompts = prompts
        self._redaction = redaction
        self._budget = budget

    def steps(self, request: Request) -> Steps[Outcome]:
        state, purpose = state_of(request), call_of(request).purpose
        if purpose != "answer":
            reply = yield request
            if purpose == "search" or reply.tool_calls or reply.invalid_tool_calls:
                return Outcome(reply)
            if query := as_query(reply, state):
                return Outcome(query)
            if not echoes_passages(reply.text):  # or else a plain message may get a better reply
                return (yield from self._conclude(request, reply, from_rows(state["sources"])))
        if written := (yield from self._write(request)):
            if query := as_query(written[0], state):
                return Outcome(announce(call_of(request).meter.node, query))
            return (yield from self._conclude(request, *written))
        return _outcome(self._quote(state), [])

    def after_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        """Concludes anew only if the reply or its sources have changed since, or there was none.

        The user's middleware may have edited the reply, or paused the run while the files or the
        scope changed, or ended it early.
        """
        if reason := self._library.scope.reason:
            return update(conclusion=Conclusion("not_found", Cited(reason, [], [reason])).to_dict())
        text = str(reply.text) if (reply := final_reply(state["messages"])) else ""
        is_edited = text != state.get("written", "")
        before = Conclusion.from_dict(stored) if (stored := state.get("conclusion")) else None
        if before and all(self._library.reader.holds(c.passage) for c in before.cited.citations):
            if not is_edited:
                return None
            if before.extractive and has_marks(text):
                return update(conclusion=as_edited(before, text).to_dict())
        elif before and before.extractive and has_marks(text):
            text = ""  # stale quotations are no answer to check
        own = self._check(state, text, from_rows(state["sources"])) if text.strip() else None
        if own and own.stands:
            return update(conclusion=own.to_dict())
        if own and is_edited:  # a guardrail's refusal or a limit's notice: quotes mustn't undo it
            theirs = Conclusion("not_found", Cited(text, [], []))
            return update(conclusion=theirs.to_dict(), warnings={REPLACED: True})
        quoted = self._quote(state, in_place_of=own)
        cited = replace(quoted.cited, text=self._redaction.of_answer(quoted.cited.text))
        return update(conclusion=replace(quoted, cited=cited).to_dict())

    aafter_agent = in_thread(after_agent)

    def _write(self, request: Request) -> Steps[tuple[AIMessage, list[Passage]] | None]:
        """Sends the evidence and the question in one plain message, which any model can follow.

        If that is too large, it is halved. Gives the reply, and the passages that were shown.
        """
        state, meter = state_of(request), call_of(request).meter
        evidence, budget = evidence_of(state, self._library.scope), self._budget
        earlier = request.messages[: turn_start(request.messages)]
        trouble: NoReplyError | None = None
        for _ in range(HALVINGS + 1 if evidence else 0):
            shown = _within(evidence, budget)
            passages = self._redaction.of_passages(numbered(map(self._checker.excerpt, shown)))
            try:
                note = gaps(state.get("parts_found", {}))
                reply = yield from self._ask(request, earlier, passages, note)
            except TooLargeError as reason:
                earlier, trouble = [], reason
                budget = sum(len(passage.text) for passage in shown) // 2
            except NoReplyError as reason:
                trouble = reason
                break
            else:
                if trouble:
                    meter.warn_of("The evidence was cut", trouble, partial=True)
                return reply, shown
        if trouble:
            meter.warn_of("The answer is made of quotations", trouble, partial=True)
        return None

    def _conclude(
        self, request: Request, reply: AIMessage, sources: Sequence[Passage]
    ) -> Steps[Outcome]:
        """Flagged claims get one chance to be put right. The new answer must have fewer of them."""
        state = state_of(request)
        own = self._check(state, reply.text, sources)
        if was_cut_short(reply):
            warning = "The answer was cut short at the model's output limit."
            call_of(request).meter.warn(warning, partial=True)
        elif second := (yield from self._mend(request, reply, own, sources)):
            if query := as_query(second, state):
                return Outcome(announce(call_of(request).meter.node, query))
            after = self._check(state, second.text, sources)
            if after.stands and len(after.cited.flagged) < len(own.cited.flagged):
                reply, own = second, after
        if own.stands:
            return _outcome(own, sources, reply)
        return _outcome(self._quote(state, in_place_of=own), sources)

    def _mend(
        self, request: Request, reply: AIMessage, own: Conclusion, sources: Sequence[Passage]
    ) -> Steps[AIMessage | None]:
        """Only the passages that the answer was judged by are sent again, under their numbers."""
        if not (cited := own.cited).flagged or own.status == "not_found":
            return None
        quotes = [*cited.citations, *(c for claim in cited.claims for c in claim.citations)]
        used = [(n, p) for n, p in enumerate(sources, 1) if any(_holds(p, c) for c in quotes)]
        shown = "\n".join(
            numbered([self._checker.excerpt(p)], n) for n, p in used or enumerate(sources, 1)
        )
        faults = "\n".join(f"- {one_line(c.text)} ({c.reason})" for c in cited.flagged)
        mend = self._prompts("mend", answer=read_reply(reply.text).text, faults=faults)
        try:
            sent = self._redaction.of_passages(f"{shown}\n\n{mend}")
            second = yield from self._ask(request, [], sent)
        except NoReplyError:  # as for lack of budget. The flags stay, and say what is wrong.
            return None
        return None if was_cut_short(second) else second

    def _ask(self, request: Request, earlier: list[AnyMessage], *pieces: str) -> Steps[AIMessage]:
        """A call that can only be answered in words, and may use what the budget kept for that."""
        state, prompt = state_of(request), f"{self._prompts('writer')} {self._prompts('citing')}"
        question = f"Question: {current_turn(state)['question']}"
        pieces += (self._redaction.of_passages(state.get("offer", "")),)
        reply = yield with_purpose(request, "answer").override(
            system_message=with_instructions(prompt, state),
            messages=[*earlier, HumanMessage("\n\n".join(filter(None, [*pieces, question])))],
            tools=[],
        )
        if reply.tool_calls or reply.invalid_tool_calls:
            raise NoReplyError("the model kept searching")
        if state.get("tables") and not state["offer"] and query_in(reply.text):
            raise NoReplyError("the model kept querying")
        if echoes_passages(reply.text):
            raise NoReplyError("the model only repeated the passages")
        return reply

    def _check(self, state: QuestionState, text: str, sources: Sequence[Passage]) -> Conclusion:
        question, evidence = self._grounds(state)
        found = state.get("parts_found", {}) if state.get("parts") else {}
        parts, progress = [Part(*each) for each in found.items()], progress_reporter()
        own = written_answer(
            self._checker,
            question.query,
            text,
            sources,
            evidence,
            parts,
            progress,
            state.get("tables"),
        )
        if own.status != "not_found" or own.cited.citations:
            return own
        return self._linked(with_closest_places(self._library, question, evidence, own))

    def _quote(self, state: QuestionState, in_place_of: Conclusion | None = None) -> Conclusion:
        quoted = self._linked(
            quoted_answer(self._library, *self._grounds(state), findings_of(state))
        )
        if in_place_of is None:
            return replace(quoted, extractive=True)
        warnings = [LEFT_OUT, *in_place_of.cited.warnings, *quoted.cited.warnings]
        status = "partial" if quoted.status == "answered" else quoted.status
        cited = replace(quoted.cited, warnings=warnings)
        return Conclusion(status, cited, quoted.parts, extractive=True)

    def _linked(self, conclusion: Conclusion) -> Conclusion:
        citations = self._checker.linked(conclusion.cited.citations)
        return replace(conclusion, cited=replace(conclusion.cited, citations=citations))

    def _grounds(self, state: QuestionState) -> tuple[Question, list[Passage]]:
        return question_in(current_turn(state)), evidence_of(state, self._library.scope)


def _outcome(
    conclusion: Conclusion, sources: Sequence[Passage], reply: AIMessage | None = None
) -> Outcome:
    """Quotations are a reply like any other, which the user's middleware can read and edit."""
    reply = reply or AIMessage(conclusion.cited.text or NOT_FOUND)
    fields = conclusion.to_dict()
    return Outcome(reply, update(conclusion=fields, written=reply.text, sources=to_rows(sources)))


def _holds(passage: Passage, citation: Citation) -> bool:
    if citation.table and citation.table.query:
        return passage.origin == COMPUTED + citation.table.query
    return passage.path == citation.path and citation.quote in passage.text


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
