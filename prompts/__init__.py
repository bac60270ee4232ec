"""Every prompt, as Markdown beside this file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from citescout.core.errors import UsageError

REPLACEABLE = (
    *("coordinator", "task", "searcher", "last_call", "writer", "citing", "mend", "collection"),
    *("correction", "direct", "files", "todos", "summariser", "web", "formatter", "query", "sql"),
    *("survey", "surveyed", "surveyor", "read_further"),
)
"""The prompts that a question may meet. The rest belong to commands."""


@cache
def prompt(name: str) -> str:
    """The text of `<name>.md`."""
    return (files(__name__) / f"{name}.md").read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class Prompts:
    """Ours, with any that the user has replaced."""

    replaced: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, text in self.replaced.items():
            if name not in REPLACEABLE:
                raise UsageError(f"There is no prompt {name!r}. Use {', '.join(REPLACEABLE)}.")
            if not isinstance(text, str):
                raise UsageError(f"The prompt {name} must be a string, not {type(text).__name__}.")

    def __call__(self, name: str, **fields: object) -> str:
        """With each `{field}` filled in. Any other braces are the user's own text, and stay."""
        text = self.replaced.get(name, prompt(name))
        return re.sub(r"\{(\w+)\}", lambda found: str(fields.get(found[1], found[0])), text)
