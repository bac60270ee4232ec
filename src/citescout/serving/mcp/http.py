"""Serves MCP over streamable HTTP, to this machine or to those who hold the token."""

import socket
from collections.abc import Sequence
from hmac import compare_digest
from ipaddress import ip_address
from typing import Any

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citescout.core.errors import CitescoutError, UsageError

TOKEN = "CITESCOUT_MCP_TOKEN"
SHORTEST_TOKEN = 16


def check_exposure(host: str, names: Sequence[str], token: str) -> None:
    """A further name means a proxy or a tunnel, which exposes the server as an address would."""
    if token and len(token) < SHORTEST_TOKEN:
        raise UsageError(f"{TOKEN} is too short. Use {SHORTEST_TOKEN} or more random characters.")
    if not token and (exposed := [name for name in (host, *names) if not _is_loopback(name)]):
        raise UsageError(
            f"As {exposed[0]!r}, other machines could read the documents. "
            f"Set {TOKEN} to a secret that clients will send as a bearer token."
        )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CitescoutError(
            f"Can't listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error


def create_http(server: MCPServer[Any], names: Sequence[str], token: str) -> uvicorn.Server:
    """Checking Host and Origin keeps a web page from reaching it through the user's browser."""
    hosts = [
        bracketed(name) + port
        for name in ("localhost", "127.0.0.1", "::1", *names)
        for port in ("", ":*")
    ]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    app: ASGIApp = server.streamable_http_app(
        stateless_http=True,
        transport_security=TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins),
    )
    config = uvicorn.Config(
        _guarded(app, token) if token else app, log_level="warning", timeout_graceful_shutdown=2
    )
    return uvicorn.Server(config)


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        holds_token = scheme.lower() == b"bearer" and compare_digest(given, token.encode())
        if scope["type"] == "lifespan" or holds_token:
            await app(scope, receive, send)
        else:
            refusal = PlainTextResponse("Send the token.", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    return guard


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
