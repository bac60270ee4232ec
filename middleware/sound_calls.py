"""Lets only well-formed tool calls through."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolCall
from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError

from citescout.llm.faults import NoReplyError
from citescout.llm.history import call_id, with_calls
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.prompts import Prompts

CORRECTIONS = 2
MOST_CALLS = 8


class SoundCallsMiddleware(StepsMiddleware):
    """Keeps a reply's sound tool calls. If it has only broken ones, says why and asks again.

    The exchange happens inside one model step, so none of it is stored in the thread.
    """

    def __init__(self, prompts: Prompts) -> None:
        self._prompts = prompts

    def steps(self, request: Request) -> Steps[Outcome]:
        def why_not_run(call: ToolCall) -> str:
            return f"Not run: {_fault(call, request.tools) or f'{MOST_CALLS} calls at most'}."

        asked = request
        for _ in range(CORRECTIONS + 1):
            reply = yield asked
            faults = [_fault(call, request.tools) for call in reply.tool_calls]
            sound = [c for c, fault in zip(reply.tool_calls, faults, strict=True) if not fault]
            faults += [f"{c['name']}: the arguments aren't JSON" for c in reply.invalid_tool_calls]
            if sound or not faults:
                calls = [c | {"id": c["id"] or call_id()} for c in sound[:MOST_CALLS]]
                if asked is request:
                    return Outcome(with_calls(reply, calls, why_not_run))
                # Thinking is tied to the messages before it, and the correction is about to go.
                return Outcome(AIMessage(reply.text, id=reply.id, tool_calls=calls))
            correction = HumanMessage(self._prompts("correction", faults="; ".join(faults)))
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
