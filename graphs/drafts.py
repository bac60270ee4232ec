"""Keeps unchecked text out of the stream of messages, since a chat client can't take one back."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs, var_child_runnable_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.pregel._messages import StreamMessagesHandler

_END = object()


def quiet(config: RunnableConfig) -> RunnableConfig:
    """No model streams, and a graph around this one hears only what this one returns."""
    return _unheard(merge_configs(config, {"tags": [TAG_NOSTREAM]}))


def without_drafts(parts: Iterator[Any]) -> Iterator[Any]:
    while True:
        with _unheard_from_outside():
            part = next(parts, _END)
        if part is _END:
            return
        if not _is_draft(part):
            yield part


async def awithout_drafts(parts: AsyncIterator[Any]) -> AsyncIterator[Any]:
    while True:
        with _unheard_from_outside():
            part = await anext(parts, _END)
        if part is _END:
            return
        if not _is_draft(part):
            yield part


@contextmanager
def _unheard_from_outside() -> Iterator[None]:
    """A graph takes its listeners from the run around it, as well as from its config."""
    outer = var_child_runnable_config.get()
    token = var_child_runnable_config.set(outer and _unheard(outer))
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _unheard(config: RunnableConfig) -> RunnableConfig:
    if not isinstance(callbacks := config.get("callbacks"), BaseCallbackManager):
        return config
    others = callbacks.copy()
    for handler in callbacks.handlers:
        if isinstance(handler, StreamMessagesHandler):
            others.remove_handler(handler)
    return {**config, "callbacks": others}


def _is_draft(part: Any) -> bool:
    """Whether a part of a stream, in any of its shapes, is a message other than the answer."""
    match part:
        case (message, {"langgraph_node": _}):
            return "answer" not in getattr(message, "response_metadata", {})
        case {"type": "messages", "data": inner} | tuple((*_, inner)):
            return _is_draft(inner)
    return False
