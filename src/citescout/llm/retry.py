"""Gets a usable reply from the model, or says why there is none."""

import random

from langchain_core.exceptions import IncompleteStreamError
from langchain_core.messages import AIMessage
from langgraph.errors import GraphBubbleUp

from citescout.llm import faults
from citescout.llm.budget import SHORTEST_REPLY, Budget
from citescout.llm.calls import call_of
from citescout.llm.faults import NoReplyError, TooLargeError
from citescout.llm.sizes import input_tokens
from citescout.llm.steps import Pause, Request, Send, Steps

ATTEMPTS = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0

_CUT_SHORT = {
    "max_tokens",
    "max_output_tokens",
    "length",
    "model_length",
    "model_context_window_exceeded",
}
_REFUSED = {"refusal", "content_filter", "content_filtered", "guardrail_intervened", "safety"}


def with_retries(request: Request, model: str, budget: Budget, send: Send) -> Steps[AIMessage]:
    """Retries what is transient. Raises `NoReplyError` for what code can work around, and
    `CitescoutError` for a wrong key or model name, which must never pass unseen.
    """
    meter = call_of(request).meter
    if outage := meter.outage.get(model) or (
        request.tools and meter.outage.get(_with_tools(model))
    ):
        raise NoReplyError(outage)
    # Ollama would report no overflow, but drop what doesn't fit.
    window = getattr(request.model, "num_ctx", None)
    if window and input_tokens(request) + SHORTEST_REPLY > window:
        raise TooLargeError(f"the context window of {model} was full")
    for attempt in range(1, ATTEMPTS + 1):
        try:
            reply = _whole((yield from send(request)), model)
        except (NoReplyError, GraphBubbleUp):
            raise
        except Exception as error:  # noqa: BLE001 (each provider's client has its own)
            yield Pause(_wait_after(error, request, model, budget, attempt))
            continue
        if _is_refusal(reply):
            raise NoReplyError(f"{model} refused")
        if not _is_empty(reply):
            meter.note_reply(model)
            return reply
        if was_cut_short(reply):
            raise NoReplyError(f"{model} reached its output limit before any text")
    raise NoReplyError(f"{model} gave an empty reply")


def _whole(reply: AIMessage, model: str) -> AIMessage:
    """Ollama's client, unlike the others, can't be told to notice a stream that was cut."""
    if model.startswith("ollama:") and not reply.response_metadata.get("done"):
        raise IncompleteStreamError
    return reply


def _wait_after(
    error: Exception, request: Request, model: str, budget: Budget, attempt: int
) -> float:
    """How long to wait before the next attempt. Raises if there should be none."""
    meter, reason = call_of(request).meter, f"{model} failed ({faults.describe(error)})"
    if fatal := faults.misconfiguration(error, model):
        meter.outage[model] = reason
        meter.warn(str(fatal))  # seen only if a fallback catches the error
        raise fatal from error
    if faults.is_overflow(error):
        raise TooLargeError(f"the context window of {model} overflowed") from error
    if request.tools and faults.refuses_tools(error):
        reason = meter.outage[_with_tools(model)] = f"{model} can't call tools"
        raise NoReplyError(reason) from error
    if faults.is_transient(error):
        backoff = FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(1, 1.5)
        wait = backoff if (asked := faults.retry_after(error)) is None else asked
        retried = _has_retries(request, model) and faults.sdk_retries(error)
        too_long = wait > min(LONGEST_WAIT, budget.seconds_left(meter.turn))
        if not (attempt == ATTEMPTS or retried or too_long):
            return wait
        meter.outage[model] = reason  # spares the later steps the same wait
    meter.note_failure(model, reason)
    raise NoReplyError(reason) from error


def _with_tools(model: str) -> str:
    """The key of an outage that spares the calls without tools."""
    return f"{model} with tools"


def _has_retries(request: Request, model: str) -> bool:
    """Google's client counts the first attempt too, and Mistral's never retries a status."""
    provider, retries = model.partition(":")[0], getattr(request.model, "max_retries", 0)
    return provider != "mistralai" and retries != (1 if provider == "google_genai" else 0)


def was_cut_short(reply: AIMessage) -> bool:
    return _stop_reason(reply) in _CUT_SHORT


def only_thought(reply: AIMessage) -> bool:
    return was_cut_short(reply) and _is_empty(reply)


def _is_empty(reply: AIMessage) -> bool:
    return not (reply.text.strip() or reply.tool_calls or reply.invalid_tool_calls)


def _is_refusal(reply: AIMessage) -> bool:
    in_content = any(isinstance(b, dict) and b.get("type") == "refusal" for b in reply.content)
    declined = in_content or bool(reply.additional_kwargs.get("refusal"))
    return declined or _stop_reason(reply) in _REFUSED


def _stop_reason(reply: AIMessage) -> str:
    about = reply.response_metadata
    incomplete = about.get("incomplete_details") or {}  # OpenAI's Responses API
    reasons = map(about.get, ("stop_reason", "done_reason", "finish_reason", "stopReason"))
    return str(incomplete.get("reason") or next(filter(None, reasons), "")).lower()
