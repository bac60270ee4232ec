"""A chat model in this process that follows a script. It shows orchestration, never quality.

    model.script = by_role(coordinator=[tasks("backups"), Reply("For 35 days [1].")])
    answer = Scout(docs, model).ask("How long are backups kept?")
    assert model.requests("coordinator")[-1].passages

For what is about a provider's client or its wire format, use the `provider` fixture.
"""

import json
from collections.abc import Callable
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from tests.support.script import Request, cooperative
from tests.support.wire import compact

ROLES = {"human": "user", "ai": "assistant", "tool": "tool"}


class ScriptedModel(BaseChatModel):
    model: str = "script"
    script: Callable = cooperative
    """Takes a `Request`. Gives a `Reply`, or an exception to raise."""
    exchanges: list = Field(default_factory=list)
    profile: dict | None = Field(default_factory=lambda: {"max_input_tokens": 200_000})

    @property
    def _llm_type(self):
        return "scripted"

    def requests(self, role=None):
        return [request for request, _ in self.exchanges if role in (None, request.role)]

    def billed(self):
        return sum(tokens for _, tokens in self.exchanges)

    def bind_tools(self, tools, **options):
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **options)

    def _generate(self, messages, stop=None, run_manager=None, tools=(), **options):
        request = _request(messages, tools, options)
        reply = self.script(request)
        if isinstance(reply, Exception):
            self.exchanges.append((request, 0))
            raise reply
        calls = [{"name": name, "args": args, "id": uuid4().hex} for name, args in reply.calls]
        sent, written = len("".join(request.parts)) // 4, len(reply.text + json.dumps(calls)) // 4
        self.exchanges.append((request, sent + written))
        usage = {"input_tokens": sent, "output_tokens": written, "total_tokens": sent + written}
        message = AIMessage(
            reply.text,
            tool_calls=calls,
            usage_metadata=usage,
            response_metadata={"stop_reason": reply.stop},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


def _request(messages, tools, options):
    said = []
    for message in messages:
        role = ROLES.get(message.type)
        if role and (message.text or role != "assistant"):
            said.append((role, str(message.text)))
        said += [
            (role, compact([c["name"], c["args"]])) for c in getattr(message, "tool_calls", ())
        ]
    system = "".join(message.text for message in messages if message.type == "system")
    schemas = {tool["function"]["name"]: compact(tool["function"]) for tool in tools}
    return Request(options, system, schemas, said)
