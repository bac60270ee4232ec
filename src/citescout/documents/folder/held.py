"""On Windows, a file can't be replaced or deleted while a virus scanner or an indexer reads it."""

import re
import sys
import time
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")

ON_WINDOWS = sys.platform == "win32"
WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""Seconds before each further try."""

_IN_TANTIVY = re.compile(
    r"""(?:os[ ]error|code:)[ ](?:5|32|33|1224)\b   # by number, since Windows translates the words
      | index[ ]writer[ ]was[ ]killed               # all that is said when a worker thread meets it
      | FileAlreadyExists                           # a leftover that couldn't be deleted
    """,
    re.VERBOSE,
)


def is_held(error: Exception) -> bool:
    """Whether the error may only mean that another program has a file open."""
    is_denied = isinstance(error, PermissionError) or isinstance(error.__cause__, PermissionError)
    return ON_WINDOWS and (is_denied or _IN_TANTIVY.search(str(error)) is not None)


def patiently(action: Callable[[], _T]) -> _T:
    """Call `action`, and again for a few seconds while a file is held. It must bear repeating."""
    for wait in WAITS:
        try:
            return action()
        except Exception as error:
            if not is_held(error):
                raise
        time.sleep(wait)
    return action()
