"""How files on disk are named in passages: always valid Unicode, and never two alike."""

import re
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

# Python hands over a byte that is not UTF-8 as a lone surrogate. A backslash that could be taken
# for the start of an escape is escaped too. So is whatever ends a line, or a name could add lines
# of its own to a list of sources.
_CODE = r"d[89a-f][0-9a-f]{2}|000[a-d]|001[c-e]|0085|202[89]"
_UNSHOWABLE = re.compile(
    rf"[\ud800-\udfff\n-\r\x1c-\x1e\x85\u2028\u2029]|\\(?=x[0-9a-f]{{2}}|u(?:{_CODE}))"
)
_ESCAPE = re.compile(rf"\\x(5c|[89a-f][0-9a-f])|\\u({_CODE})")


def shown(name: str) -> str:
    """The name, with `\\xe9` for each byte that is not UTF-8, and `\\u000a` for LF."""
    return name if is_shown_as_is(name) else _UNSHOWABLE.sub(_escape, name)


def is_shown_as_is(name: str) -> bool:
    """A quick test, which may say no to a name that needs no escape."""
    return name.isascii() and name.isprintable() and "\\" not in name


def on_disk(path: str) -> str:
    """The inverse of `shown`."""
    return _ESCAPE.sub(_unescape, path) if "\\" in path else path


def root_names(roots: Sequence[Path]) -> list[tuple[str, ...]]:
    """What each root's paths begin with: its last few names, as few as tell the roots apart."""
    if len(roots) == 1:
        return [() if roots[0].is_dir() else (roots[0].name,)]
    wholes = [(*re.findall(r"\w+", root.drive), *root.parts[1:]) for root in roots]
    for length in range(1, max(map(len, wholes), default=0)):
        names = [whole[-length:] for whole in wholes]
        if not any(a == b[: len(a)] for a, b in permutations(names, 2)):
            return names
    return wholes


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    if found[0] == "\\" or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}"  # a line break; or half of a UTF-16 pair, which Windows allows


def _unescape(found: re.Match[str]) -> str:
    if found[2]:
        return chr(int(found[2], 16))
    return "\\" if found[1] == "5c" else chr(0xDC00 + int(found[1], 16))
