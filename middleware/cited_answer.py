"""Opens each question, and closes it with an `Answer` whose claims have been checked."""

from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from citescout.citations.checker import Checker
from citescout.citations.conclusion import Conclusion, written_answer
from citescout.citations.quoted_answer import quoted_answer
from citescout.core.answer import Answer, Part
from citescout.core.usage import Usage
from citescout.evidence.findings import parts_found
from citescout.library import Library
from citescout.llm.retry import was_cut_short
from citescout.middleware._steps import in_thread
from citescout.middleware.question import open_question
from citescout.middleware.reporting import progress_reporter
from citescout.middleware.state import (
    QuestionState,
    State,
    Update,
    findings_of,
    from_rows,
    queries_of,
)

NOT_FOUND = "The documents don't seem to answer this."
UNFINISHED = "No answer could be given; the warnings say why."
COMPARED = 5
"""How many of each searcher's results the overlap is measured on."""


class CitedAnswerMiddleware(AgentMiddleware[Any, Any, Any]):
    """Replaces the model's last message with the checked answer and its sources."""

    state_schema = QuestionState

    def __init__(
        self, node: str, library: Library, checker: Checker, *, model: str, refresh: bool = True
    ) -> None:
        self._node = node
        self._library = library
        self._checker = checker
        self._model = model
        self._refresh = refresh

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return open_question(state, self._node, self._library, refresh=self._refresh)

    abefore_agent = in_thread(before_agent)

    def after_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        reply: AIMessage = state["messages"][-1]
        evidence = from_rows(state["evidence"])
        warnings: dict[str, bool] = dict(state["warnings"])
        if was_cut_short(reply):
            warnings["The answer was cut short at the model's output limit."] = True

        hindered = any(warnings.values())
        conclusion, extractive = self._conclude(state, reply.text)
        status, cited = conclusion.status, conclusion.cited
        if extractive and reply.text.strip():
            warnings["Nothing found supports the model's answer, so it was left out."] = True
            hindered = hindered or status == "answered"
        is_found = status != "not_found"
        parts = [Part(part.query, part.found and is_found) for part in conclusion.parts]
        if hindered:  # even `not_found` would claim too much for a search that was cut short
            status = "partial"
        if not cited.text:
            cited = replace(cited, text=NOT_FOUND if status == "not_found" else UNFINISHED)

        entries = state["ledger"].values()
        own = [entry for entry in entries if entry["turn"] == state["turn"]["id"]]
        answer = Answer(
            status=status,
            text=cited.text,
            citations=[
                replace(c, url=self._library.reader.url_of(c.path)) for c in cited.citations
            ],
            evidence=evidence,
            queries=queries_of(state),
            usage=Usage.of(own, thread=Usage.of(entries)),
            warnings=list(dict.fromkeys([*warnings, *cited.warnings])),
            model=self._model,
            extractive=extractive,
            overlap=_overlap(state),
            as_of=self._library.as_of,
            claims=cited.claims,
            parts=parts or [Part(state["turn"]["query"], is_found)],
        )
        fields = answer.to_dict()
        message = _message(reply, answer, state["turn"]["id"])
        return {"answer": fields, "usage": fields["usage"], "messages": [message]}

    aafter_agent = in_thread(after_agent)

    def _conclude(self, state: State, written: str) -> tuple[Conclusion, bool]:
        """The model's answer if it cites anything; otherwise quotations, and `True`."""
        question, evidence = state["turn"]["query"], from_rows(state["evidence"])
        parts = parts_found(self._library, findings_of(state)) if state.get("parts") else []
        sources, progress = from_rows(state["sources"]), progress_reporter()
        own = written_answer(self._checker, question, written, sources, evidence, parts, progress)
        if own.cited.citations or own.status == "not_found":
            return own, False
        quoted = quoted_answer(self._library, question, evidence, parts)
        warnings = [*own.cited.warnings, *quoted.cited.warnings]
        return replace(quoted, cited=replace(quoted.cited, warnings=warnings)), True


def _overlap(state: State) -> float | None:
    tops = [finding.passages[:COMPARED] for finding in findings_of(state)]
    found = [passage for top in tops for passage in top]
    return round(1 - len(set(found)) / len(found), 2) if len(tops) > 1 and found else None


def _message(reply: AIMessage, answer: Answer, turn: str) -> AIMessage:
    """The answer for those who see only messages, as in Studio; it also keeps it in the thread."""
    sources = [citation.reference for citation in answer.citations]
    sources += [f"As of {answer.as_of}."] if answer.as_of else []
    record = replace(answer, evidence=[]).to_dict()
    return AIMessage(
        "\n\n".join([answer.text, *sources]),
        id=reply.id,
        name=reply.name,
        usage_metadata=reply.usage_metadata,
        response_metadata={"answer": record, "turn": turn},
    )
