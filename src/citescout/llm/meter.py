"""Counts every model call that one step of a graph makes."""

import asyncio
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import ensure_config, merge_configs, var_child_runnable_config

from citescout.core.ledger import Entry, Turn, entry_for
from citescout.evidence.previews import excerpt
from citescout.llm.faults import NoModelError, NoReplyError, describe
from citescout.llm.pricing import Prices
from citescout.llm.sizes import message_tokens, text_tokens


@dataclass
class _Call:
    node: str
    model: str
    started: float
    input_estimate: int
    written: str = ""
    ended: float | None = None
    reply: AIMessage | None = None
    error: str = ""
    rejected: bool = False


class StepMeter(BaseCallbackHandler):
    """One model step of one node: the calls made beneath it, and what went wrong with them.

    As a callback it also sees what no wrapper does: the summariser, and attempts that failed.
    """

    run_inline = True

    def __init__(
        self,
        node: str,
        turn: Turn,
        ledger: Mapping[str, Entry],
        outage: dict[str, str],
        prices: Prices,
    ) -> None:
        self.node = node
        self.turn = turn
        self.prices = prices
        self.outage = outage
        """For each model that is not to be tried again in this question, the reason."""
        self.warnings: dict[str, bool] = {}
        self.failures: dict[str, str] = {}
        self._ledger = ledger
        self._failed_model = ""
        self._calls: dict[UUID, _Call] = {}

    @contextmanager
    def listening(self) -> Iterator[Self]:
        """Meanwhile it is among the run's callbacks, which every model that is called inherits."""
        token = var_child_runnable_config.set(merge_configs(ensure_config(), {"callbacks": [self]}))
        try:
            yield self
        finally:
            var_child_runnable_config.reset(token)

    def warn(self, warning: str, *, partial: bool = False) -> None:
        self.warnings[warning] = partial

    def warn_of(self, effect: str, reason: NoReplyError, *, partial: bool = False) -> None:
        """Say what came of a missing reply, unless no model was wanted."""
        if not isinstance(reason, NoModelError):
            self.warn(f"{effect} because {reason}.", partial=partial)

    def note_failure(self, model: str, reason: str) -> None:
        """The provider failed, and no retry made it good."""
        self._failed_model, self.failures[self.node] = model, reason

    def note_reply(self, model: str) -> None:
        """A fallback model's reply makes good the failure before it, and the user is told."""
        if model != self._failed_model and (reason := self.failures.pop(self.node, None)):
            self.warn(f"The model {model} stood in because {reason}.")

    def spent(self) -> list[Entry]:
        """The entries of this question, as far as this node can know them."""
        entries = {**self._ledger, **self.entries()}
        return [entry for entry in entries.values() if entry["turn"] == self.turn["id"]]

    def entries(self) -> dict[str, Entry]:
        return {str(run_id): self._entry(call) for run_id, call in list(self._calls.items())}

    def on_chat_model_start(
        self,
        serialized: dict[str, Any],
        messages: list[list[BaseMessage]],
        *,
        run_id: UUID,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        about = metadata or {}
        node = "summariser" if about.get("lc_source") == "summarization" else self.node
        tools = kwargs.get("invocation_params", {}).get("tools") or ()
        estimate = message_tokens(messages[0], tools)
        self._calls[run_id] = _Call(node, model_name(about), time.time(), estimate)

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **kwargs: Any) -> None:
        self._calls[run_id].written += str(token)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        call, generation = self._calls[run_id], response.generations[0][0]
        call.ended, call.written = time.time(), generation.text
        if isinstance(generation, ChatGeneration) and isinstance(generation.message, AIMessage):
            call.reply = generation.message

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        call = self._calls[run_id]
        call.ended, call.error = time.time(), describe(error)
        # A provider bills a reply that it began, and not a request that it turned away.
        call.rejected = not call.written and not isinstance(error, asyncio.CancelledError)

    def _entry(self, call: _Call) -> Entry:
        detail = call.error or "\n".join(
            map(format_call, call.reply.tool_calls if call.reply else [])
        )
        ended = call.ended or time.time()
        entry = entry_for(
            self.turn, call.node, "model", detail, call.started, ended, bool(call.error)
        )
        entry["model"], entry["calls"] = call.model, 1
        if call.rejected:
            return entry
        if usage := call.reply and call.reply.usage_metadata:
            details: dict[str, Any] = dict(usage.get("input_token_details", {}))
            entry["input_tokens"] = usage["input_tokens"]
            entry["output_tokens"] = usage["output_tokens"]
            entry["cache_read_tokens"] = details.get("cache_read") or 0
            entry["cache_write_tokens"] = sum(details.get(key) or 0 for key in _CACHE_WRITES)
        else:
            entry["input_tokens"] = call.input_estimate
            entry["output_tokens"] = text_tokens(call.written)
            entry["estimated"] = True
        entry["cost"] = self.prices.cost(
            call.model,
            input=entry["input_tokens"],
            output=entry["output_tokens"],
            cache_read=entry["cache_read_tokens"],
            cache_write=entry["cache_write_tokens"],
        )
        return entry


# Anthropic's client reports cache writes under the first name or under the other two, never both.
_CACHE_WRITES = ("cache_creation", "ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens")

_PROVIDERS = {"mistral": "mistralai", "amazon_bedrock": "bedrock"}
"""What some clients call themselves, and what the user calls them in `--model`."""


def model_name(about: Any) -> str:
    """`provider:name`, from the parameters that a chat model gives to tracing."""
    provider = _PROVIDERS.get(about.get("ls_provider"), about.get("ls_provider"))
    return ":".join(filter(None, [provider, about.get("ls_model_name")]))


def format_call(call: ToolCall) -> str:
    """A tool call in one short line."""
    values = (value for name, value in call["args"].items() if name != "subagent_type")
    arguments = ", ".join(json.dumps(value, ensure_ascii=False) for value in values)
    return f"{call['name']}({excerpt(arguments, '', 200)})"
