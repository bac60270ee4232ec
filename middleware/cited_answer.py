"""Opens each question, and closes it with an `Answer` whose citations have been checked."""

import re
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from citescout.citations.claims import disarmed, without_marks
from citescout.citations.footnotes import Cited, cite_written
from citescout.citations.quotations import cite_quoted
from citescout.core.answer import Answer, Part, Status
from citescout.core.passage import Passage
from citescout.core.usage import Usage
from citescout.evidence.extractive import extract
from citescout.evidence.findings import parts_found
from citescout.evidence.questions import Topic
from citescout.index.words import terms
from citescout.library import Library
from citescout.llm.retry import was_cut_short
from citescout.middleware._steps import in_thread
from citescout.middleware.question import open_question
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
MISSING = "Not found in the documents:"
UNSURE = "These are the closest quotations. They may not answer all of the question."
COMPARED = 5
"""How many of each searcher's results the overlap is measured on."""

_VERDICT = re.compile(
    r"[\s*_#]*(?:(?P<none>NOT[ _]FOUND)|PARTIAL)[*_ ]*(?:[:.–—\n]|- |$)[*_]*\s*", re.IGNORECASE
)
"""A label, and not the constant of that name with which an answer about an API may begin."""


class CitedAnswerMiddleware(AgentMiddleware[Any, Any, Any]):
    """Replaces the model's last message with the checked answer and its sources."""

    state_schema = QuestionState

    def __init__(self, node: str, library: Library, *, model: str, refresh: bool = True) -> None:
        self._node = node
        self._library = library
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

        status, cited = self._written(reply.text, from_rows(state["sources"]), evidence)
        hindered = any(warnings.values())
        extractive = not cited.citations and status != "not_found"
        if extractive:
            status, cited = self._quoted(state["turn"]["query"], evidence, cited.warnings)
        if extractive and reply.text.strip():
            warnings["Nothing found supports the model's answer, so it was left out."] = True
            hindered = hindered or status == "answered"
        parts = self._parts(state, status)
        if status != "not_found" and (
            unnamed := _passed_over(self._library, parts, cited.text, extractive)
        ):
            status, cited = "partial", replace(cited, text=f"{cited.text}\n\n{unnamed}".strip())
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
            parts=parts,
        )
        fields = answer.to_dict()
        message = _message(reply, answer, state["turn"]["id"])
        return {"answer": fields, "usage": fields["usage"], "messages": [message]}

    aafter_agent = in_thread(after_agent)

    def _parts(self, state: State, status: Status) -> list[Part]:
        """A question of one part was found if it was answered, whichever mode did that."""
        parts = parts_found(self._library, findings_of(state)) if state.get("parts") else []
        if len(parts) < 2:
            return [Part(state["turn"]["query"], status != "not_found")]
        return [Part(part.query, part.found and status != "not_found") for part in parts]

    def _written(
        self, text: str, sources: list[Passage], evidence: list[Passage]
    ) -> tuple[Status, Cited]:
        verdict = _VERDICT.match(text)
        text = without_verdict(text)
        if verdict and verdict["none"]:
            return "not_found", Cited(without_marks(text).strip(), [], [])
        cited = cite_written(text, sources, evidence, self._library.reader.holds)
        return "partial" if verdict or cited.doubtful else "answered", cited

    def _quoted(
        self, question: str, evidence: list[Passage], earlier: list[str]
    ) -> tuple[Status, Cited]:
        if not evidence:
            return "not_found", Cited("", [], earlier)
        found = extract(self._library, question, evidence)
        cited = cite_quoted(found.quotes, evidence, self._library.reader.holds)
        status = "partial" if cited.warnings else found.status
        doubt = [UNSURE] if found.status == "partial" else []
        return status, replace(cited, warnings=[*earlier, *cited.warnings, *doubt])


def without_verdict(text: str) -> str:
    """A model's answer without the PARTIAL or NOT FOUND that it was asked to begin with."""
    verdict = _VERDICT.match(text)
    return text[verdict.end() :] if verdict else text


def _passed_over(library: Library, parts: list[Part], text: str, extractive: bool) -> str:
    """A line that names the parts that weren't found, unless the writer has dealt with them."""
    said = set() if extractive else set(terms(text))
    missing = [
        p.query for p in parts if not p.found and Topic.of(library, p.query).share(said) < 0.5
    ]
    return disarmed(f"{MISSING} {'; '.join(q.rstrip('.?') for q in missing)}.") if missing else ""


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
