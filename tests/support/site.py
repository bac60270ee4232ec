"""A web site on loopback, which records what is asked of it."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

from tests.support.loopback import Loopback


@dataclass
class Page:
    body: str | bytes = ""
    kind: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(location):
    return Page(status=302, headers={"Location": location})


class Site(Loopback):
    def __init__(self):
        self.pages: dict[str, Page] = {}
        self.served: list[tuple[str, int]] = []
        self.hosts: list[str] = []
        self.posted: list[dict] = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def paths(self):
        return [path for path, _ in self.served]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        page = site.pages.get(self.path, Page(status=404))
        body = page.body.encode() if isinstance(page.body, str) else page.body
        etag = f'"{crc32(body)}"'
        status, body = (304, b"") if self.headers["If-None-Match"] == etag else (page.status, body)
        site.served.append((self.path, status))
        site.hosts.append(self.headers["Host"])
        self.send_response(status)
        headers = {"Content-Type": page.kind, "Content-Length": len(body), "ETag": etag}
        for name, value in (headers | page.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.site.posted.append(json.loads(body))
        self.do_GET()

    def log_message(self, *arguments):
        pass
