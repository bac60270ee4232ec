"""What both servers share: they answer this machine, or those who hold the token."""

import socket
from collections.abc import Sequence
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from citescout.core.errors import CitescoutError, UsageError

SHORTEST_TOKEN = 16
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def check_exposure(names: Sequence[str], token: str, variable: str) -> None:
    """A further name means a proxy or a tunnel, which exposes the server as an address would."""
    if token and len(token) < SHORTEST_TOKEN:
        raise UsageError(
            f"{variable} is too short. Use {SHORTEST_TOKEN} or more random characters."
        )
    if not token and (exposed := [name for name in names if not _is_loopback(name)]):
        raise UsageError(
            f"As {exposed[0]!r}, other machines could read the documents. "
            f"Set {variable} to a secret that its users will have to give."
        )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CitescoutError(
            f"Can't listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error


def url_of(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))


def has_token(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and compare_digest(given.encode("latin-1"), token.encode())


class KnownNames:
    """Checking Host and Origin keeps a web page from reaching a server through a browser."""

    def __init__(self, app: ASGIApp, names: Sequence[str]) -> None:
        self._app = app
        self._names = {name.lower() for name in (*_THIS_MACHINE, *names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        if _name_in(f"//{headers.get('host', '')}") not in self._names:
            advice = "This server isn't known by that name. Start it with --allow-host NAME."
            return PlainTextResponse(advice, 421)
        if "origin" in headers and _name_in(headers["origin"]) not in self._names:
            return PlainTextResponse("Another site can't use this server.", 403)
        return None


def _name_in(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
