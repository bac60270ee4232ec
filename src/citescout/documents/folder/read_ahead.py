"""Has the disk fetch many files at once, while the files before them are being worked on."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from citescout.documents.folder.disk import READING

_AHEAD = 64
_BYTES = 1_000_000
"""Of each file. The system reads ahead by itself within a longer one."""


def reading_ahead(paths: Sequence[str], place: Callable[[str], str]) -> Iterator[str]:
    """The paths, in order. While their files turn out to be in memory, nothing is fetched."""
    if sys.platform != "linux":
        yield from paths
        return
    from resource import RUSAGE_THREAD, getrusage

    fetched = getrusage(RUSAGE_THREAD).ru_inblock
    for start in range(0, len(paths), _AHEAD):
        before, fetched = fetched, getrusage(RUSAGE_THREAD).ru_inblock
        if fetched > before:
            for path in paths[start + _AHEAD : start + 2 * _AHEAD]:
                with suppress(OSError):  # reading it will say what is wrong
                    descriptor = os.open(place(path), READING)
                    try:
                        os.posix_fadvise(descriptor, 0, _BYTES, os.POSIX_FADV_WILLNEED)
                    finally:
                        os.close(descriptor)
        yield from paths[start : start + _AHEAD]
