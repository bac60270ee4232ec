"""Lets a run be left at once, by Ctrl-C, a cancellation or closing its stream."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from threading import Event
from typing import Any, cast

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from citescout.core.stopping import raise_if_stopped, result_of, stopped_by

_GRACE_SECONDS = 0.5
"""For a stopped run to unwind, which takes a tenth of that unless someone's tool is blocked."""


class _Brake(BaseCallbackHandler):
    """Keeps anyone's model, tool or retriever from starting, and hangs up on a streamed reply."""

    run_inline = True

    def _check(self, *args: Any, **kwargs: Any) -> None:
        raise_if_stopped()

    on_chat_model_start = on_llm_start = on_llm_new_token = _check
    on_tool_start = on_retriever_start = _check


_BRAKE: ContextVar[_Brake | None] = ContextVar("citescout_brake", default=None)
register_configure_hook(_BRAKE, inheritable=True)


def interruptible(stream: Iterator[Any]) -> Generator[Any, None, None]:
    """LangGraph waits for its nodes before it lets an exception out, so it gets its own thread."""
    parts, flag = cast(Generator[Any, None, None], stream), Event()
    with _braked_by(flag):
        context = copy_context()
    worker = ThreadPoolExecutor(1, thread_name_prefix="question")
    try:
        while part := result_of(worker.submit(lambda: context.run(next, parts, None))):
            yield part
    except BaseException:
        flag.set()
        with suppress(RuntimeError):  # the interpreter is exiting, and will close it
            wait([worker.submit(context.run, parts.close)], _GRACE_SECONDS)
        raise
    finally:
        worker.shutdown(wait=False)


async def ainterruptible(stream: AsyncIterator[Any]) -> AsyncGenerator[Any, None]:
    """Cancelling ends the run's tasks, but not the threads in which they search and index."""
    parts, flag = cast(AsyncGenerator[Any, None], stream), Event()

    async def next_part() -> Any:
        with _braked_by(flag):  # not across a `yield`, where it would hold for the caller too
            return await anext(parts, None)

    try:
        while part := await next_part():
            yield part
    except BaseException:
        flag.set()
        await parts.aclose()
        raise


@contextmanager
def _braked_by(flag: Event) -> Iterator[None]:
    token = _BRAKE.set(_Brake())
    try:
        with stopped_by(flag):
            yield
    finally:
        _BRAKE.reset(token)
