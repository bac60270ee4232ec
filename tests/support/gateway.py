"""Stands in front of a real OpenSearch to play what that build lacks: faults, passwords, k-NN."""

import json
import math
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support.loopback import Loopback


class Gateway(Loopback):
    """`intercept(method, path, body)` may return a status and a reply in the server's place."""

    def __init__(self, upstream, tls=None):
        self.intercept = lambda method, path, body: None
        self.authorisation = None
        self._client = httpx.Client(base_url=upstream, timeout=60, trust_env=False)
        gateway = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                if gateway.authorisation not in (None, self.headers.get("authorization")):
                    status, reply = 401, {"error": "Unauthorized"}
                else:
                    request = self.command, self.path, body
                    status, reply = gateway.intercept(*request) or gateway.forward(*request)
                content = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_PUT = do_POST = serve  # noqa: N815

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._server.server_port}"

    def __exit__(self, *error):
        super().__exit__(*error)
        self._client.close()

    def forward(self, method, path, body):
        content = body if isinstance(body, bytes) else json.dumps(body)
        headers = {"content-type": "application/json"}
        reply = self._client.request(method, path, content=content, headers=headers)
        return reply.status_code, reply.json()

    def failing_items(self, status_of):
        """Fail, unwritten, each document of a bulk for which `status_of` gives a status."""

        def intercept(method, path, body):
            if "/_bulk" not in path or "-words/" in path or body.startswith(b'{"delete"'):
                return None
            lines = body.splitlines(keepends=True)
            actions = list(map(bytes.__add__, lines[::2], lines[1::2]))
            statuses = [status_of(json.loads(document)) for document in lines[1::2]]
            passed = b"".join(a for a, status in zip(actions, statuses, strict=True) if not status)
            done = iter(self.forward(method, path, passed)[1]["items"] if passed else ())
            error = {"type": "staged_exception", "reason": "not this one"}
            items = [
                {"index": {"status": s, "error": error}} if s else next(done) for s in statuses
            ]
            return 200, {"errors": any(statuses), "items": items}

        self.intercept = intercept

    def play_knn(self):
        """The plug-in's setting, field and query as its manual gives them, by brute force."""

        def intercept(method, path, body):
            request = json.loads(body) if body.count(b"\n") == 0 < len(body) else {}
            if request.get("settings", {}).pop("knn", False):
                return self.forward(method, path, request)
            if field := request.get("properties", {}).get("vector"):
                assert field["type"] == "knn_vector"
                self.dimension = field["dimension"]
                return 200, {"acknowledged": True}
            if not (knn := request.get("query", {}).get("knn", {}).get("vector")):
                return None
            assert len(knn["vector"]) == self.dimension
            every = {"query": knn.get("filter", {"match_all": {}}), "size": 1000}
            status, reply = self.forward(method, path, every)
            hits = [hit for hit in reply["hits"]["hits"] if "vector" in hit["_source"]]
            for hit in hits:
                apart = math.dist(hit["_source"].pop("vector"), knn["vector"])
                hit["_score"] = 1 - apart**2 / 4  # (1 + cosine) / 2, for vectors of length one
            reply["hits"]["hits"] = sorted(hits, key=lambda hit: -hit["_score"])[: knn["k"]]
            return status, reply

        self.intercept = intercept
