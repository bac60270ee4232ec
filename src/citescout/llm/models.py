"""Chooses a model and makes its client."""

import math
import os
import re
from dataclasses import dataclass
from typing import Any, cast

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatResult

from citescout.config.hosted import DEFAULT_MODEL, default_model
from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.core.protocols import ChatModel
from citescout.llm.faults import describe
from citescout.llm.meter import model_name

ASSUMED_WINDOW = 8192
OUTPUT_TOKENS = 4096
THINKING_OUTPUT_TOKENS = 16_384
"""Room for a short answer and the thinking before it. Only what is written is paid for."""

_PROVIDER_BY_FAMILY = {"claude": "anthropic", "gpt": "openai", "mistral": "mistralai"}


@dataclass(frozen=True)
class Model:
    chat: BaseChatModel
    name: str
    """`provider:name`, or `none`."""
    window: int

    @property
    def is_none(self) -> bool:
        """Whether the user does without one."""
        return self.name == "none"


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
        return model_of(_NoModel())
    chat = _connect(spec, settings) if isinstance(spec, str) else cast(BaseChatModel, spec)
    window = settings.context_window or _known_window(chat) or ASSUMED_WINDOW
    return Model(_suited(chat, window), chosen_name(chat), window)


def model_of(chat: BaseChatModel) -> Model:
    """For the model in a request, which a middleware may have put there in place of ours."""
    if isinstance(chat, _NoModel):
        return Model(chat, "none", 1_000_000)
    window = _known_window(chat) or ASSUMED_WINDOW
    return Model(_suited(chat, window), chosen_name(chat), window)


def chosen_name(spec: str | ChatModel | None) -> str:
    """What a choice of model comes to, without making its client."""
    if spec is None:
        return default_model()
    return spec if isinstance(spec, str) else model_name(cast(BaseChatModel, spec)._get_ls_params())


def _known_window(chat: BaseChatModel) -> int | None:
    return getattr(chat, "num_ctx", None) or (chat.profile or {}).get("max_input_tokens")


def _suited(chat: BaseChatModel, window: int) -> BaseChatModel:
    """The model with what its provider needs filled in, whoever made its client."""
    provider, _, name = chosen_name(chat).partition(":")
    needs: dict[str, Any] = {}
    if provider == "openai" and _gpt_version(name) >= (5, 6):
        needs = {"use_responses_api": True}  # chat completions refuse it tools while it reasons
    if provider == "openai" and _would_be_stored(chat, needs):
        # With nothing kept there, its reasoning has to come back with each tool's result.
        needs |= {"store": False, "include": ["reasoning.encrypted_content"]}
    if provider == "ollama":
        needs = {
            "num_ctx": window,  # or Ollama silently drops what exceeds a window that we don't know
            "num_predict": min(window // 4, OUTPUT_TOKENS),
            # A local window has no room for thinking, which gpt-oss can only turn down.
            "reasoning": "low" if name.startswith("gpt-oss") else False,
        }
    unset = {field: value for field, value in needs.items() if getattr(chat, field, value) is None}
    return chat.model_copy(update=unset) if unset else chat


def _would_be_stored(chat: Any, needs: dict[str, Any]) -> bool:
    """OpenAI keeps what is sent to its Responses API, unless it is told not to."""
    if getattr(chat, "store", False) is not None or chat.use_previous_response_id:
        return False
    return bool(chat._use_responses_api({}) or (needs and chat.use_responses_api is None))


def _gpt_version(name: str) -> tuple[int, int]:
    found = re.match(r"gpt-(\d)(?:\.(\d+))?\b", name)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def _connect(spec: str, settings: Settings) -> BaseChatModel:
    provider, _, name = spec.partition(":")
    if spec.endswith(":"):
        raise UsageError(f"The model {spec!r} has no name. Write it as provider:name.")
    if not name:
        provider, name = _PROVIDER_BY_FAMILY.get(spec.split("-")[0], ""), spec
    try:
        chat = init_chat_model(spec, **_options(provider, name, settings))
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


def _options(provider: str, name: str, settings: Settings) -> dict[str, Any]:
    """Retries are ours, since only we know the budget; and a cut stream must not pass for whole."""
    window = settings.context_window or ASSUMED_WINDOW
    hosted = {"max_retries": 0, "timeout": settings.timeout, "require_finish_signal": True}
    thinks = _gpt_version(name) >= (5, 0) or re.match(r"o\d", name)
    match provider:
        case "anthropic":
            _require("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
            return hosted | {"max_tokens": THINKING_OUTPUT_TOKENS}
        case "openai" if os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE"):
            # A compatible server often needs no key, but the client insists on one.
            key = os.environ.get("OPENAI_API_KEY") or "unused"
            limit = THINKING_OUTPUT_TOKENS if thinks else window // 4
            return hosted | {"api_key": key, "stream_usage": True, "max_tokens": limit}
        case "openai":
            _require("OPENAI_API_KEY")
            limit = THINKING_OUTPUT_TOKENS if thinks else OUTPUT_TOKENS
            return hosted | {"stream_usage": True, "max_tokens": limit}
        case "ollama":
            return {"client_kwargs": {"timeout": settings.timeout}}
        case "google_genai" | "mistralai":  # these two count the first attempt as a retry
            return {"max_retries": 1, "timeout": math.ceil(settings.timeout)}
        case "bedrock" | "bedrock_converse":
            return {"max_retries": 0, "timeout": math.ceil(settings.timeout)}
        case _:
            return {}


def _require(key: str, *alternatives: str) -> None:
    if not any(map(os.environ.get, (key, *alternatives))):
        raise UsageError(f"{key} is not set. Set it, or use --model none.")
