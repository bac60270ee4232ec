"""Shows a model the earlier turns as questions and answers, without the searching between.

Old evidence would cost tokens on every call, may be stale, and has numbers that now mean other
passages. The stored thread keeps all of it. This also drops the calls that an interrupted question
left unanswered, which providers refuse.
"""

import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage

from citescout.citations.claims import without_marks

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
    return [*conversation(messages[:start]), *messages[start:]]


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
