"""Takes the names of files and symbols out of a commit message, leaving what it means."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

GAP = "…"

_TRAILER = re.compile(r"^(?:[A-Z][a-z]*(?:-\w+)+|Fixes|Closes|Refs?|Cc|Link): .*$", re.MULTILINE)
_CODE = re.compile(
    r"""
      ```(?s:.*?)``` | `[^`\n]+`
    | \b\w+://\S+
    | [\w.-]*\w(?:[/\\][\w.-]*\w)+/?      # a path
    | \b\w{2,}(?:(?:\.|::)[A-Za-z_]\w*)+(?:\(\))?  # a file with its ending, or a qualified name
    | \b\w+\(\)
    | \b\w*_\w+
    | \b[A-Za-z]*[a-z][A-Z]\w*            # camelCase
    """,
    re.VERBOSE,
)
_DEFINITION = re.compile(
    r"^(?:[-+]|@@.*@@ )\s*(?:\w+ )*?"
    r"(?:def|class|function|func|fn|struct|enum|interface|trait) +(?:\([^)]*\) *)?(\w{3,})",
    re.MULTILINE,
)
_CONSTANT = re.compile(r"^[-+]\s*(?:#?\w+ )*([A-Z][A-Z\d]{2,})\b\s*[=:\d]", re.MULTILINE)
_BETWEEN_WORDS = re.compile(r"[-_ ]+|(?<=[a-z])(?=[A-Z])")


def scrub(message: str, paths: Iterable[str], patch: str) -> str:
    """Removes whatever looks like code, and plain words that name what the commit changed."""
    stems = {PurePosixPath(path).name.strip("._").partition(".")[0] for path in paths}
    symbols = {*_DEFINITION.findall(patch), *_CONSTANT.findall(patch)}
    names = sorted(filter(None, stems | symbols), key=len, reverse=True)
    text = _CODE.sub(GAP, _TRAILER.sub("", message))
    if names:
        text = re.sub(
            rf"\b(?:{'|'.join(map(_spellings, names))})\b", GAP, text, flags=re.IGNORECASE
        )
    return re.sub(rf"{GAP}(?:[ ,]*{GAP})+", GAP, " ".join(text.split()))


def _spellings(name: str) -> str:
    """`token-bucket.js` is named by "token bucket" too."""
    return "[-_ ]?".join(map(re.escape, filter(None, _BETWEEN_WORDS.split(name)))) or re.escape(
        name
    )
