"""The wire formats of Anthropic, OpenAI and Ollama, and the requests that each would refuse."""

import json
import re
from hashlib import sha256
from uuid import uuid4

from tests.support.script import Fault, Request


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def pieces(text):
    return re.findall(r"\s*\S+|\s+", text)


def as_json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content):
    return "".join(block.get("text", "") for block in blocks(content))


def unmarked(tool):
    return {key: value for key, value in tool.items() if key != "cache_control"}


def shape(content):
    """What must come back of a reply: its blocks in order, and each call as it was made."""
    return [(block["type"], block.get("id"), block.get("input")) for block in content]


class Api:
    """One server's end of a wire format. It remembers the replies that must come back unchanged."""

    needs_key = True
    stream_type = "text/event-stream"
    wrong_key = Fault(401, "invalid x-api-key")

    def __init__(self):
        self.sent = {}

    def breakpoints(self, body):
        """How many of the request's parts each cache marker covers."""
        return []

    def thinks(self, body):
        return True


class Anthropic(Api):
    BLOCKS = frozenset({"text", "thinking", "tool_use", "tool_result"})

    def breakpoints(self, body):
        system = blocks(body.get("system"))[-1:] or [{}]
        said = [
            b for m in body["messages"] for b in blocks(m["content"]) if b["type"] != "thinking"
        ]
        parts = [*body.get("tools", []), *system, *said]
        marked = [n for n, part in enumerate(parts, 1) if "cache_control" in part]
        return marked + [len(parts)] * ("cache_control" in body)

    def thinks(self, body):
        return body.get("output_config", {}).get("effort") != "low"

    def parse(self, body):
        messages = []
        for message in body["messages"]:
            for block in blocks(message["content"]):
                if block["type"] == "tool_result":
                    messages.append(("tool", text_of(block["content"])))
                elif block["type"] == "tool_use":
                    messages.append(("assistant", compact([block["name"], block["input"]])))
                elif block["type"] == "text":
                    messages.append((message["role"], block["text"]))
        tools = {tool["name"]: compact(unmarked(tool)) for tool in body.get("tools", [])}
        return Request(body, text_of(body.get("system")), tools, messages)

    def problem(self, body):
        messages = body["messages"]
        if "max_tokens" not in body or body["max_tokens"] < 1:
            return "max_tokens: must be at least 1"
        if {"temperature", "top_p", "top_k"} & set(body) or body.get("tool_choice", {}).get(
            "type"
        ) in ("any", "tool"):
            return "this model takes neither a temperature nor a forced tool"
        if messages[0]["role"] != "user" or messages[-1]["role"] != "user":
            return "the conversation must begin and end with a user message"
        if json.dumps(body).count('"cache_control"') > 4:
            return "a maximum of 4 blocks with cache_control may be provided"
        waiting, used = set(), set()
        for position, message in enumerate(messages):
            content = blocks(message["content"])
            if not content or any(b["type"] == "text" and not b["text"].strip() for b in content):
                return f"messages.{position}: content must not be empty"
            if unknown := {b["type"] for b in content} - self.BLOCKS:
                return f"messages.{position}: unknown kind of block {unknown}"
            if {b["tool_use_id"] for b in content if b["type"] == "tool_result"} != waiting:
                return f"messages.{position}: each tool_use needs its tool_result right after it"
            ids = [b["id"] for b in content if b["type"] == "tool_use"]
            waiting = set(ids)
            if len(ids) > len(waiting - used) or not all(re.fullmatch(r"[\w-]+", i) for i in ids):
                return f"messages.{position}: tool_use ids must be unique and well formed"
            if ids and not body.get("tools"):
                return "requests with tool_use blocks must define tools"
            used |= waiting
            signatures = {b["signature"] for b in content if b["type"] == "thinking"}
            signature = self._signature(body, position)
            # The threads in tests/released hold only a signature's first half.
            if signatures - {signature, signature.partition(".")[0]}:
                return f"messages.{position}: the history before a thinking block has changed"
            if signatures and any(self.sent[i] != shape(content) for i in waiting & set(self.sent)):
                return f"messages.{position}: a reply with thinking can't be modified"
        return None

    def output_limit(self, body):
        return body["max_tokens"]

    def error(self, fault):
        kinds = {400: "invalid_request", 401: "authentication", 404: "not_found"}
        kind = (kinds | {429: "rate_limit", 529: "overloaded"}).get(fault.status, "api")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": fault.message}}

    def whole(self, body, reply, usage):
        signature = self._signature(body, len(body["messages"]))
        thought = {"type": "thinking", "thinking": "", "signature": signature}
        content = [thought, *([{"type": "text", "text": reply.text}] if reply.text else [])]
        for name, arguments in reply.calls:  # Claude may think again before each call
            call = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name}
            content += [thought, call | {"input": arguments}]
        self.sent |= {block["id"]: shape(content) for block in content if "id" in block}
        return {
            "id": f"msg_{uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": reply.stop or ("tool_use" if reply.calls else "end_turn"),
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage["input"] - usage["cache_read"] - usage["cache_write"],
                "output_tokens": usage["output"],
                "cache_read_input_tokens": usage["cache_read"],
                "cache_creation_input_tokens": usage["cache_write"],
                "cache_creation": {
                    "ephemeral_5m_input_tokens": usage["cache_write"],
                    "ephemeral_1h_input_tokens": 0,
                },
            },
        }

    def stream(self, body, reply, usage):
        message = self.whole(body, reply, usage)
        start = message | {"content": [], "stop_reason": None}
        start["usage"] = message["usage"] | {"output_tokens": 1}
        events = [("message_start", {"message": start})]
        for index, block in enumerate(message["content"]):
            if block["type"] == "thinking":
                empty = {"signature": ""}
                deltas = [{"type": "signature_delta", "signature": block["signature"]}]
            elif block["type"] == "text":
                empty = {"text": ""}
                deltas = [{"type": "text_delta", "text": text} for text in pieces(block["text"])]
            else:
                empty, parts = {"input": {}}, pieces(as_json(block["input"]))
                deltas = [{"type": "input_json_delta", "partial_json": part} for part in parts]
            events.append(("content_block_start", {"index": index, "content_block": block | empty}))
            events += [("content_block_delta", {"index": index, "delta": d}) for d in deltas]
            events.append(("content_block_stop", {"index": index}))
        totals = {key: n for key, n in message["usage"].items() if key != "cache_creation"}
        stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        events += [("message_delta", {"delta": stop, "usage": totals}), ("message_stop", {})]
        return [f"event: {kind}\ndata: {json.dumps({'type': kind} | d)}\n\n" for kind, d in events]

    def _signature(self, body, position):
        """Thinking is bound to the tools, the system prompt and the messages before it."""
        before = self.parse(body | {"messages": body["messages"][:position]})
        halves = before.messages, [before.tools, before.system]
        return ".".join(sha256(compact(half).encode()).hexdigest() for half in halves)


