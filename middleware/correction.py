"""Has a model put right a tool call that can't be run, off the record."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, HumanMessage, ToolCall
from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError

from citescout.llm.faults import NoReplyError
from citescout.llm.steps import Request, Steps
from citescout.middleware.tool_calls import with_calls
from citescout.prompts import prompt

CORRECTIONS = 2
MOST_CALLS = 8


def with_sound_calls(request: Request) -> Steps[AIMessage]:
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
            kept = reply if asked is request else AIMessage(reply.text, id=reply.id)
            return with_calls(kept, calls)
        correction = HumanMessage(prompt("correction").format(faults="; ".join(faults)))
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
