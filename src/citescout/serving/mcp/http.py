"""Serves MCP over streamable HTTP, to this machine or to those who hold the token."""

from collections.abc import Sequence
from typing import Any

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citescout.serving.http import KnownNames, has_token, server_for

TOKEN = "CITESCOUT_MCP_TOKEN"


def create_http(server: MCPServer[Any], names: Sequence[str], token: str) -> uvicorn.Server:
    left_to_us = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(stateless_http=True, transport_security=left_to_us)
    return server_for(KnownNames(_guarded(app, token) if token else app, names))


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or has_token(Headers(scope=scope), token):
            await app(scope, receive, send)
        else:
            refusal = PlainTextResponse("Send the token.", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    return guard
