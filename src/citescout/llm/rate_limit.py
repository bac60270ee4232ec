"""Keeps all the calls to one model under a number of tokens a minute."""

import math
import time
from dataclasses import dataclass
from functools import cache
from threading import Lock

from langchain_core.messages import AIMessage

from citescout.llm.budget import SHORTEST_REPLY
from citescout.llm.faults import TooLargeError
from citescout.llm.retry import only_thought
from citescout.llm.sizes import input_tokens, output_limit, with_output_limit
from citescout.llm.steps import DeadlineError, Pause, Request, Send, Steps

MINUTE = 60.0
POLL = 0.1


class OutOfRoomError(Exception):
    """The call is worth making again, with all the room that the minute has."""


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


def within_rate(
    request: Request, window: Window, send: Send, until: float, *, sparing: bool
) -> Steps[AIMessage]:
    """Gives the reply a tenth of the minute, so that parallel calls can start together.

    Raises `OutOfRoomError` if thinking used that up and the minute has more to give.
    """
    limit, used = window.limit, input_tokens(request)
    if used + SHORTEST_REPLY > limit:
        raise TooLargeError(f"the request exceeded the limit of {limit:,} tokens a minute")
    most = min(limit - used, output_limit(request.model) or limit)
    room = min(most, max(limit // 10, 1000)) if sparing else most
    reply = yield from _booked(with_output_limit(request, room), used, room, window, send, until)
    if room < most and only_thought(reply):
        raise OutOfRoomError
    return reply


def _booked(
    request: Request, used: int, room: int, window: Window, send: Send, until: float
) -> Steps[AIMessage]:
    """Books the most that a call can use, waits for room, then settles at what it did use."""
    while (booking := window.book(used + room)) is None:
        if time.monotonic() >= until:
            raise DeadlineError
        yield Pause(POLL)
    try:
        reply = yield from send(request)
        used = reply.usage_metadata["total_tokens"] if reply.usage_metadata else booking.tokens
        return reply
    finally:
        window.settle(booking, used)
