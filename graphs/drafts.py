"""Keeps unchecked text out of the stream of messages, since a chat client can't take one back."""

from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph._internal._config import ensure_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.pregel._messages import StreamMessagesHandler


def without_drafts(config: RunnableConfig) -> RunnableConfig:
    """No model streams, and a graph around this one hears only what this one returns."""
    config = merge_configs(config, {"tags": [TAG_NOSTREAM]})
    if isinstance(callbacks := ensure_config(config).get("callbacks"), BaseCallbackManager):
        config["callbacks"] = callbacks = callbacks.copy()
        for handler in list(callbacks.handlers):
            if isinstance(handler, StreamMessagesHandler):
                callbacks.remove_handler(handler)
    return config


def is_draft(part: Any) -> bool:
    """Whether a part of a stream, in any of its shapes, is a message other than the answer."""
    inner = (
        part.get("data")
        if isinstance(part, dict)
        else part[-1]
        if isinstance(part, tuple)
        else None
    )
    for data in part, inner:
        match data:
            case (message, {"langgraph_node": _}):
                return "answer" not in getattr(message, "response_metadata", {})
    return False
