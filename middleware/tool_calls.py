"""Tool calls on their way out, and the passages that their results carry back."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NotRequired, TypedDict, cast
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError

from citescout.core.events import Activity
from citescout.core.passage import Passage
from citescout.llm.faults import NoReplyError
from citescout.llm.history import with_calls
from citescout.llm.meter import current_meter, spelled
from citescout.llm.steps import Request, Steps
from citescout.middleware.reporting import report
from citescout.middleware.state import Rows, from_rows, to_rows
from citescout.prompts import Prompts

CORRECTIONS = 2
MOST_CALLS = 8


class Artifact(TypedDict):
    """The passages behind a tool's text. It stays in the state and is never sent to a model."""

    read: Rows
    """Shown in full."""
    seen: Rows
    """Shown as previews."""
    queries: list[str]
    warnings: NotRequired[list[str]]


Warn = Callable[[str], object]
Beside = Callable[[str, Sequence[Passage], Warn], Sequence[Passage]]
"""Takes a query and what it found in the folder, and adds what the user's retrievers find."""


def alone(query: str, found: Sequence[Passage], warn: Warn) -> Sequence[Passage]:
    return found


def artifact(
    *, read: Sequence[Passage] = (), seen: Sequence[Passage] = (), queries: Sequence[str] = ()
) -> Artifact:
    return Artifact(read=to_rows(read), seen=to_rows(seen), queries=list(queries))


def artifact_of(result: ToolMessage) -> Artifact:
    """Empty if the tool failed, or is somebody else's."""
    found: Any = result.artifact
    is_ours = isinstance(found, dict) and found.keys() >= Artifact.__required_keys__
    return cast(Artifact, found) if is_ours else artifact()


def warn_of_results(results: Iterable[ToolMessage]) -> None:
    for result in results:
        for warning in artifact_of(result).get("warnings", ()):
            current_meter().warn(warning, partial=True)


def passages_in(results: Iterable[ToolMessage]) -> tuple[list[Passage], list[Passage]]:
    """The distinct passages that the tools gave in full, and those that they previewed."""
    artifacts = list(map(artifact_of, results))
    read = [passage for found in artifacts for passage in from_rows(found["read"])]
    seen = [passage for found in artifacts for passage in from_rows(found["seen"])]
    return list(dict.fromkeys(read)), list(dict.fromkeys(seen))


def announce(node: str, reply: AIMessage) -> AIMessage:
    """Report the tool calls that are about to run."""
    for call in reply.tool_calls:
        report(Activity(node, "tool", spelled(call)))
    return reply


def call_id() -> str:
    return f"call_{uuid4().hex[:12]}"


def planned_by_code(calls: list[ToolCall]) -> AIMessage:
    """Tool calls made in the model's place."""
    return AIMessage("", tool_calls=calls, response_metadata={"planned_by_code": True})


def planned_in(messages: Iterable[AnyMessage]) -> bool:
    """Whether code has stood in. A model is never shown such calls as if they were its own."""
    return any(message.response_metadata.get("planned_by_code") for message in messages)


def with_sound_calls(request: Request, prompts: Prompts) -> Steps[AIMessage]:
    """Keeps a reply's sound tool calls. If it has only broken ones, says why and asks again.

    The exchange happens inside one model step, so none of it is stored in the thread.
    """
    asked = request
    for _ in range(CORRECTIONS + 1):
        reply = yield asked
        faults = [_fault(call, request.tools) for call in reply.tool_calls]
        sound = [c for c, fault in zip(reply.tool_calls, faults, strict=True) if not fault]
        faults += [f"{c['name']}: the arguments aren't JSON" for c in reply.invalid_tool_calls]
        if sound or not faults:
            calls = [c | {"id": c["id"] or uuid4().hex} for c in sound[:MOST_CALLS]]
            # Thinking is tied to the messages before it, and the correction is about to go.
            return (
                with_calls(reply, calls)
                if asked is request
                else AIMessage(reply.text, id=reply.id, tool_calls=calls)
            )
        correction = HumanMessage(prompts("correction", faults="; ".join(faults)))
        asked = request.override(messages=[*request.messages, correction])
    raise NoReplyError(f"the model's tool calls stayed malformed ({faults[0]})")


def _fault(call: ToolCall, tools: Sequence[BaseTool | dict[str, Any]]) -> str:
    schemas = {tool.name: tool.tool_call_schema for tool in tools if isinstance(tool, BaseTool)}
    if (schema := schemas.get(call["name"])) is None:
        return f"there is no tool {call['name']}, only {', '.join(schemas)}"
    try:
        if isinstance(schema, type) and issubclass(schema, BaseModel):
            schema.model_validate(call["args"])
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return f"{call['name']}: {', '.join(problems)}"
    return ""
