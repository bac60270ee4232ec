"""Shows a model the earlier turns as questions and answers, without the searching between.

Old evidence would cost tokens on every call, may be stale, and has numbers that now mean other
passages. The stored thread keeps all of it. This also drops the calls that an interrupted question
left unanswered, which providers refuse.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, cast

from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    BaseMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
    message_to_dict,
    messages_from_dict,
)

from citescout.citations.claims import without_marks

NOT_RUN = "Not run: it was malformed, a repeat, or one too many."

_WRITTEN = "as_written"
_SUMMARY = re.compile(r"<summary>\s*(.*?)\s*</summary>\s*$", re.DOTALL)


def is_question(message: BaseMessage) -> bool:
    is_summary = message.additional_kwargs.get("lc_source") == "summarization"
    return isinstance(message, HumanMessage) and not is_summary


def turn_start(messages: Sequence[BaseMessage]) -> int:
    """The position of the question in hand."""
    return max((i for i, message in enumerate(messages) if is_question(message)), default=0)


def this_turn(messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
    return messages[turn_start(messages) :]


def condensed(messages: Sequence[Any]) -> list[AnyMessage]:
    start = turn_start(messages)
    return [*conversation(messages[:start]), *_as_written(messages[start:])]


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


def with_calls(reply: AIMessage, calls: list[ToolCall]) -> AIMessage:
    """A message that runs these calls in place of the reply's own, and carries the reply.

    Providers sign a reply and refuse one that was altered, so it is the reply that they are sent.
    """
    if calls == reply.tool_calls and not reply.invalid_tool_calls:
        return reply
    is_sendable = not reply.invalid_tool_calls and all(call["id"] for call in reply.tool_calls)
    return AIMessage(
        reply.text,
        tool_calls=calls,
        id=reply.id,
        name=reply.name,
        usage_metadata=reply.usage_metadata,
        response_metadata={_WRITTEN: message_to_dict(reply)} if is_sendable else {},
    )


def _as_written(messages: Sequence[AnyMessage]) -> Iterator[AnyMessage]:
    """Each reply as the model wrote it, with a result for each call that the model made."""
    reply: AIMessage | None = None
    for is_results, group in groupby(messages, lambda message: isinstance(message, ToolMessage)):
        if not is_results:
            for message in group:
                written = message.response_metadata.get(_WRITTEN)
                reply = cast(AIMessage, messages_from_dict([written])[0]) if written else None
                yield reply or message
        elif reply is None:
            yield from group
        else:
            yield from _results_for(reply, cast(list[ToolMessage], list(group)))


def _results_for(reply: AIMessage, results: list[ToolMessage]) -> list[ToolMessage]:
    """The last result may hold the evidence, so it is kept even if the call for it was code's."""
    by_call = {result.tool_call_id: result for result in results}
    own = [
        by_call.pop(str(call["id"]), ToolMessage(NOT_RUN, tool_call_id=call["id"]))
        for call in reply.tool_calls
    ]
    if results[-1].tool_call_id in by_call:
        own[-1] = own[-1].model_copy(update={"content": f"{own[-1].text}\n{results[-1].text}"})
    return own
