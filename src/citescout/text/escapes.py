"""Reads the escapes that JSON writes for letters outside ASCII."""

import json
import re

_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[01]|005[cC]|0022)[0-9a-fA-F]{4})+")


def unescaped(text: str) -> str:
    """With `ü` for `\\u00fc`, as most programs write it in JSON."""
    return _ESCAPES.sub(_characters, text) if "\\u" in text else text


def _characters(escapes: re.Match[str]) -> str:
    characters: str = json.loads(f'"{escapes[0]}"')
    return characters.encode(errors="replace").decode()  # half a pair is no character
