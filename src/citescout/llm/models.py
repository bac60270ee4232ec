"""Chooses a model and makes its client."""

import os
from dataclasses import dataclass
from typing import Any, cast

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatResult

from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.core.protocols import ChatModel
from citescout.llm.faults import describe
from citescout.llm.meter import model_name

DEFAULT_MODEL = "anthropic:claude-sonnet-5-5"
"""The newest Sonnet with a published price."""
ASSUMED_WINDOW = 8192
OUTPUT_TOKENS = 4096
"""Room for a short answer and the thinking before it."""


@dataclass(frozen=True)
class Model:
    chat: BaseChatModel
    name: str
    """`provider:name`, or `none`."""
    window: int


class _NoModel(BaseChatModel):
    """Fills the place of a model in the graph. The middleware never lets a call reach it."""

    @property
    def _llm_type(self) -> str:
        return "none"

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise AssertionError("there is no model to call")


def choose_model(spec: str | ChatModel | None, settings: Settings) -> Model:
    """The model for a `provider:name`, a ready chat model, `none`, or no choice at all."""
    spec = spec or chosen_name(spec)
    if spec == "none":
        return Model(_NoModel(), "none", 1_000_000)
    chat = _connect(spec, settings) if isinstance(spec, str) else cast(BaseChatModel, spec)
    known = getattr(chat, "num_ctx", None) or (chat.profile or {}).get("max_input_tokens")
    window = settings.context_window or known or ASSUMED_WINDOW
    return Model(chat, chosen_name(chat), window)


def chosen_name(spec: str | ChatModel | None) -> str:
    """What a choice of model comes to, without making its client."""
    if spec is None:
        return DEFAULT_MODEL if os.environ.get("ANTHROPIC_API_KEY") else "none"
    return spec if isinstance(spec, str) else model_name(cast(BaseChatModel, spec)._get_ls_params())


def _connect(spec: str, settings: Settings) -> BaseChatModel:
    provider, _, name = spec.partition(":")
    if spec.endswith(":"):
        raise UsageError(f"The model {spec!r} has no name. Write it as provider:name.")
    if not name:
        provider = {"claude": "anthropic", "gpt": "openai"}.get(spec.split("-")[0], "")
    try:
        chat = init_chat_model(spec, **_options(provider, settings))
    except ImportError as error:
        raise UsageError(f"Can't use {spec}: {describe(error)}.") from error
    except UsageError:
        raise
    except Exception as error:
        if "Unable to infer model provider" in str(error):
            raise UsageError(
                f"Unknown model {spec!r}. Write it as provider:name, such as {DEFAULT_MODEL} or "
                "ollama:llama3.2, or use none."
            ) from error
        raise UsageError(f"Can't set up {spec} ({describe(error)}). Check its key.") from error
    assert isinstance(chat, BaseChatModel)
    return chat


def _options(provider: str, settings: Settings) -> dict[str, Any]:
    """Retries are ours, since only we know the budget; and a cut stream must not pass for whole."""
    window = settings.context_window or ASSUMED_WINDOW
    hosted = {"max_retries": 0, "timeout": settings.timeout, "require_finish_signal": True}
    match provider:
        case "anthropic":
            _require("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
            return hosted | {"max_tokens": OUTPUT_TOKENS}
        case "openai" if os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE"):
            # A compatible server often needs no key, but the client insists on one.
            key = os.environ.get("OPENAI_API_KEY") or "unused"
            return hosted | {"api_key": key, "stream_usage": True, "max_tokens": window // 4}
        case "openai":
            _require("OPENAI_API_KEY")
            return hosted | {"stream_usage": True, "max_tokens": OUTPUT_TOKENS}
        case "ollama":
            # Ollama silently drops what exceeds its window, so the size is stated, not assumed.
            return {
                "num_ctx": window,
                "num_predict": min(window // 8, OUTPUT_TOKENS),
                "client_kwargs": {"timeout": settings.timeout},
            }
        case _:
            return {}


def _require(key: str, *alternatives: str) -> None:
    if not any(map(os.environ.get, (key, *alternatives))):
        raise UsageError(f"{key} is not set. Set it, or use --model none.")
