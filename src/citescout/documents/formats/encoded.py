"""Finds the base64 in a text file, which is not searched."""

import re
from itertools import repeat

from citescout.documents.structure.blocks import Span

_WITHIN = re.compile(r"(?:[A-Za-z0-9+/]*+(?:\s++|\\n|%0A))?[A-Za-z0-9+/]{60}")
_STRIDE = 1000
_BASE64 = re.compile(
    r"""(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{60,}+
        (?:(?:[ ]*[\r\n][ \t]*|\\n|%0A)[A-Za-z0-9+/]{60,}+)*+    # wrapped, as mail and YAML do
        (?:\s+[A-Za-z0-9+/]++(?==))?=*
        (?:[^\w\r\n]{1,20}(?=[\r\n]|\Z))?                        # the `)` or `">` that ends it
    """,
    re.VERBOSE,
)
_SHORTEST = _STRIDE + 200
"""Characters, unless it is named as base64. A token or a digest is shorter,
and somebody may well look for it."""


def encoded_spans(text: str) -> list[Span]:
    """The base64 in a text, such as its inline images."""
    # A look at a few places spares nearly every file a search of the whole.
    samples = map(_WITHIN.match, repeat(text), range(_STRIDE, len(text), _STRIDE))
    if ";base64," not in text and not any(samples):
        return []
    return [Span(*found.span()) for found in _BASE64.finditer(text) if _is_data(found)]


def _is_data(found: re.Match[str]) -> bool:
    if found.string.endswith("base64,", 0, found.start()):
        return True
    is_mixed = all(re.search(kind, found[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return len(found[0]) >= _SHORTEST and is_mixed
