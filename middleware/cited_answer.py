"""Opens each question, and closes it with an `Answer` whose claims have been checked."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse, hook_config
from langchain_core.messages import AIMessage, AnyMessage, RemoveMessage, ToolMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from citescout.answers.briefing import notes_on
from citescout.answers.conclusion import Conclusion, written_answer
from citescout.answers.footnotes import Cited
from citescout.answers.quoting.quoted_answer import quoted_answer
from citescout.core.answer import Answer, Part
from citescout.core.ledger import Entry, Turn
from citescout.core.usage import Usage
from citescout.documents.web_pages import is_url
from citescout.evidence.findings import parts_found
from citescout.evidence.previews import excerpt, sources_in
from citescout.library import Library
from citescout.llm.history import this_turn
from citescout.llm.retry import was_cut_short
from citescout.llm.steps import Request
from citescout.middleware._steps import AsyncHandler, Handler, Response, Result, in_thread
from citescout.middleware.question import current_turn, open_question
from citescout.middleware.reporting import progress_reporter
from citescout.middleware.state import (
    QuestionState,
    State,
    Update,
    findings_of,
    from_rows,
    queries_of,
)
from citescout.middleware.write_up import Writer
from citescout.planning.intents import direct_reply, is_small_talk

NOT_FOUND = "The documents don't seem to answer this."
UNFINISHED = "No answer could be given; the warnings say why."
COMPARED = 5
"""How many of each searcher's results the overlap is measured on."""

Formatter = Callable[[Answer, Turn, dict[str, Entry]], tuple[Answer, dict[str, Entry]]]
"""Adds `structured` to an answer, and its calls to the ledger."""


