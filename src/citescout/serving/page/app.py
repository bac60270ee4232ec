"""Puts the page together. All of its addresses are one level deep, so every link is relative."""

import mimetypes
from collections.abc import Awaitable, Callable, Sequence
from inspect import isawaitable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from citescout import CitescoutError, Scout, UsageError
from citescout.serving.http import KnownNames, check_exposure
from citescout.serving.page import asking, checking, finding, following, sources, surveying
from citescout.serving.page.guards import OwnPagesOnly, SignIn
from citescout.serving.page.jobs import Jobs
from citescout.serving.page.rendering import html
from citescout.serving.page.visit import Visit, Visitor

LARGEST_REQUEST = 1_000_000
"""In bytes."""

Identify = Callable[[Request], Visitor | Awaitable[Visitor | None] | None]
Handler = Callable[[Visit], Awaitable[Response]]

ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/", asking.conversation),
    ("POST", "/ask", asking.ask),
    ("GET", "/threads", asking.threads),
    ("POST", "/delete", asking.delete),
    ("GET", "/search", finding.search),
    ("GET", "/documents", finding.documents),
    ("GET", "/check", checking.form),
    ("POST", "/check", checking.start),
    ("GET", "/survey", surveying.form),
    ("POST", "/survey", surveying.start),
    ("GET", "/table", surveying.table),
    ("GET", "/job", following.news),
    ("POST", "/stop", following.stop),
    ("POST", "/decide", following.decide),
    ("POST", "/source", sources.source),
    ("GET", "/picture", sources.picture),
    ("GET", "/original", sources.original),
]


def create_app(
    scout: Scout, *, visitor: Identify | None = None, hosts: Sequence[str] = (), token: str = ""
) -> Starlette:
    """The page for a `Scout`. What is running is kept in this process's memory.

    Args:
        scout: Answers everybody.
        visitor: Says who sends each request and what they may see, or `None` to refuse it. It may
            be a coroutine function. Without it, all see every document and every thread.
        hosts: The names by which the page is reached, besides this machine's own.
        token: A secret that everybody must give once.

    Raises:
        UsageError: Other machines could reach the page, and there is no `visitor` or `token`.
    """
    check_exposure(() if visitor else hosts, token, "token")
    jobs = Jobs()
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and then none runs
    # In a clone, and with some installers, each of the package's files is a link.
    files = StaticFiles(packages=[(__package__, "static")], follow_symlink=True)

    def endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            who = await _identified(request, visitor) if visitor else None
            return await handler(Visit(request, scout, jobs, who))

        return respond

    return Starlette(
        routes=[
            *(Route(path, endpoint(handler), methods=[verb]) for verb, path, handler in ROUTES),
            Mount("/static", files),
        ],
        middleware=[
            Middleware(KnownNames, hosts),
            Middleware(OwnPagesOnly),
            *([Middleware(SignIn, token)] if token else []),
        ],
        exception_handlers={HTTPException: _refusal, CitescoutError: _refusal},
        max_body_size=LARGEST_REQUEST,
    )


async def _identified(request: Request, identify: Identify) -> Visitor:
    given = identify(request)
    if isinstance(who := await given if isawaitable(given) else given, Visitor):
        return who
    raise HTTPException(403, "You aren't signed in. Sign in, and then open this page again.")


def _refusal(request: Request, error: Exception) -> Response:
    """As a page where the browser shows it, and as a sentence where the script does."""
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 400 if isinstance(error, UsageError) else 503, str(error)
    if "text/html" in request.headers.get("accept", ""):
        return html("refusal.html", status, message=message)
    return PlainTextResponse(message.encode(errors="replace"), status)
