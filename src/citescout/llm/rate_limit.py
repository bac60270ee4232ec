"""Keeps all the calls to one model under a number of tokens a minute."""

import math
import time
from dataclasses import dataclass
from functools import cache
from threading import Lock

from langchain_core.messages import AIMessage

from citescout.llm.budget import SHORTEST_REPLY
from citescout.llm.faults import TooLargeError
from citescout.llm.sizes import input_tokens, output_limit, with_output_limit
from citescout.llm.steps import DeadlineError, Pause, Request, Send, Steps

MINUTE = 60.0
POLL = 0.1


@dataclass(eq=False)
class _Booking:
    tokens: int
    expires: float


class Window:
    """The tokens used in the last minute, and those that calls in flight may yet use."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._bookings: list[_Booking] = []
        self._lock = Lock()

    def book(self, tokens: int) -> _Booking | None:
        """Set tokens aside, if there is room for them now."""
        with self._lock:
            now = time.monotonic()
            self._bookings = [booking for booking in self._bookings if booking.expires > now]
            if tokens + sum(booking.tokens for booking in self._bookings) > self.limit:
                return None
            self._bookings.append(_Booking(tokens, math.inf))
            return self._bookings[-1]

    def settle(self, booking: _Booking, tokens: int) -> None:
        with self._lock:
            booking.tokens, booking.expires = tokens, time.monotonic() + MINUTE


@cache
def shared_window(model: str, limit: int) -> Window:
    """Providers count by model, so every graph in the process shares that model's window."""
    return Window(limit)


def within_rate(request: Request, window: Window, send: Send, until: float) -> Steps[AIMessage]:
    """Books the most that a call can use, waits for room, then settles at what it did use."""
    limit, used = window.limit, input_tokens(request)
    if used + SHORTEST_REPLY > limit:
        raise TooLargeError(f"the request exceeded the limit of {limit:,} tokens a minute")
    # A tenth of the minute for each reply lets parallel calls start together.
    room = min(limit - used, max(limit // 10, 1000), output_limit(request.model) or math.inf)
    while (booking := window.book(used + int(room))) is None:
        if time.monotonic() >= until:
            raise DeadlineError
        yield Pause(POLL)
    try:
        reply = yield from send(with_output_limit(request, int(room)))
        used = reply.usage_metadata["total_tokens"] if reply.usage_metadata else booking.tokens
        return reply
    finally:
        window.settle(booking, used)
