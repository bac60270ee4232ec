"""What `grep` looks for: exact text, or a regular expression with a time limit."""

import re
import time
import unicodedata
from math import prod

from citescout.core import limits
from citescout.core.errors import UsageError
from citescout.text.escapes import unescaped

_MARKDOWN_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_COUNTED_REPEAT = re.compile(r"\{(\d+)[,}]")
_REGEX_SYNTAX = re.compile(r"\\[pPN]\{[^}]*\}|\\.|\(\?P")


def _readings(text: str) -> list[str]:
    """The text as it stands, as Markdown shows it and as JSON means it; with accents composed."""
    text = unicodedata.normalize("NFC", text)
    return [text, _MARKDOWN_ESCAPE.sub("", text), unescaped(text)] if "\\" in text else [text]


class Literal:
    """Case counts only if the text has a capital."""

    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        self._folds = text == text.lower()
        # These are the same bytes in every encoding but UTF-16 and UTF-32, and never escaped.
        words = re.findall(r"[A-Za-z0-9]+", self.text)
        self._words = [word.encode() for word in sorted(set(words), key=len, reverse=True)]

    def may_be_in(self, content: bytes) -> bool:
        """A quick look at a text file's bytes, which spares decoding most of them."""
        folded = content.lower() if self._folds else content
        return all(word in folded for word in self._words) or b"\0" in content

    def is_in(self, text: str) -> bool:
        return any(self.text in (r.lower() if self._folds else r) for r in _readings(text))


class Regex:
    """Case counts only if the pattern has a capital of its own. All uses share one time limit."""

    def __init__(self, pattern: str) -> None:
        import regex  # unlike `re`, it can be stopped

        counts = _COUNTED_REPEAT.findall(re.sub(r"\s", "", pattern))
        if prod(max(1, int(count)) for count in counts) > limits.PATTERN_REPEATS:
            raise UsageError("The regular expression repeats too much. Use `+` or smaller counts.")
        letters = _REGEX_SYNTAX.sub("", pattern)
        flags = regex.MULTILINE | (regex.IGNORECASE if letters == letters.lower() else 0)
        try:
            self._pattern = regex.compile(unicodedata.normalize("NFC", pattern), flags)
        except (regex.error, LookupError, OverflowError, RecursionError, ValueError) as error:
            raise UsageError(
                f"{pattern!r} is not a valid regular expression: {error}. "
                "Correct it, or look for exact text."
            ) from error
        self._seconds_left: float = limits.REGEX_SECONDS

    def may_be_in(self, content: bytes) -> bool:
        return True

    def is_in(self, text: str) -> bool:
        readings = _readings(text.replace("\r", "\n"))
        started = time.thread_time()
        try:
            limit = max(self._seconds_left, 0)
            return any(self._pattern.search(r, timeout=limit, concurrent=False) for r in readings)
        except (TimeoutError, MemoryError) as error:
            raise UsageError(
                f"The regular expression took over {limits.REGEX_SECONDS} seconds. "
                "Simplify it, or narrow the search with a glob."
            ) from error
        finally:
            self._seconds_left -= time.thread_time() - started


def matcher(text: str, *, regex: bool) -> Literal | Regex:
    if not text or "\n" in text or "\r" in text:
        raise UsageError("Give some text to look for, all on one line.")
    if len(text) > limits.PATTERN_CHARACTERS:
        raise UsageError(
            f"The text to look for is over {limits.PATTERN_CHARACTERS} characters. Use less of it."
        )
    return Regex(text) if regex else Literal(text)
