"""Path patterns in the syntax of `.gitignore`, matched one name at a time.

Going name by name lets a walk test each file against only the rules that can still apply in its
folder, and leaves no pattern a way to backtrack across the path.
"""

import fnmatch
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from citescout.core.errors import UsageError
from citescout.core.limits import PATTERN_CHARACTERS

_WILD = re.compile(r"[*?\[\\]")
_ALTERNATIVES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_GIT_ONLY = re.compile(r"\\(.)|\[\^|\[:(digit|alpha|alnum|upper|lower):\]")
_CLASSES = {"digit": "0-9", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z"}


class _Rule(NamedTuple):
    steps: tuple[str, ...]
    """What is left to match, from the current folder down."""
    negated: bool
    folders_only: bool

    @property
    def is_due(self) -> bool:
        """Whether it can match a name in the current folder."""
        return self.steps[:-1] in ((), ("**",))


class Patterns:
    """Rules as they stand in one folder. The last that matches a name decides."""

    def __init__(self, rules: tuple[_Rule, ...] = (), *, folded: bool = False) -> None:
        self._rules, self._folded = rules, folded
        self._due = [rule for rule in reversed(rules) if rule.is_due]
        self._same_below = all(len(r.steps) == 2 and r.steps[0] == "**" for r in rules)
        globs = {rule.steps[-1] for rule in self._due}
        self._names = {glob for glob in globs if not _WILD.search(glob)}
        endings = {glob for glob in globs if glob[0] == "*" and not _WILD.search(glob, 1)}
        self._endings = tuple(glob[1:] for glob in endings)
        others = sorted(globs - self._names - endings)
        self._others = re.compile("|".join(_glob(glob).pattern for glob in others) or "(?!)")

    def __bool__(self) -> bool:
        return bool(self._rules)

    @classmethod
    def typed(cls, patterns: Iterable[str]) -> "Patterns":
        """Patterns as people type them: in either case, perhaps with `./` or `{md,txt}`."""
        anchored = (re.sub(r"^\./", "/", fold(p)) for p in patterns)
        return cls(tuple(_parse(line for p in anchored for line in _expand(p))), folded=True)

    @classmethod
    def exact(cls, patterns: Iterable[str]) -> "Patterns":
        """Patterns in which case counts, perhaps with `{md,txt}`."""
        return cls(tuple(_parse(line for pattern in patterns for line in _expand(pattern))))

    @property
    def including(self) -> list[tuple[str, ...]]:
        """The steps of each rule that lets paths in, for matching roughly somewhere else."""
        return [rule.steps for rule in self._rules if not rule.negated]

    def with_gitignore(self, text: str) -> "Patterns":
        lines = (line for line in re.split(r"[\r\n]", text) if not line.startswith("#"))
        return _shared(self._rules + tuple(_parse(lines)), self._folded)

    def then(self, later: "Patterns") -> "Patterns":
        return _shared(self._rules + later._rules, self._folded)

    def inside(self, name: str) -> "Patterns":
        """The rules as they stand in the subfolder `name`."""
        if self._same_below:
            return self
        name = fold(name) if self._folded else name
        rules = []
        for rule in self._rules:
            steps = rule.steps
            if steps[0] == "**":
                rules.append(rule)
                steps = steps[1:]
            if len(steps) > 1 and _glob(steps[0]).match(name):
                rules.append(rule._replace(steps=steps[1:]))
        distinct = reversed(dict.fromkeys(reversed(rules)))
        return _shared(tuple(distinct), self._folded)

    def touched(self, names: Collection[str]) -> list[str]:
        """Those that any rule might match. Most match none, and this finds that out quickly."""
        if not self._due:
            return []
        keys = map(fold, names) if self._folded else names
        exact, endings, others = self._names, self._endings, self._others.match
        return [
            name
            for name, key in zip(names, keys, strict=True)
            if key in exact or key.endswith(endings) or others(key)
        ]

    def match(self, name: str, *, is_folder: bool = False) -> bool:
        name = fold(name) if self._folded else name
        for rule in self._due:
            if (is_folder or not rule.folders_only) and _glob(rule.steps[-1]).match(name):
                return not rule.negated
        return False

    def match_file(self, path: str) -> bool:
        """Whether the file at `path` itself matches."""
        *folders, name = path.split("/")
        return reduce(Patterns.inside, folders, self).match(name)

    def match_path(self, path: str) -> bool:
        """Whether the file at `path` matches, or any folder above it."""
        *folders, name = path.split("/")
        patterns = self
        for folder in folders:
            if patterns.match(folder, is_folder=True):
                return True
            patterns = patterns.inside(folder)
        return patterns.match(name)


@lru_cache(maxsize=256)
def _shared(rules: tuple[_Rule, ...], folded: bool) -> Patterns:
    return Patterns(rules, folded=folded)


def _parse(lines: Iterable[str]) -> Iterator[_Rule]:
    for line in lines:
        pattern = line.rstrip(" ")
        pattern += " " * (pattern.endswith("\\") and pattern != line)
        negated, folders_only = pattern.startswith("!"), pattern.endswith("/")
        pattern = pattern.removeprefix("!").rstrip("/")
        if not pattern or len(pattern) > PATTERN_CHARACTERS:
            continue
        steps = [] if "/" in pattern else ["**"]
        for step in filter(None, pattern.split("/")):
            if step != "**" or steps[-1:] != ["**"]:
                steps.append(step)
        yield _Rule((*steps, "*") if steps[-1] == "**" else tuple(steps), negated, folders_only)


@lru_cache(maxsize=4096)
def _glob(step: str) -> re.Pattern[str]:
    def as_fnmatch(found: re.Match[str]) -> str:
        if found[1]:
            return f"[{found[1]}]" if found[1] in "*?[" else found[1]
        return _CLASSES[found[2]] if found[2] else "[!"

    return re.compile(fnmatch.translate(_GIT_ONLY.sub(as_fnmatch, step)))


def _expand(pattern: str) -> list[str]:
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        if len(pattern) > PATTERN_CHARACTERS or len(done) > PATTERN_CHARACTERS:
            raise UsageError(f"The path pattern {pattern[:40]!r} is too long. Use a simpler one.")
        current = waiting.pop()
        if found := _ALTERNATIVES.search(current):
            before, after = current[: found.start()], current[found.end() :]
            waiting += [before + choice + after for choice in found[1].split(",")]
        else:
            done.append(current)
    return done


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name.lower())
