"""All that may be seen. Unlike a filter, a scope fails closed: an empty one allows nothing."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from citescout.documents.patterns import Patterns


@dataclass(frozen=True)
class Scope:
    groups: tuple[tuple[str, ...], ...] = ()
    """A path must match some glob of every group. With no groups, everything is allowed."""
    reason: str = ""
    """Why nothing is allowed, where the asker wouldn't otherwise know."""

    @classmethod
    def nothing(cls, reason: str) -> "Scope":
        return cls(((),), reason)

    def __and__(self, other: "Scope") -> "Scope":
        groups = tuple(dict.fromkeys([*self.groups, *other.groups]))
        return Scope(groups, self.reason or other.reason)

    def narrowed(self, globs: Sequence[str] | None) -> "Scope":
        """`None` leaves it as it is. Each glob starts at the docs folder, and its case counts."""
        if globs is None:
            return self
        group = tuple(sorted({"/" + _normal(glob).removeprefix("/") for glob in globs}))
        return self if "/**" in group else self & Scope((group,))

    @property
    def is_limited(self) -> bool:
        return bool(self.groups)

    @property
    def identity(self) -> str:
        """Empty if it allows everything."""
        return json.dumps(sorted(self.groups)) if self.groups else ""

    def allows(self, path: str) -> bool:
        return not self.groups or self._decisions(path)

    @cached_property
    def _decisions(self) -> Callable[[str], bool]:
        rules = [(group, Patterns.exact(_with_contents(group))) for group in self.groups]

        @lru_cache(maxsize=100_000)
        def decide(path: str) -> bool:
            path = _normal(path)  # a name may hold `[`, so it may also be given as it stands
            return all(
                f"/{path}" in group or rule.match_file(_as_steps(path)) for group, rule in rules
            )

        return decide


def _with_contents(globs: Sequence[str]) -> list[str]:
    """A folder's name stands for all that is in it, but `*` stays at its own level."""
    named = [glob.rstrip("/") for glob in globs if not set("*?") & set(glob.rpartition("/")[2])]
    return list(map(_as_steps, [*globs, *(f"{name}/**" for name in named)]))


def _as_steps(path: str) -> str:
    """A retriever's source may be a URL, whose `//` would be a step with no name."""
    return re.sub(r"^(/?https?:/)/", r"\1", path)


def _normal(path: str) -> str:
    return unicodedata.normalize("NFC", path.removeprefix("./"))