class OpenAI(Api):
    def thinks(self, body):
        return body.get("reasoning_effort") != "none"

    def parse(self, body):
        system, messages = "", []
        for message in body["messages"]:
            text = text_of(message.get("content"))
            if message["role"] in ("system", "developer"):
                system += text
            else:
                calls = [compact(call["function"]) for call in message.get("tool_calls") or []]
                messages.append((message["role"], text + "".join(calls)))
        tools = {tool["function"]["name"]: compact(tool) for tool in body.get("tools") or []}
        return Request(body, system, tools, messages)

    def problem(self, body):
        if re.match(r"gpt-(5\.[6-9]|6)", body["model"]) and body.get("tools") and self.thinks(body):
            return "this model takes tools with reasoning only through /v1/responses"
        if {b["type"] for m in body["messages"] for b in blocks(m.get("content"))} - {"text"}:
            return "unknown kind of content"
        asked = [call["id"] for m in body["messages"] for call in m.get("tool_calls") or []]
        answered = [m["tool_call_id"] for m in body["messages"] if m["role"] == "tool"]
        return None if sorted(asked) == sorted(answered) else "each tool call needs one response"

    def output_limit(self, body):
        return body.get("max_completion_tokens")

    def error(self, fault):
        return {"error": {"message": fault.message, "type": "error", "code": None}}

    def whole(self, body, reply, usage):
        calls = [
            {
                "index": index,
                "id": f"call_{uuid4().hex}",
                "type": "function",
                "function": {"name": name, "arguments": as_json(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.calls)
        ]
        stops = {"max_tokens": "length", "refusal": "content_filter"}
        message = {"role": "assistant", "content": reply.text, "tool_calls": calls}
        stop = stops.get(reply.stop, "tool_calls" if calls else "stop")
        return {
            "id": f"chatcmpl-{uuid4().hex}",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": stop}],
            "usage": {
                "prompt_tokens": usage["input"],
                "completion_tokens": usage["output"],
                "total_tokens": usage["input"] + usage["output"],
            },
        }

    def stream(self, body, reply, usage):
        whole = self.whole(body, reply, usage)
        choice = whole["choices"][0]
        deltas = [{"role": "assistant"}, *({"content": text} for text in pieces(reply.text))]
        deltas += [{"tool_calls": [call]} for call in choice["message"]["tool_calls"]]
        choices = [{"index": 0, "delta": delta} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
        chunk = whole | {"object": "chat.completion.chunk"}
        chunks = [chunk | {"choices": [choice], "usage": None} for choice in choices]
        if body.get("stream_options", {}).get("include_usage"):
            chunks.append(chunk | {"choices": []})
        return [*(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks), "data: [DONE]\n\n"]


class Ollama(OpenAI):
    needs_key = False
    stream_type = "application/x-ndjson"

    def problem(self, body):
        return None

    def thinks(self, body):
        return body.get("think") is not False

    def output_limit(self, body):
        return body["options"].get("num_predict")

    def error(self, fault):
        return {"error": fault.message}

    def stream(self, body, reply, usage):
        def line(message, **more):
            message = {"role": "assistant", "content": ""} | message
            return json.dumps({"model": body["model"], "message": message, "done": False} | more)

        calls = [{"function": {"name": name, "arguments": given}} for name, given in reply.calls]
        lines = [line({"content": text}) for text in pieces(reply.text)]
        lines += [line({"tool_calls": calls})] if calls else []
        stop = "length" if reply.stop == "max_tokens" else "stop"
        counts = {"prompt_eval_count": usage["input"], "eval_count": usage["output"]}
        return [f"{line}\n" for line in (*lines, line({}, done=True, done_reason=stop, **counts))]
