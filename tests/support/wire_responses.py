"""OpenAI's Responses API, and the requests that it would refuse."""

import json
from itertools import pairwise
from uuid import uuid4

from tests.support.script import Request
from tests.support.wire import OpenAI, as_json, blocks, compact, pieces, text_of

INCOMPLETE = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}


class Responses(OpenAI):
    def parse(self, body):
        system, messages = "", []
        for item in body["input"]:
            if item.get("role") in ("system", "developer"):
                system += text_of(item["content"])
            elif "role" in item:
                messages.append((item["role"], text_of(item["content"])))
            elif item["type"] == "function_call":
                messages.append(("assistant", compact([item["name"], item["arguments"]])))
            elif item["type"] == "function_call_output":
                messages.append(("tool", text_of(item["output"])))
        tools = {tool["name"]: compact(tool) for tool in body.get("tools") or []}
        return Request(body, system, tools, messages)

    def problem(self, body):
        items = body["input"]
        for item, following in pairwise([*items, {}]):
            if item.get("type") == "reasoning" and body.get("store") is False:
                if not item.get("encrypted_content"):
                    return f"the reasoning item {item['id']} was not stored"
            elif item.get("type") == "reasoning" and self.sent[item["id"]] != following.get("id"):
                return f"the reasoning item {item['id']} lacks the item that followed it"
            kinds = {block["type"] for block in blocks(item.get("content"))}
            if kinds - {"input_text", "output_text", "text"}:
                return f"unknown kind of content {kinds}"
        asked, answered = (
            sorted(item["call_id"] for item in items if item.get("type") == kind)
            for kind in ("function_call", "function_call_output")
        )
        return None if asked == answered else "each function call needs one output"

    def thinks(self, body):
        return body.get("reasoning", {}).get("effort") != "none"

    def output_limit(self, body):
        return body.get("max_output_tokens")

    def whole(self, body, reply, usage):
        output = [{"type": "reasoning", "id": f"rs_{uuid4().hex}", "summary": []}]
        if "reasoning.encrypted_content" in (body.get("include") or ()):
            output[0]["encrypted_content"] = uuid4().hex
        if reply.text:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            message = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant"}
            output.append(message | {"status": "completed", "content": content})
        for name, arguments in reply.calls:
            ids = {"id": f"fc_{uuid4().hex}", "call_id": f"call_{uuid4().hex}"}
            call = {"type": "function_call", "name": name, "arguments": as_json(arguments)}
            output.append(call | ids)
        self.sent[output[0]["id"]] = output[1]["id"] if output[1:] else None
        reason = INCOMPLETE.get(reply.stop)
        return {
            "id": f"resp_{uuid4().hex}",
            "object": "response",
            "created_at": 0,
            "model": body["model"],
            "output": output,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "usage": {
                "input_tokens": usage["input"],
                "output_tokens": usage["output"],
                "total_tokens": usage["input"] + usage["output"],
            },
        }

    def stream(self, body, reply, usage):
        whole = self.whole(body, reply, usage)
        events = [("created", {"response": whole | {"output": [], "status": "in_progress"}})]
        for index, item in enumerate(whole["output"]):
            place = {"output_index": index, "item_id": item["id"], "content_index": 0}
            empty = {"message": {"content": []}, "function_call": {"arguments": ""}}
            events.append(
                ("output_item.added", place | {"item": item | empty.get(item["type"], {})})
            )
            if item["type"] == "message":
                events += [("output_text.delta", place | {"delta": t}) for t in pieces(reply.text)]
            if item["type"] == "function_call":
                delta = {"delta": item["arguments"]}
                events.append(("function_call_arguments.delta", place | delta))
            events.append(("output_item.done", place | {"item": item}))
        events.append((whole["status"], {"response": whole}))
        return [f"data: {json.dumps({'type': f'response.{kind}'} | d)}\n\n" for kind, d in events]
