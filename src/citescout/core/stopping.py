"""Ends the work of a question that nobody waits for any more.

Ctrl-C reaches only the main thread, and no thread can be killed. So the threads of a question
share a flag, through their context, and look at it wherever they would wait.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from threading import Event, Thread
from typing import Any, TypeVar

_T = TypeVar("_T")
_POLL_SECONDS = 0.05
_NEVER = Event()
_FLAG = ContextVar("citescout_stop", default=_NEVER)


class Stopped(BaseException):
    """Like `KeyboardInterrupt`, it passes everything that retries or falls back."""


@contextmanager
def stopped_by(flag: Event) -> Iterator[None]:
    token = _FLAG.set(flag)
    try:
        yield
    finally:
        _FLAG.reset(token)


def stop_flag() -> Event:
    return _FLAG.get()


def raise_if_stopped() -> None:
    if stop_flag().is_set():
        raise Stopped


def sleep(seconds: float) -> None:
    if stop_flag().wait(seconds):
        raise Stopped


def wait_for(future: Future[Any], seconds: float = math.inf) -> bool:
    """Whether it was done in time. On Windows, only short waits let Ctrl-C through."""
    until = time.monotonic() + seconds
    while not future.done() and (left := until - time.monotonic()) > 0:
        raise_if_stopped()
        wait([future], min(left, _POLL_SECONDS))
    return future.done()


def result_of(future: Future[_T]) -> _T:
    wait_for(future)
    return future.result()


def results_of(futures: Sequence[Future[_T]]) -> list[_T]:
    """If the wait is cut short, those that have not begun are cancelled."""
    try:
        return [result_of(future) for future in futures]
    except (Stopped, KeyboardInterrupt):
        for future in futures:
            future.cancel()
        raise


def in_background(call: Callable[[], _T]) -> Future[_T]:
    """A call that blocks on the network can't be cancelled, but its thread can be left behind."""
    raise_if_stopped()
    future: Future[_T] = Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # noqa: BLE001 (raised again by the future)
            future.set_exception(error)

    Thread(target=copy_context().run, args=(settle,), daemon=True).start()
    return future
