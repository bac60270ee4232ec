"""Runs blocking work for a coroutine, and lets that work await things on the coroutine's loop.

An asynchronous client belongs to the event loop that opened its connections. So what a worker has
to await goes back to the loop that it works for, or else to one that lasts as the process does.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache, partial
from threading import Lock, Thread
from typing import Any, ParamSpec, TypeVar

_T = TypeVar("_T")
_P = ParamSpec("_P")

_WORKERS = ThreadPoolExecutor(32, thread_name_prefix="worker")
"""Not the loop's own, which what they wait for may need, if only to look up a host."""
_CALLERS_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)
_IS_AWAITED = ContextVar("is_awaited_by_a_worker", default=False)
_STARTING = Lock()


async def in_worker(call: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """As `asyncio.to_thread`."""
    loop, context = asyncio.get_running_loop(), copy_context()
    context.run(_CALLERS_LOOP.set, loop)
    # Were it to queue behind the worker that awaits it, the two might wait for ever.
    workers = ThreadPoolExecutor(1, "worker") if _IS_AWAITED.get() else _WORKERS
    return await loop.run_in_executor(workers, context.run, partial(call, *args, **kwargs))


def works_for_a_loop() -> bool:
    return _CALLERS_LOOP.get() is not None


def on_loop(coroutine: Coroutine[Any, Any, _T]) -> Future[_T]:
    async def run() -> _T:
        _CALLERS_LOOP.set(None)  # which it inherits, though it is no worker
        _IS_AWAITED.set(True)
        return await coroutine

    with _STARTING:
        loop = _CALLERS_LOOP.get() or _lasting_loop()
    return asyncio.run_coroutine_threadsafe(run(), loop)


@cache
def _lasting_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="lasting-loop", daemon=True).start()
    return loop
