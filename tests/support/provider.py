"""A model provider on loopback, for the real clients to talk to.

It speaks Anthropic's Messages API, OpenAI's chat completions and Ollama's chat, plain and
streamed. A script decides each reply, so what it shows is orchestration, never answer quality.
"""

import json
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wire
from tests.support.loopback import Loopback
from tests.support.script import Fault, Reply, Request, cooperative

KEY = "test-key"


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
        self.exchanges: list[Exchange] = []
        self.invalid: list[str] = []
        self.stopping = threading.Event()
        self._cache = set()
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

    def usage(self, request, reply):
        """As Anthropic caches: a marked request stores its prefix, if that is long enough."""
        parts = request.parts
        sizes = [self.count(part) for part in parts]
        read = write = 0
        if "cache_control" in request.body and sum(sizes) >= self.min_cached:
            known = [n for n in range(len(parts) + 1) if tuple(parts[:n]) in self._cache]
            read = sum(sizes[: max(known, default=0)])
            write = sum(sizes) - read
            self._cache.add(tuple(parts))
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
        api = wire.APIS[self.path.partition("?")[0]]
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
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
        key = self.headers.get("x-api-key") or self.headers.get("authorization", "")
        if api.needs_key and key.removeprefix("Bearer ") != KEY:
            return Fault(401, "invalid x-api-key")
        if "missing" in body["model"]:
            return Fault(404, f"model: {body['model']}")
        if problem := api.problem(body):
            self.server.provider.invalid.append(problem)
            return Fault(400, problem)
        return None

    def _reply(self, api, exchange, reply: Reply):
        provider, body = self.server.provider, exchange.request.body
        if (limit := api.output_limit(body)) and provider.count(reply.text) > limit:
            reply = Reply(reply.text[: limit * 4], stop="max_tokens")
        exchange.usage = provider.usage(exchange.request, reply)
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
