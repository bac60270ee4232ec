"""Has ripgrep, where it is installed, do the scanning for a search that has no index."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence

from citescout.core.errors import UnreadableError, UsageError
from citescout.documents.folder import Folder
from citescout.documents.formats import EXTRACTED
from citescout.documents.formats.kinds import kind_of

SECONDS = 15.0
BATCH = 100 if os.name == "nt" else 500
"""Files to a command, which keeps it within the system's limit on arguments."""


def files_that_may_hold(text: str, folder: Folder, paths: Sequence[str]) -> Iterator[str]:
    """Those of `paths` that are worth reading for `text`, in order; without ripgrep, all.

    ripgrep is given the files by name, so it can't stray outside the docs. It sees bytes, so it
    looks only for the text's ASCII words, and keeps what may be UTF-16 or needs extracting.
    """
    program, words = shutil.which("rg"), re.findall(r"[A-Za-z0-9]+", text)
    deadline = time.monotonic() + SECONDS
    for start in range(0, len(paths), BATCH):
        batch = paths[start : start + BATCH]
        if program and words:
            batch = _scan(program, rf"(?-u){'.*'.join(words)}|\x00", folder, batch, deadline)
        for path in batch:
            if time.monotonic() > deadline:
                raise _too_slow()
            yield path


def _scan(
    program: str, pattern: str, folder: Folder, paths: Sequence[str], deadline: float
) -> list[str]:
    located = {}
    for path in paths:
        try:
            located[path] = os.fsencode(folder.locate(path))
        except UnreadableError:  # gone since the listing, so it holds no match
            continue
    if not located:
        return []
    flags = ["--no-config", "--files-with-matches", "--null", "--text", "--ignore-case"]
    try:
        done = subprocess.run(
            [program, *flags, "--regexp", pattern, "--", *located.values()],
            capture_output=True,
            timeout=max(deadline - time.monotonic(), 0),
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise _too_slow() from error
    if done.returncode > 1:  # it couldn't read some file, so its list may be short
        return list(located)
    found = set(done.stdout.split(b"\0"))
    return [path for path in located if located[path] in found or kind_of(path) in EXTRACTED]


def _too_slow() -> UsageError:
    return UsageError(f"The search took over {SECONDS:g} seconds. Narrow it with a glob.")
