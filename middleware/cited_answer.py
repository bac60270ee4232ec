"""Closes each question with an `Answer`: the checked text, its sources, warnings and cost."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage, AnyMessage, RemoveMessage, ToolMessage
from langgraph.runtime import Runtime

from citescout.answers.briefing import notes_on
from citescout.answers.conclusion import NOT_FOUND, Conclusion
from citescout.core.answer import Answer, Part
from citescout.core.ledger import Entry, Turn
from citescout.core.usage import Usage
from citescout.evidence.previews import excerpt, sources_in
from citescout.library import Library
from citescout.llm.history import final_reply, this_turn
from citescout.middleware._steps import in_thread
from citescout.middleware.question import current_turn
from citescout.middleware.state import (
    QuestionState,
    Update,
    evidence_of,
    findings_of,
    queries_of,
    update,
)
from citescout.threads.archive import empty_archive

UNFINISHED = "No answer could be given; the warnings say why."
COMPARED = 5
"""How many of each searcher's results the overlap is measured on."""

Formatter = Callable[[Answer, Turn, dict[str, Entry]], tuple[Answer, dict[str, Entry]]]
"""Adds `structured` to an answer, and its calls to the ledger."""


class CitedAnswerMiddleware(AgentMiddleware[QuestionState, Any, Any]):
    """Replaces the last reply with the state's `conclusion` and its sources."""

    def __init__(
        self, library: Library, model: str, formatter: Formatter | None, *, uses_index: bool = True
    ) -> None:
        self._library = library
        self._model = model
        self._formatter = formatter
        self._uses_index = uses_index

    def after_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update:
        assert state["conclusion"], "WriterMiddleware must be listed after this one"
        conclusion, turn = Conclusion.from_dict(state["conclusion"]), current_turn(state)
        answer, ledger = self._answer(state, turn, conclusion), state["ledger"]
        if self._formatter and answer.citations and conclusion.status != "not_found":
            answer, ledger = self._formatter(answer, turn, ledger)
        own = {key: entry for key, entry in ledger.items() if entry["turn"] == turn["id"]}
        thread = Usage.of([*state.get("archive", empty_archive())["totals"], *ledger.values()])
        answer = replace(answer, usage=Usage.of(own.values(), thread))
        fields, reply = answer.to_dict(), final_reply(state["messages"])
        draft = [RemoveMessage(str(reply.id))] if reply else []
        return update(
            answer=fields,
            usage=fields["usage"],
            conclusion=None,
            turn=turn,
            ledger={key: _as_it_stands(entry, turn) for key, entry in own.items()},
            messages=[*_cleared(state["messages"]), *draft, self._message(reply, answer, turn)],
        )

    aafter_agent = in_thread(after_agent)

    def _answer(self, state: QuestionState, turn: Turn, conclusion: Conclusion) -> Answer:
        cited, is_found = conclusion.cited, conclusion.status != "not_found"
        # Even `not_found` would claim too much for a search that was cut short.
        status = "partial" if any(state["warnings"].values()) else conclusion.status
        parts = [Part(part.query, part.found and is_found) for part in conclusion.parts]
        parts = parts or [Part(turn["query"], is_found)]
        notices: tuple[str, ...] = ()
        if self._uses_index:  # a ranking service may have failed on the way
            notices = self._library.notices(turn["question"], of_backlog=not is_found)
        return Answer(
            status=status,
            text=cited.text or (NOT_FOUND if status == "not_found" else UNFINISHED),
            citations=cited.citations,
            evidence=evidence_of(state, self._library.scope),
            queries=queries_of(state),
            usage=Usage(),
            warnings=list(dict.fromkeys([*state["warnings"], *notices, *cited.warnings])),
            model=self._model,
            extractive=conclusion.extractive,
            overlap=_overlap(state),
            as_of=self._library.as_of,
            claims=cited.claims,
            parts=parts,
            # What wasn't found may be in a file that wasn't searched.
            standing=state.get("standing", []) if all(part.found for part in parts) else [],
        )

    def _message(self, reply: AIMessage | None, answer: Answer, turn: Turn) -> AIMessage:
        """For those who see only messages, as in Studio. It also keeps the answer in the thread.

        Its id is new, since LangGraph streams no message twice, and the draft has had its turn.
        """
        record = replace(answer, evidence=[]).to_dict()
        notes = {"answer": record, "turn": turn["id"], "scope": self._library.scope.identity}
        return AIMessage(
            "\n\n".join([answer.text, *notes_on(answer)]),
            name=reply and reply.name,
            usage_metadata=reply and reply.usage_metadata,
            response_metadata=notes,
        )


def _cleared(messages: list[AnyMessage]) -> list[ToolMessage]:
    """This turn's long results, each as one line. No later turn is sent them."""
    return [
        message.model_copy(update={"content": _in_brief(message.text), "artifact": None})
        for message in this_turn(messages)
        if isinstance(message, ToolMessage) and (message.artifact or len(message.text) > 200)
    ]


def _in_brief(result: str) -> str:
    files = ", ".join(dict.fromkeys(sources_in(result)))
    return excerpt(f"Read {files}" if files else result, "")


def _as_it_stands(entry: Entry, turn: Turn) -> Entry:
    """The question was entered before any middleware could redact it."""
    return {**entry, "detail": turn["question"]} if entry["action"] == "question" else entry


def _overlap(state: QuestionState) -> float | None:
    tops = [finding.passages[:COMPARED] for finding in findings_of(state)]
    found = [passage for top in tops for passage in top]
    return round(1 - len(set(found)) / len(found), 2) if len(tops) > 1 and found else None
