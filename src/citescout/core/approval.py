"""Holds each call to the web until the user has approved, edited or rejected it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from citescout.core.errors import UsageError

ARGUMENT = {"fetch_url": "url", "web_search": "query"}
"""Each tool that needs approval, and the one argument that it takes."""

_ASKS = " asks to call "


@dataclass(frozen=True)
class WebCall:
    """What a searcher wants to send to the web. Nothing has been sent yet."""

    node: str
    tool: str
    """`fetch_url`, which takes a `url`, or `web_search`, which takes a `query`."""
    arguments: dict[str, Any]


Verdict = bool | dict[str, Any]
"""`True` approves, `False` rejects, and a dictionary gives the arguments to use instead."""
Approve = Callable[[WebCall], Verdict]
AsyncApprove = Callable[[WebCall], Verdict | Awaitable[Verdict]]


def describe_call(tool_call: Mapping[str, Any], state: Mapping[str, Any], runtime: object) -> str:
    """The description in an interrupt, which is also how `calls_in` learns the node."""
    return f"{state['node']}{_ASKS}{tool_call['name']}"


def calls_in(request: Mapping[str, Any]) -> list[WebCall]:
    """The calls that one of `HumanInTheLoopMiddleware`'s interrupts waits on."""
    return [
        WebCall(action["description"].partition(_ASKS)[0], action["name"], dict(action["args"]))
        for action in request["action_requests"]
    ]


def decision(call: WebCall, verdict: object) -> dict[str, Any]:
    """A verdict as that middleware takes it. Nothing is approved for being merely truthy."""
    if verdict is True:
        return {"type": "approve"}
    if verdict is False:
        return {"type": "reject", "message": "The user declined. Don't ask for this again."}
    if isinstance(verdict, dict) and isinstance(verdict.get(ARGUMENT[call.tool]), str):
        return {"type": "edit", "edited_action": {"name": call.tool, "args": verdict}}
    raise UsageError(
        f"approve returned {verdict!r}. Return True, False or {{{ARGUMENT[call.tool]!r}: ...}}; "
        "a coroutine function needs aask or astream."
    )
