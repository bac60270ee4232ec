"""Asks at the terminal whether a searcher may use the web."""

import signal
import sys

from citescout.cli.output import inline
from citescout.core.approval import ARGUMENT, Verdict, WebCall
from citescout.core.errors import UsageError


def request_of(call: WebCall) -> str:
    action = "fetch" if call.tool == "fetch_url" else "search the web for"
    return inline(f"{call.node} wants to {action} {call.arguments.get(ARGUMENT[call.tool], '')}")


def ask_user(call: WebCall) -> Verdict:
    """Anything but a clear yes or an edit is a no, and so is the end of the input."""
    name = ARGUMENT[call.tool]
    reply = _reply(f"{request_of(call)}\nAllow? [y]es, [e]dit, [N]o: ").lower()
    if reply in ("e", "edit"):
        return {name: edited} if (edited := _reply(f"New {name}: ")) else False
    if reply not in ("y", "yes", "n", "no", "") and not sys.stdin.isatty():
        raise UsageError(  # it may be the next of a file of questions, which would be lost
            f"The line {reply!r} came where a y or an n was needed. "
            "Use --web at a terminal, or leave it out."
        )
    return reply in ("y", "yes")


def _reply(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)  # standard output may be JSON
    # asyncio turns Ctrl-C into a cancellation, which a blocked read would never notice.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return sys.stdin.readline().strip()
    finally:
        signal.signal(signal.SIGINT, handler)
