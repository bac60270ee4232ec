"""What passes between the tools and the middleware around them."""

import json
from collections.abc import Iterable, Sequence
from typing import TypedDict

from langchain_core.messages import AIMessage, AnyMessage, ToolCall, ToolMessage

from citescout.core.events import Activity
from citescout.core.passage import Passage
from citescout.evidence.previews import excerpt
from citescout.middleware.reporting import report
from citescout.middleware.state import Rows, from_rows, to_rows


class Artifact(TypedDict):
    """The passages behind a tool's text. It stays in the state and is never sent to a model."""

    read: Rows
    """Shown in full."""
    seen: Rows
    """Shown as previews."""
    queries: list[str]


def artifact(
    *, read: Sequence[Passage] = (), seen: Sequence[Passage] = (), queries: Sequence[str] = ()
) -> Artifact:
    return Artifact(read=to_rows(read), seen=to_rows(seen), queries=list(queries))


def passages_in(results: Iterable[ToolMessage]) -> tuple[list[Passage], list[Passage]]:
    """The distinct passages that the tools gave in full, and those that they previewed."""
    artifacts = [result.artifact for result in results if result.artifact]
    read = [passage for found in artifacts for passage in from_rows(found["read"])]
    seen = [passage for found in artifacts for passage in from_rows(found["seen"])]
    return list(dict.fromkeys(read)), list(dict.fromkeys(seen))


def spelled(call: ToolCall) -> str:
    """A tool call in one short line."""
    values = (value for name, value in call["args"].items() if name != "subagent_type")
    arguments = ", ".join(json.dumps(value, ensure_ascii=False) for value in values)
    return f"{call['name']}({excerpt(arguments, '', 200)})"


def announce(node: str, reply: AIMessage) -> AIMessage:
    """Report the tool calls that are about to run."""
    for call in reply.tool_calls:
        report(Activity(node, "tool", spelled(call)))
    return reply


def planned_by_code(calls: list[ToolCall]) -> AIMessage:
    """Tool calls made in the model's place."""
    return AIMessage("", tool_calls=calls, response_metadata={"planned_by_code": True})


def planned_in(messages: Iterable[AnyMessage]) -> bool:
    """Whether code has stood in. A model is never shown such calls as if they were its own."""
    return any(message.response_metadata.get("planned_by_code") for message in messages)


def with_calls(reply: AIMessage, calls: list[ToolCall]) -> AIMessage:
    """The reply with other tool calls. Its thinking stays, since providers check it."""
    content = reply.content
    if isinstance(content, list):
        kinds = ("tool_use", "function_call", "tool_call", "invalid_tool_call")
        content = [b for b in content if isinstance(b, str) or b.get("type") not in kinds]
    extras = {key: value for key, value in reply.additional_kwargs.items() if key != "tool_calls"}
    changes = {"content": content, "additional_kwargs": extras, "invalid_tool_calls": []}
    return reply.model_copy(update={**changes, "tool_calls": calls})
