"""A LangSmith receiver on loopback, which keeps what the real client sends it."""

import json
from collections import defaultdict
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.loopback import Loopback


class Receiver(Loopback):
    def __init__(self):
        self.requests = []
        self.runs = defaultdict(dict)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        self.environment = {
            "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{self._server.server_port}",
            "LANGSMITH_API_KEY": "test-key",
        }

    def respond(self, method, path, parts):
        """The JSON to send back. `parts` is a form's fields by name, or a JSON body."""
        if path == "/runs/multipart":
            for name, value in parts.items():
                _, run_id, *field = name.split(".")
                self.runs[run_id] |= {field[0]: value} if field else value
        return {}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def handle_any(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        kind, receiver = self.headers.get("content-type", ""), self.server.receiver
        if kind.startswith("multipart/"):
            form = message_from_bytes(f"content-type: {kind}\r\n\r\n".encode() + content)
            parts = {
                part.get_param("name", header="content-disposition"): json.loads(
                    part.get_payload(decode=True)
                )
                for part in form.get_payload()
            }
        else:
            parts = json.loads(content or "{}")
        receiver.requests.append((self.command, self.path))
        reply = json.dumps(receiver.respond(self.command, self.path, parts)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PATCH = handle_any  # noqa: N815
