"""A model provider on loopback, for the real clients to talk to.

It speaks the APIs in `APIS`, and refuses what their providers document that they refuse. A script
decides each reply, so what it shows is orchestration, never answer quality.
"""

import json
import re
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wire, wire_others, wire_responses
from tests.support.loopback import Loopback
from tests.support.script import Fault, Reply, Request, cooperative

KEY = "test-key"
APIS = {
    r"/v1/messages": wire.Anthropic,
    r"/v1/chat/completions": wire.OpenAI,
    r"/v1/responses": wire_responses.Responses,
    r"/api/chat": wire.Ollama,
    r"/mistral/chat/completions": wire_others.Mistral,
    r"/v1beta/models/(?P<model>.+):generateContent": wire_others.Gemini,
    r"/model/(?P<model>.+)/converse": wire_others.Bedrock,
}


def by_length(text):
    return -(-len(text) // 4)


@dataclass
class Exchange:
    request: Request
    arrived: float
    status: int = 200
    usage: dict = field(default_factory=dict)
    ended: float = 0


class Provider(Loopback):
    def __init__(self, script=cooperative, count=by_length):
        self.script, self.count = script, count
        self.latency = 0
        self.min_cached = 512
        self.thinking = 0
        """Tokens of thought before each reply, unless the request turns thinking down."""
        self.apis = {path: api() for path, api in APIS.items()}
        self.exchanges: list[Exchange] = []
        self.invalid: list[str] = []
        self.stopping = threading.Event()
        self.cache = set()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __exit__(self, *error):
        self.stopping.set()
        super().__exit__(*error)

    @property
    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "OLLAMA_HOST": self.url,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GOOGLE_GENAI_USE_VERTEXAI": "false",
            "GOOGLE_API_KEY": KEY,
            "MISTRAL_BASE_URL": f"{self.url}/mistral",
            "MISTRAL_API_KEY": KEY,
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def requests(self, role=None):
        return [e.request for e in self.exchanges if role in (None, e.request.role)]

    def billed(self, kind=None, role=None):
        """Tokens of one kind (input, output, cache_read, cache_write), or input plus output."""
        kinds = [kind] if kind else ["input", "output"]
        exchanges = [e for e in self.exchanges if role in (None, e.request.role)]
        return sum(e.usage.get(kind, 0) for e in exchanges for kind in kinds)

    def serial_calls(self):
        """The longest chain of calls in which each began after the one before had ended."""
        chain, free = 0, 0
        for exchange in sorted(self.exchanges, key=lambda e: e.ended):
            if exchange.arrived >= free:
                chain, free = chain + 1, exchange.ended
        return chain

    def usage(self, request, reply, breakpoints):
        """As Anthropic caches: each marker stores the prefix up to it, if that is long enough."""
        parts = request.parts
        sizes = [self.count(part) for part in parts]
        stored = [n for n in breakpoints if sum(sizes[:n]) >= self.min_cached]
        last = max(stored, default=0)
        known = [n for n in range(last + 1) if tuple(parts[:n]) in self.cache]
        read = sum(sizes[: max(known, default=0)])
        write = sum(sizes[:last]) - read
        self.cache.update(tuple(parts[:n]) for n in stored)
        output = self.count(reply.text + "".join(json.dumps(call) for call in reply.calls))
        return {"input": sum(sizes), "output": output, "cache_read": read, "cache_write": write}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), ConnectionError):  # a client that has given up
            super().handle_error(*arguments)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        provider = self.server.provider
        route, api = next(
            (route, api)
            for path, api in provider.apis.items()
            if (route := re.fullmatch(path, self.path.partition("?")[0]))
        )
        body = json.loads(self.rfile.read(int(self.headers["content-length"]))) | route.groupdict()
        exchange = Exchange(api.parse(body), time.monotonic())
        provider.exchanges.append(exchange)
        outcome = self._refusal(api, body) or provider.script(exchange.request)
        provider.stopping.wait(provider.latency + outcome.delay)
        exchange.ended = time.monotonic()
        if isinstance(outcome, Fault):
            exchange.status = outcome.status
            self._send(outcome.status, json.dumps(api.error(outcome)), outcome.headers)
        else:
            self._reply(api, exchange, outcome)

    def _refusal(self, api, body):
        keys = (self.headers.get(h, "") for h in ("x-api-key", "x-goog-api-key", "authorization"))
        if api.needs_key and not any(KEY in key for key in keys):
            return api.wrong_key
        if "missing" in body["model"]:
            return Fault(404, f"model: {body['model']}")
        if "toolless" in body["model"] and body.get("tools"):
            return Fault(400, f"{body['model']} does not support tools")
        if problem := api.problem(body):
            self.server.provider.invalid.append(problem)
            return Fault(400, problem)
        return None

    def _reply(self, api, exchange, reply: Reply):
        provider, body = self.server.provider, exchange.request.body
        limit = api.output_limit(body) or sys.maxsize
        thought = min(limit, provider.thinking * api.thinks(body))
        if thought == limit or provider.count(reply.text) > limit - thought:
            reply = Reply(reply.text[: (limit - thought) * 4], stop="max_tokens")
        exchange.usage = provider.usage(exchange.request, reply, api.breakpoints(body))
        exchange.usage["output"] += thought
        if body.get("stream"):
            events = api.stream(body, reply, exchange.usage)
            text = "".join(events[: len(events) * 2 // 3] if reply.cut else events)
            self._send(200, text, {"content-type": api.stream_type})
        else:
            text = json.dumps(api.whole(body, reply, exchange.usage))
            self._send(200, text, {}, cut=reply.cut)

    def _send(self, status, text, headers, cut=False):
        content = text.encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": len(content)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection = cut
        self.wfile.write(content[: len(content) // 2] if cut else content)
