"""Sorts what a provider's client raises by what should be done about it."""

import json
import math
import re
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


class TooLargeError(NoReplyError):
    """A smaller request might get through."""


class OverBudgetError(TooLargeError):
    """The request would break one of the user's limits."""


_OVERFLOW_WORDS = ("context length", "context window", "context size", "prompt is too long")
# Google and AWS answer these two mistakes with a plain 400.
_WRONG_KEY_WORDS = ("api key not valid", "api key expired")
_WRONG_NAME_WORDS = ("model identifier is invalid", "invalid model")
_NO_TOOLS_WORDS = ("does not support tools", "doesn't support tool use", "enable-auto-tool-choice")
# By name, since httpx, httpx2, botocore and Python each have their own.
_NETWORK_ERRORS = {"ConnectionError", "TimeoutError", "TransportError", "HTTPClientError"}


def misconfiguration(error: Exception, model: str) -> CitescoutError | None:
    """The error to stop with, if no question can succeed until the user changes something."""
    if _status(error) in (401, 403) or _says(error, _WRONG_KEY_WORDS):
        return CitescoutError(
            f"The provider of {model} rejected the key ({describe(error)}). "
            "Check the key, or use --model none."
        )
    if "NoCredentialsError" in _kinds(error):
        return CitescoutError(f"{model} needs AWS credentials. Set them, or use --model none.")
    if _status(error) == 404 or _says(error, _WRONG_NAME_WORDS):
        return CitescoutError(
            f"The provider has no model {model} ({describe(error)}). Check the name."
        )
    return None


def refuses_tools(error: Exception) -> bool:
    return _says(error, _NO_TOOLS_WORDS)


def is_overflow(error: Exception) -> bool:
    if isinstance(error, ContextOverflowError) or _status(error) == 413:
        return True
    return _says(error, _OVERFLOW_WORDS)


def is_transient(error: Exception) -> bool:
    if (status := _status(error)) is not None:
        return status in (200, 408, 409, 429) or status >= 500  # 200: an error inside a stream
    if isinstance(error, ModelError):
        return error.is_retryable
    return bool(_NETWORK_ERRORS & _kinds(error))


def sdk_retries(error: Exception) -> bool:
    """Whether a client with retries of its own has already used them well on this error."""
    if _google_wait(error) is not None:  # which Google's own client doesn't read
        return False
    return "APIConnectionError" in _kinds(error) or _status(error) not in (None, 200)


def retry_after(error: Exception) -> float | None:
    """The seconds that the provider asked us to wait, if it did so legibly."""
    if (seconds := _google_wait(error)) is not None:
        return seconds
    header = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header).timestamp() - time())
    except ValueError:
        return None


def _google_wait(error: Exception) -> float | None:
    """It is in the body, rounded down, and is given even where the day's quota is used up."""
    body = _body(error)
    fault = body.get("error") if isinstance(body, dict) else None
    details = json.dumps(fault.get("details")) if isinstance(fault, dict) else ""
    if re.search(r'"quotaId": "[\w-]*PerDay', details):
        return math.inf
    delay = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', details)
    return float(delay[1]) + 1 if delay else None


def describe(error: BaseException) -> str:
    """One short line: the status, and the provider's own words."""
    detail = _body(error)
    while isinstance(detail, dict):
        detail = detail.get("error") or detail.get("message")
    message = excerpt(str(detail or getattr(error, "error", None) or error), "", 200).rstrip(".")
    status = _status(error)
    label = f"HTTP {status}" if status not in (None, 200) else type(error).__name__
    return f"{label}: {message}" if message else label


def _status(error: BaseException) -> int | None:
    """Each client keeps it somewhere else."""
    response = getattr(error, "response", None)
    places = (
        getattr(error, "status_code", None),  # Anthropic, OpenAI and Ollama
        getattr(response, "status_code", None),  # Mistral
        getattr(error, "code", None),  # Google, which wraps some of its errors
        getattr(error.__cause__, "code", None),
        isinstance(response, dict) and response.get("ResponseMetadata", {}).get("HTTPStatusCode"),
    )
    return next((status for status in places if isinstance(status, int) and status >= 100), None)


def _body(error: BaseException) -> object:
    google = getattr(error, "details", None) or getattr(error.__cause__, "details", None)
    return getattr(error, "body", None) or (google if isinstance(google, dict) else None)


def _says(error: Exception, phrases: tuple[str, ...]) -> bool:
    """Whether the provider turned the request away in one of these phrases."""
    return _status(error) in (400, 422) and any(words in str(error).lower() for words in phrases)


def _kinds(error: Exception) -> set[str]:
    return {kind.__name__ for kind in type(error).__mro__}