class CitedAnswerMiddleware(AgentMiddleware[Any, Any, Any]):
    """Replaces the model's last message with the checked answer and its sources."""

    state_schema = QuestionState

    def __init__(
        self,
        node: str,
        library: Library,
        writer: Writer,
        *,
        model: str,
        instructions: str = "",
        formatter: Formatter | None = None,
        refresh: bool = True,
    ) -> None:
        self._node = node
        self._library = library
        self._writer = writer
        self._checker = writer.checker
        self._model = model
        self._instructions = instructions
        self._formatter = formatter
        self._refresh = refresh

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        update = open_question(
            state, self._node, self._library, instructions=self._instructions, refresh=self._refresh
        )
        is_direct = self._library.scope.reason or self._direct_reply(update["turn"]) is not None
        return {**update, "jump_to": "end"} if is_direct else update

    abefore_agent = in_thread(before_agent)

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        return _remembered(handler(request))

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        return _remembered(await handler(request))

    def after_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        turn, last = current_turn(state), state["messages"][-1]
        reply = last if isinstance(last, AIMessage) and not last.tool_calls else AIMessage("")
        evidence = [row for row in state["evidence"] if self._may_see(row)]
        answer, ledger = (
            self._answer({**state, "turn": turn, "evidence": evidence}, reply),
            state["ledger"],
        )
        if answer.extractive:  # which no middleware has seen
            answer = replace(answer, text=self._writer.redacted_output(answer.text, runtime))
        if self._formatter:
            answer, ledger = self._formatter(answer, turn, ledger)
        own = {key: entry for key, entry in ledger.items() if entry["turn"] == turn["id"]}
        answer = replace(answer, usage=Usage.of(own.values(), thread=Usage.of(ledger.values())))
        fields = answer.to_dict()
        draft = [RemoveMessage(str(last.id))] if reply is last else []
        return {
            "answer": fields,
            "usage": fields["usage"],
            "turn": turn,
            "ledger": {key: _as_it_stands(entry, turn) for key, entry in own.items()},
            "messages": [*_cleared(state["messages"]), *draft, self._message(reply, answer, turn)],
        }

    aafter_agent = in_thread(after_agent)

    def _may_see(self, row: dict[str, Any]) -> bool:
        """The scope may have narrowed during a pause."""
        path = row["path"]
        return bool(row.get("origin")) or is_url(path) or self._library.scope.allows(path)

    def _answer(self, state: State, reply: AIMessage) -> Answer:
        warnings: dict[str, bool] = dict(state["warnings"])
        if was_cut_short(reply):
            warnings["The answer was cut short at the model's output limit."] = True
        conclusion, extractive = self._conclude(state, reply.text)
        if extractive and reply.text.strip() and reply.text != state.get("written"):
            # A guardrail's refusal or a limit's notice stands, and quotations mustn't undo it.
            conclusion, extractive = Conclusion("not_found", Cited(reply.text, [], [])), False
            warnings["Middleware gave this reply in the model's place."] = True
        status, cited, hindered = conclusion.status, conclusion.cited, any(warnings.values())
        if extractive and reply.text.strip():
            warnings["Nothing found supports the model's answer, so it was left out."] = True
            hindered = hindered or status == "answered"
        is_found = status != "not_found"
        parts = [Part(part.query, part.found and is_found) for part in conclusion.parts]
        if hindered:  # even `not_found` would claim too much for a search that was cut short
            status = "partial"
        if self._refresh:  # a ranking service may have failed on the way
            notices = self._library.notices(state["turn"]["question"], of_backlog=not is_found)
            warnings = dict.fromkeys([*warnings, *notices], False)
        return Answer(
            status=status,
            text=cited.text or (NOT_FOUND if status == "not_found" else UNFINISHED),
            citations=self._checker.linked(cited.citations),
            evidence=from_rows(state["evidence"]),
            queries=queries_of(state),
            usage=Usage(),
            warnings=list(dict.fromkeys([*warnings, *cited.warnings])),
            model=self._model,
            extractive=extractive,
            overlap=_overlap(state),
            as_of=self._library.as_of,
            claims=cited.claims,
            parts=parts or [Part(state["turn"]["query"], is_found)],
        )

    def _direct_reply(self, turn: Turn) -> str | None:
        """A mode that keeps no index has no list of files, but can still return a greeting."""
        if self._refresh or is_small_talk(turn["question"]):
            return direct_reply(self._library, turn["question"])
        return None

    def _conclude(self, state: State, written: str) -> tuple[Conclusion, bool]:
        """The model's answer if it cites anything; otherwise quotations, and `True`."""
        if reason := self._library.scope.reason:
            return Conclusion("not_found", Cited(reason, [], [reason])), False
        if (reply := self._direct_reply(state["turn"])) is not None:
            return Conclusion("answered", Cited(reply, [], [])), False
        question, evidence = state["turn"]["query"], from_rows(state["evidence"])
        parts = parts_found(self._library, findings_of(state)) if state.get("parts") else []
        sources, progress = from_rows(state["sources"]), progress_reporter()
        own = written_answer(self._checker, question, written, sources, evidence, parts, progress)
        if own.cited.citations or own.status == "not_found":
            return own, False
        quoted = quoted_answer(self._library, question, evidence, parts)
        warnings = [*own.cited.warnings, *quoted.cited.warnings]
        return replace(quoted, cited=replace(quoted.cited, warnings=warnings)), True

    def _message(self, reply: AIMessage, answer: Answer, turn: Turn) -> AIMessage:
        """For those who see only messages, as in Studio. It also keeps the answer in the thread.

        Its id is new, since LangGraph streams no message twice, and the draft has had its turn.
        """
        record = replace(answer, evidence=[]).to_dict()
        notes = {"answer": record, "turn": turn["id"], "scope": self._library.scope.identity}
        return AIMessage(
            "\n\n".join([answer.text, *notes_on(answer)]),
            name=reply.name,
            usage_metadata=reply.usage_metadata,
            response_metadata=notes,
        )


def _remembered(response: Response) -> Result:
    return ExtendedModelResponse(response, Command(update={"written": response.result[0].text}))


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


def _overlap(state: State) -> float | None:
    tops = [finding.passages[:COMPARED] for finding in findings_of(state)]
    found = [passage for top in tops for passage in top]
    return round(1 - len(set(found)) / len(found), 2) if len(tops) > 1 and found else None
