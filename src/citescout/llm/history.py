"""Shows a model the earlier turns as questions and answers, without the searching between.

Old evidence would cost tokens on every call, may be stale, and has numbers that now mean other
passages. The stored thread keeps all of it. This also drops the calls that an interrupted question
left unanswered, which providers refuse.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    BaseMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
)

from citescout.answers.claims.sentences import without_marks

_WRITTEN = "calls_as_written"
_NOT_RUN = "calls_not_run"
_BY_CODE = "planned_by_code"
_SUMMARY = re.compile(r"<summary>\s*(.*?)\s*</summary>\s*$", re.DOTALL)


def is_question(message: BaseMessage) -> bool:
    is_summary = message.additional_kwargs.get("lc_source") == "summarization"
    return isinstance(message, HumanMessage) and not is_summary


def turn_start(messages: Sequence[BaseMessage]) -> int:
    """The position of the question in hand."""
    return max((i for i, message in enumerate(messages) if is_question(message)), default=0)


def this_turn(messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
    return messages[turn_start(messages) :]


def replies_in(messages: Sequence[AnyMessage]) -> list[AIMessage]:
    """Those to the question in hand."""
    return [message for message in this_turn(messages) if isinstance(message, AIMessage)]


def results_in(messages: Sequence[AnyMessage]) -> list[ToolMessage]:
    """Those of the tools that were called for the question in hand."""
    return [message for message in this_turn(messages) if isinstance(message, ToolMessage)]


def final_reply(messages: Sequence[AnyMessage]) -> AIMessage | None:
    last = messages[-1]
    return last if isinstance(last, AIMessage) and not last.tool_calls else None


def condensed(messages: Sequence[Any]) -> list[AnyMessage]:
    start = turn_start(messages)
    return [
        *conversation(messages[:start]),
        *_as_written([m for m in messages[start:] if m.type != "system"]),
    ]


def last_cited(messages: Sequence[AnyMessage]) -> tuple[str, ...]:
    """The files that the answer before the question in hand drew on."""
    earlier = (m.response_metadata for m in reversed(messages[: turn_start(messages)]))
    answer = next((notes["answer"] for notes in earlier if "answer" in notes), None)
    citations = answer["citations"] if answer and answer["status"] != "not_found" else ()
    return tuple(dict.fromkeys(citation["path"] for citation in citations))


def in_scope(messages: Sequence[AnyMessage], scope: str) -> list[AnyMessage]:
    """With every answer blanked that was given under another scope."""
    return [AIMessage("") if _is_from_other_scope(m, scope) else m for m in messages]


def has_other_scopes(messages: Sequence[AnyMessage], scope: str) -> bool:
    return any(_is_from_other_scope(message, scope) for message in messages)


def _is_from_other_scope(message: AnyMessage, scope: str) -> bool:
    notes = message.response_metadata
    return bool(scope) and "answer" in notes and notes.get("scope", "") != scope


def conversation(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Only what the user said and was told."""
    kept: list[AnyMessage] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            kept.append(message if is_question(message) else _bare_summary(message))
        elif isinstance(message, AIMessage) and not message.tool_calls:
            text = message.response_metadata.get("answer", {}).get("text", message.text)
            if text.strip():
                kept.append(AIMessage(without_marks(text)))
    return kept


def _bare_summary(message: HumanMessage) -> HumanMessage:
    """Without deepagents' pointer to a file of history, which is neither written nor readable."""
    if found := _SUMMARY.search(message.text):
        content = f"Here is a summary of the conversation to date:\n\n{found[1]}"
        return message.model_copy(update={"content": content})
    return message


def call_id() -> str:
    return f"call_{uuid4().hex[:12]}"


def planned_by_code(calls: list[ToolCall]) -> AIMessage:
    """Tool calls made in the model's place."""
    return AIMessage("", tool_calls=calls, response_metadata={_BY_CODE: True})


def code_has_planned(messages: Sequence[AnyMessage]) -> bool:
    """For the question in hand. A model is never shown such calls as if they were its own."""
    return any(reply.response_metadata.get(_BY_CODE) for reply in replies_in(messages))


def with_calls(
    reply: AIMessage, calls: list[ToolCall], explain: Callable[[ToolCall], str]
) -> AIMessage:
    """The reply with these calls to run in place of its own, which it remembers.

    Providers sign a reply and refuse one that was altered, so they are sent it as it came.
    `explain` gives the result of a call of the model's that isn't run.
    """
    if reply.invalid_tool_calls or not all(call["id"] for call in reply.tool_calls):
        return AIMessage(reply.text, tool_calls=calls, id=reply.id, name=reply.name)
    if calls == reply.tool_calls:
        return reply
    run = {call["id"] for call in calls}
    not_run = {call["id"]: explain(call) for call in reply.tool_calls if call["id"] not in run}
    notes = {**reply.response_metadata, _WRITTEN: reply.tool_calls, _NOT_RUN: not_run}
    return reply.model_copy(update={"tool_calls": calls, "response_metadata": notes})


def _as_written(messages: Sequence[AnyMessage]) -> Iterator[AnyMessage]:
    """Each reply with the calls that the model made, and a result for each of those."""
    notes: dict[str, Any] = {}
    for is_results, group in groupby(messages, lambda message: isinstance(message, ToolMessage)):
        if is_results:
            results = cast(list[ToolMessage], list(group))
            calls, not_run = notes.get(_WRITTEN), notes.get(_NOT_RUN, {})
            yield from _results_for(calls, results, not_run) if calls else results
            continue
        for message in group:
            notes = message.response_metadata
            written = notes.get(_WRITTEN)
            yield message.model_copy(update={"tool_calls": written}) if written else message


def _results_for(
    calls: list[ToolCall], results: list[ToolMessage], not_run: dict[str, str]
) -> list[ToolMessage]:
    """The last result may hold the evidence, so it is kept even if the call for it was code's."""
    by_call = {result.tool_call_id: result for result in results}
    own = [
        by_call.pop(id, ToolMessage(not_run.get(id, "Not run."), tool_call_id=id))
        for id in (str(call["id"]) for call in calls)
    ]
    if results[-1].tool_call_id in by_call:
        own[-1] = own[-1].model_copy(update={"content": f"{own[-1].text}\n{results[-1].text}"})
    return own
