"""Accounts for every model call, in graph state."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from citescout.core.usage import FAILED, Action, Entry
from citescout.llm.faults import describe
from citescout.llm.pricing import Prices
from citescout.llm.sizes import message_tokens, text_tokens
from citescout.middleware._steps import AsyncHandler, Handler, Request, Response, Result
from citescout.middleware.state import State, Turn, Update
from citescout.middleware.tool_calls import spelled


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

    def __init__(self, node: str, state: State, prices: Prices) -> None:
        self.node = node
        self.state = state
        self.turn: Turn = state["turn"]
        self.prices = prices
        self.outage: str = state.get("outage", "")
        self._warnings: dict[str, bool] = {}
        self._calls: dict[UUID, _Call] = {}

    def warn(self, warning: str, *, partial: bool = False) -> None:
        self._warnings[warning] = partial

    def spent(self) -> list[Entry]:
        """The entries of this question, as far as this node can know them."""
        entries = self.state.get("ledger", {}) | self._entries()
        return [entry for entry in entries.values() if entry["turn"] == self.turn["id"]]

    def update(self) -> Update:
        return {"ledger": self._entries(), "warnings": self._warnings, "outage": self.outage}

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
        call.ended, call.error = time.time(), FAILED + describe(error)
        # A provider bills a reply that it began, and not a request that it turned away.
        call.rejected = not call.written and not isinstance(error, asyncio.CancelledError)

    def _entries(self) -> dict[str, Entry]:
        return {str(run_id): self._entry(call) for run_id, call in list(self._calls.items())}

    def _entry(self, call: _Call) -> Entry:
        detail = call.error or "\n".join(map(spelled, call.reply.tool_calls if call.reply else []))
        entry = _blank(
            self.turn, call.node, "model", detail, call.started, call.ended or time.time()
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

_TAB: ContextVar[StepMeter | None] = ContextVar("citescout_tab", default=None)
register_configure_hook(_TAB, inheritable=True)


def current_meter() -> StepMeter:
    """The meter of the model step in progress; for middleware listed after `LedgerMiddleware`."""
    meter = _TAB.get()
    assert meter is not None, "LedgerMiddleware must come first"
    return meter


def model_name(about: Any) -> str:
    """`provider:name`, from the parameters that a chat model gives to tracing."""
    return ":".join(filter(None, [about.get("ls_provider"), about.get("ls_model_name")]))


def work_done(
    turn: Turn, node: str, action: Action, detail: str, started: float
) -> dict[str, Entry]:
    """A ledger update for time that a node has just spent without a model."""
    return {uuid4().hex: _blank(turn, node, action, detail, started, time.time())}


def _blank(
    turn: Turn, node: str, action: Action, detail: str, started: float, ended: float
) -> Entry:
    return Entry(
        turn=turn["id"],
        node=node,
        action=action,
        detail=detail,
        model="none",
        calls=0,
        input_tokens=0,
        output_tokens=0,
        cache_read_tokens=0,
        cache_write_tokens=0,
        started=started,
        seconds=ended - started,
        cost=0.0,
        estimated=False,
    )


class LedgerMiddleware(AgentMiddleware[Any, Any, Any]):
    """Opens a meter around each model step, and writes it to the state afterwards."""

    def __init__(self, node: str, prices: Prices) -> None:
        self._node = node
        self._prices = prices

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        with self._tab(request.state) as meter:
            response = handler(request)
        return _settled(response, meter)

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        with self._tab(request.state) as meter:
            response = await handler(request)
        return await asyncio.to_thread(_settled, response, meter)  # prices load on first use

    @contextmanager
    def _tab(self, state: State) -> Iterator[StepMeter]:
        meter = StepMeter(state.get("node", self._node), state, self._prices)
        token = _TAB.set(meter)
        try:
            yield meter
        finally:
            _TAB.reset(token)


def _settled(response: Response, meter: StepMeter) -> Result:
    return ExtendedModelResponse(response, Command(update=meter.update()))
