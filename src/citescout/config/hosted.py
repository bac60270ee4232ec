"""Which models send text off this machine, and when one is used without being named."""

import os
import re

DEFAULT_MODEL = "anthropic:claude-sonnet-5-6"
"""The newest Sonnet with a published price."""
DEFAULT_KEY = "ANTHROPIC_API_KEY"
FOUND_KEYS = "CITESCOUT_FOUND_KEYS"
"""Names the keys in the environment that came from a file that was merely found. It is a variable
so that it goes wherever they do, as to a child process."""

_THIS_MACHINE = re.compile(
    r"(?:https?://)?(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])?(?::\d+)?/?"
)


def default_model() -> str:
    """For someone who names none. Only a key that they set themselves stands for a choice."""
    return DEFAULT_MODEL if os.environ.get(DEFAULT_KEY) and not is_found(DEFAULT_KEY) else "none"


def is_found(key: str) -> bool:
    return key in os.environ.get(FOUND_KEYS, "").split(",")


def is_hosted(spec: str) -> bool:
    """Anything that isn't known to run here. Ollama passes its `cloud` models on to its service."""
    provider, _, name = spec.partition(":")
    if provider == "ollama" and "cloud" not in name.lower():
        return not _THIS_MACHINE.fullmatch(os.environ.get("OLLAMA_HOST", "").strip())
    return spec != "none"
