"""Holds each call to the web until the user has approved, edited or rejected it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from citescout.core.errors import UsageError

ARGUMENT = {"fetch_url": "url", "web_search": "query"}
"""Each tool that needs approval, and the one argument that it takes."""

PAUSED = (
    "The run was paused by an interrupt. For a tool call, give approve=. For anything else, "
    "run Scout.graph(checkpointer=...) and resume it yourself."
)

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


def calls_in(request: Any) -> list[WebCall]:
    """The calls that one of `HumanInTheLoopMiddleware`'s interrupts waits on."""
    if not isinstance(request, Mapping) or "action_requests" not in request:
        raise UsageError(PAUSED)
    return [
        WebCall(_node_in(action.get("description", "")), action["name"], dict(action["args"]))
        for action in request["action_requests"]
    ]


def _node_in(description: str) -> str:
    """Empty for a call that the user's own middleware has held."""
    node, is_ours, _ = description.partition(_ASKS)
    return node if is_ours else ""


def decision(call: WebCall, verdict: object) -> dict[str, Any]:
    """A verdict as that middleware takes it. Nothing is approved for being merely truthy."""
    if verdict is True:
        return {"type": "approve"}
    if verdict is False:
        return {"type": "reject", "message": "The user declined. Don't ask for this again."}
    name = ARGUMENT.get(call.tool)
    if isinstance(verdict, dict) and (name is None or isinstance(verdict.get(name), str)):
        return {"type": "edit", "edited_action": {"name": call.tool, "args": verdict}}
    raise UsageError(
        f"approve returned {verdict!r}. Return True, False or {{{name or 'argument'!r}: ...}}; "
        "a coroutine function needs aask or astream."
    )
