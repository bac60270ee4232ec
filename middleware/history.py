"""Shows a model the earlier turns as questions and answers, without the searching between."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage

from citescout.citations.claims import without_marks
from citescout.middleware._steps import Request, Steps, StepsMiddleware


class HistoryMiddleware(StepsMiddleware):
    """Old evidence would cost tokens on every call, may be stale, and has numbers that now mean
    other passages. The stored thread keeps all of it.
    """

    def steps(self, request: Request) -> Steps:
        return (yield request.override(messages=condensed(request.messages)))


def is_question(message: BaseMessage) -> bool:
    is_summary = message.additional_kwargs.get("lc_source") == "summarization"
    return isinstance(message, HumanMessage) and not is_summary


def turn_start(messages: Sequence[BaseMessage]) -> int:
    """The position of the question in hand."""
    return max((i for i, message in enumerate(messages) if is_question(message)), default=0)


def this_turn(messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
    return messages[turn_start(messages) :]


def condensed(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    start = turn_start(messages)
    return [*conversation(messages[:start]), *messages[start:]]


def conversation(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Only what the user said and was told."""
    kept: list[AnyMessage] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            kept.append(message)
        elif isinstance(message, AIMessage) and not message.tool_calls:
            text = message.response_metadata.get("answer", {}).get("text", message.text)
            if text.strip():
                kept.append(AIMessage(without_marks(text)))
    return kept
