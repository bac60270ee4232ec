"""Judges the size of a request before it is sent, and limits the size of the reply."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.utils.function_calling import convert_to_openai_tool

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.evidence.previews import numbered
from citescout.llm.steps import Request

BYTES_PER_TOKEN = 3
"""English prose has four or more, so estimates err on the high side, as limits need them to."""
TOOL_PREAMBLE = 350
"""Tokens of instructions that a provider adds to any request with tools."""
ROOM_TO_THINK = 4096
"""Thinking counts as output. Under a lower limit than this, it may leave nothing for the reply."""

_OUTPUT_FIELDS = ("max_tokens", "num_predict", "max_output_tokens")
_CALL_BLOCKS = ("tool_use", "function_call")
_THINKING_FIELDS = ("reasoning_effort", "reasoning", "thinking", "thinking_budget", "output_config")
_LIKELY_TOKEN = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\S")
"""As a rule within a tenth of a real count, where `BYTES_PER_TOKEN` is meant to be a ceiling."""


def text_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def message_tokens(messages: Iterable[BaseMessage], tools: Iterable[Any] = ()) -> int:
    total = 0
    for message in messages:
        calls = message.tool_calls if isinstance(message, AIMessage) else []
        total += 20 + text_tokens(_without_calls(message.content)) + text_tokens(_json(calls))
    schemas = [convert_to_openai_tool(tool) for tool in tools]
    return total + (TOOL_PREAMBLE + text_tokens(_json(schemas)) if schemas else 0)


def _without_calls(content: str | list[Any]) -> str:
    """Some clients keep each tool call in the content too, and it is sent only once."""
    if isinstance(content, str):
        return content
    return _json([b for b in content if isinstance(b, str) or b.get("type") not in _CALL_BLOCKS])


def input_tokens(request: Request) -> int:
    system = [request.system_message] if request.system_message else []
    return message_tokens([*system, *request.messages], request.tools)


def affordable(evidence: Sequence[Excerpt], tokens: float) -> list[Passage]:
    """The best passages that come to so many tokens. Links, names and CJK take the most."""

    def size_up_to(last: int) -> int:
        return len(_LIKELY_TOKEN.findall(numbered(evidence[: last + 1])))

    count = max(1, bisect_right(range(len(evidence)), tokens, key=size_up_to))
    return [each.passage for each in evidence[:count]]


def output_limit(model: BaseChatModel) -> int | None:
    limits = (getattr(model, name, None) for name in _OUTPUT_FIELDS)
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)


def limited(model: BaseChatModel, tokens: int) -> BaseChatModel:
    """The model, told to write no more than `tokens`, and to think little if those are few."""
    limit = min(tokens, output_limit(model) or tokens)
    fields = {name: limit for name in _OUTPUT_FIELDS if name in type(model).model_fields}
    return model.model_copy(
        update=fields | (_least_thought(model) if tokens < ROOM_TO_THINK else {})
    )


def _least_thought(model: BaseChatModel) -> dict[str, Any]:
    """Nothing if the model has no levels of effort, or the user has said how it is to think."""
    levels = (model.profile or {}).get("reasoning_effort_levels")
    is_chosen = any(getattr(model, name, None) is not None for name in _THINKING_FIELDS)
    is_free = "reasoning_effort" in type(model).model_fields and not is_chosen
    return {"reasoning_effort": levels[0]} if levels and is_free else {}


def with_output_limit(request: Request, tokens: int) -> Request:
    return request.override(model=limited(request.model, tokens))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
