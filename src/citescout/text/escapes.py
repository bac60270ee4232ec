"""Reads JSON's escapes for letters outside ASCII, and keeps text from being read as Markdown."""

import json
import re

_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[01]|005[cC]|0022)[0-9a-fA-F]{4})+")


def unescaped(text: str) -> str:
    """With `ü` for `\\u00fc`, as most programs write it in JSON."""
    return _ESCAPES.sub(_characters, text) if "\\u" in text else text


def _characters(escapes: re.Match[str]) -> str:
    characters: str = json.loads(f'"{escapes[0]}"')
    return characters.encode(errors="replace").decode()  # half a pair is no character


def as_code(text: str) -> str:
    """So that none of it is read as markup, or adds a line."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(ticks) > 1)
    return f"{ticks}{padding}{' '.join(text.split())}{padding}{ticks}"


def as_text(text: str) -> str:
    """On one line, and as code if a renderer of Markdown would make something of it."""
    return as_code(text) if re.search(r"[*<\[\\]|\b_|_\b", text) else " ".join(text.split())
