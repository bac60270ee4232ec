"""Sorts what a provider's client raises by what should be done about it."""

from email.utils import parsedate_to_datetime
from time import time

from langchain_core.exceptions import ContextOverflowError, ModelError

from citescout.core.errors import CitescoutError
from citescout.evidence.previews import excerpt


class NoReplyError(Exception):
    """A model step gave nothing usable, so code must carry on without it.

    The message is the reason, to follow "because".
    """


class NoModelError(NoReplyError):
    """The user chose to do without a model, so there is nothing to warn of."""


class EchoError(NoReplyError):
    """The model carried on the list of passages, as weak ones do, and didn't answer."""


class TooLargeError(NoReplyError):
    """A smaller request might get through."""


class OverBudgetError(TooLargeError):
    """The request would break one of the user's limits."""


_OVERFLOW_WORDS = ("context length", "context window", "context size", "prompt is too long")
_NETWORK_ERRORS = {"ConnectionError", "TimeoutError", "TransportError"}  # httpx, httpx2, built-in


def misconfiguration(error: Exception, model: str) -> CitescoutError | None:
    """The error to stop with, if no question can succeed until the user changes something."""
    if _status(error) in (401, 403):
        return CitescoutError(
            f"The provider of {model} rejected the key ({describe(error)}). "
            "Check the key, or use --model none."
        )
    if _status(error) == 404:
        return CitescoutError(
            f"The provider has no model {model} ({describe(error)}). Check the name."
        )
    return None


def is_overflow(error: Exception) -> bool:
    if isinstance(error, ContextOverflowError) or _status(error) == 413:
        return True
    return _status(error) in (400, 422) and any(w in str(error).lower() for w in _OVERFLOW_WORDS)


def is_transient(error: Exception) -> bool:
    if (status := _status(error)) is not None:
        return status in (200, 408, 409, 429) or status >= 500  # 200: an error inside a stream
    if isinstance(error, ModelError):
        return error.is_retryable
    return any(kind.__name__ in _NETWORK_ERRORS for kind in type(error).__mro__)


def sdk_retries(error: Exception) -> bool:
    """Whether a client with retries of its own has already used them on this error."""
    before_reply = any(kind.__name__ == "APIConnectionError" for kind in type(error).__mro__)
    return before_reply or _status(error) not in (None, 200)


def retry_after(error: Exception) -> float | None:
    """The seconds that the provider asked us to wait, if it did so legibly."""
    header = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header).timestamp() - time())
    except ValueError:
        return None


def describe(error: BaseException) -> str:
    """One short line: the status, and the provider's own words."""
    detail = getattr(error, "body", None)
    while isinstance(detail, dict):
        detail = detail.get("error") or detail.get("message")
    message = excerpt(str(detail or getattr(error, "error", None) or error), "", 200).rstrip(".")
    status = _status(error)
    label = f"HTTP {status}" if status not in (None, 200) else type(error).__name__
    return f"{label}: {message}" if message else label


def _status(error: BaseException) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) and status > 0 else None
