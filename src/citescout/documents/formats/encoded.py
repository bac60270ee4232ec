"""What a text file holds in an encoded form: base64, and JSON's escapes."""

import json
import re
from string import ascii_letters, digits

from citescout.documents.formats.document import Span

_SHAPES = bytes(chr(byte) in f"{ascii_letters}{digits}+/" for byte in range(256))
_A_LINE_OF_IT = b"\1" * 60
_BASE64 = re.compile(
    r"""(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{60,}+
        (?:(?:[ ]*[\r\n][ \t]*|\\n|%0A)[A-Za-z0-9+/]{60,}+)*+    # wrapped, as mail and YAML do
        (?:\s+[A-Za-z0-9+/]++(?==))?=*
        (?:[^\w\r\n]{1,20}(?=[\r\n]|\Z))?                        # the `)` or `">` that ends it
    """,
    re.VERBOSE,
)
_SHORTEST = 400
"""Characters. A token or a digest is shorter, and somebody may well look for it."""
_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[01]|005[cC]|0022)[0-9a-fA-F]{4})+")


def encoded_spans(text: str) -> list[Span]:
    """The base64 in a text, such as its inline images."""
    if _A_LINE_OF_IT not in text.encode("ascii", "replace").translate(_SHAPES):  # far quicker
        return []
    return [Span(*found.span()) for found in _BASE64.finditer(text) if _is_data(found)]


def _is_data(found: re.Match[str]) -> bool:
    if found.string.endswith("base64,", 0, found.start()):
        return True
    is_mixed = all(re.search(kind, found[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return len(found[0]) >= _SHORTEST and is_mixed


def unescaped(text: str) -> str:
    """With `ü` for `\\u00fc`, as most programs write it in JSON."""
    return _ESCAPES.sub(_characters, text) if "\\u" in text else text


def _characters(escapes: re.Match[str]) -> str:
    characters: str = json.loads(f'"{escapes[0]}"')
    return characters.encode(errors="replace").decode()  # half a pair is no character
