"""What stands between a request and the page."""

import hmac
from urllib.parse import parse_qs

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citescout.serving.http import has_token
from citescout.serving.page.rendering import html

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_MONTH = 30 * 24 * 3600


class OwnPagesOnly:
    """Another page, even on another port of this machine, can link here and do nothing else."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if _is_static(scope) else "no-store"
            await send(message)

        app = self._app
        if scope["type"] == "http" and _is_foreign(scope["method"], Headers(scope=scope)):
            app = PlainTextResponse("Another site can't use this page.", 403)
        await app(scope, receive, with_headers)


class SignIn:
    """A person types the token once, and a program sends it as a bearer token."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        # Cookies are shared by all of a machine's ports, so this one doesn't hold the token.
        self._cookie, self._proof = f"citescout-{self._signed('name')[:8]}", self._signed("proof")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and not _is_static(scope):
            request = Request(scope, receive)
            if not self._is_signed_in(request):
                app = await self._challenge(request)
        await app(scope, receive, send)

    def _is_signed_in(self, request: Request) -> bool:
        proof = request.cookies.get(self._cookie, "").encode()
        is_proven = hmac.compare_digest(proof, self._proof.encode())
        return is_proven or has_token(request.headers, self._token)

    async def _challenge(self, request: Request) -> Response:
        """The form is sent back to the address that was asked for, which then opens."""
        if "text/html" not in request.headers.get("accept", ""):
            advice = "Give the token: reload the page."
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        given = parse_qs((await request.body()).decode(errors="replace")).get("token", [""])[0]
        if not hmac.compare_digest(given.strip().encode(), self._token.encode()):
            return html("sign_in.html", 401, is_wrong=bool(given))
        response = RedirectResponse(f"?{request.url.query}", 303)
        is_secure = request.url.scheme == "https"
        response.set_cookie(self._cookie, self._proof, _MONTH, httponly=True, secure=is_secure)
        return response

    def _signed(self, purpose: str) -> str:
        return hmac.new(self._token.encode(), purpose.encode(), "sha256").hexdigest()


def _is_static(scope: Scope) -> bool:
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", "")).startswith("/static/")


def _is_foreign(method: str, headers: Headers) -> bool:
    """Browsers say where a request is from in `Sec-Fetch-Site`, but not over plain HTTP."""
    if method == "GET" and headers.get("sec-fetch-dest") == "document":
        return False
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
