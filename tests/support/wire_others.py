"""The wire formats of Gemini, Bedrock and Mistral, unstreamed, as their clients know them."""

import re
from uuid import uuid4

from tests.support.script import Fault, Request
from tests.support.wire import Api, OpenAI, compact, text_of


class Mistral(OpenAI):
    def problem(self, body):
        ids = [call["id"] for message in body["messages"] for call in message.get("tool_calls", [])]
        if not all(re.fullmatch(r"[A-Za-z0-9]{9}", id) for id in ids):
            return "a tool call's id must be nine letters or digits"
        return super().problem(body)

    def output_limit(self, body):
        return body.get("max_tokens")


class Gemini(Api):
    wrong_key = Fault(400, "API key not valid. Please pass a valid API key.")

    def parse(self, body):
        messages = []
        for content in body["contents"]:
            for part in content["parts"]:
                if result := part.get("functionResponse"):
                    messages.append(("tool", str(result["response"]["output"])))
                else:
                    role = "user" if content["role"] == "user" else "assistant"
                    messages.append((role, part.get("text") or compact(part.get("functionCall"))))
        declared = [one for tool in body.get("tools", []) for one in tool["functionDeclarations"]]
        system = text_of(body.get("systemInstruction", {}).get("parts"))
        return Request(body, system, {tool["name"]: compact(tool) for tool in declared}, messages)

    def problem(self, body):
        waiting = 0
        for content in body["contents"]:
            if waiting != sum("functionResponse" in part for part in content["parts"]):
                return "each function call needs its response in the next turn"
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls and not calls[0].get("thoughtSignature"):
                return "the first function call lacks its thought signature"
            waiting = len(calls)
        return None

    def output_limit(self, body):
        return body.get("generationConfig", {}).get("maxOutputTokens")

    def error(self, fault):
        return {"error": {"code": fault.status, "message": fault.message, "status": "ERROR"}}

    def whole(self, body, reply, usage):
        calls = [{"functionCall": {"name": name, "args": given}} for name, given in reply.calls]
        first, *rest = calls or [{"text": reply.text}]
        content = {"role": "model", "parts": [first | {"thoughtSignature": uuid4().hex}, *rest]}
        stop = {"max_tokens": "MAX_TOKENS", "refusal": "SAFETY"}.get(reply.stop, "STOP")
        return {
            "candidates": [{"content": content, "finishReason": stop}],
            "usageMetadata": {
                "promptTokenCount": usage["input"],
                "candidatesTokenCount": usage["output"],
                "totalTokenCount": usage["input"] + usage["output"],
            },
        }


class Bedrock(Api):
    wrong_key = Fault(403, "The security token included in the request is invalid.")

    def parse(self, body):
        messages = []
        for message in body["messages"]:
            for block in message["content"]:
                if result := block.get("toolResult"):
                    messages.append(("tool", text_of(result["content"])))
                else:
                    messages.append((message["role"], block.get("text") or compact(block)))
        specs = [tool["toolSpec"] for tool in body.get("toolConfig", {}).get("tools", [])]
        tools = {spec["name"]: compact(spec) for spec in specs}
        return Request(body, text_of(body.get("system")), tools, messages)

    def problem(self, body):
        content = [block for message in body["messages"] for block in message["content"]]
        if "toolConfig" not in body and any("toolUse" in block for block in content):
            return "toolUse blocks need a toolConfig"
        if any("text" in block and not block["text"].strip() for block in content):
            return "text must not be blank"
        return None

    def output_limit(self, body):
        return body.get("inferenceConfig", {}).get("maxTokens")

    def error(self, fault):
        return {"message": fault.message}

    def whole(self, body, reply, usage):
        calls = [
            {"toolUse": {"toolUseId": f"tooluse_{uuid4().hex}", "name": name, "input": given}}
            for name, given in reply.calls
        ]
        stops = {"max_tokens": "max_tokens", "refusal": "content_filtered"}
        return {
            "output": {
                "message": {"role": "assistant", "content": calls or [{"text": reply.text}]}
            },
            "stopReason": stops.get(reply.stop, "tool_use" if calls else "end_turn"),
            "usage": {
                "inputTokens": usage["input"],
                "outputTokens": usage["output"],
                "totalTokens": usage["input"] + usage["output"],
            },
            "metrics": {"latencyMs": 1},
        }
