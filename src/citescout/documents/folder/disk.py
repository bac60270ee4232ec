"""Opens the user's files without following a link, blocking on a pipe or reading without end."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path

from citescout.core import limits
from citescout.core.errors import UnavailableError, UnreadableError

Stamp = int
"""Differs when a file may have changed."""

READING = os.O_RDONLY | sum(
    getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY")
)
_HAS_INODES = os.name == "posix"  # a Windows directory listing reports none


def digest_of(content: bytes) -> str:
    return sha1(content, usedforsecurity=False).hexdigest()[:16]


def stamp_of(status: os.stat_result) -> Stamp:
    """The change time and inode move even when size and modification time are preserved."""
    inode = status.st_ino if _HAS_INODES else 0
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, inode))


@contextmanager
def scanning(location: str) -> Iterator[dict[str, os.DirEntry[str]]]:
    """A folder's entries by name. Through a descriptor, a `stat` needn't look up the whole path."""
    descriptor = os.open(location, READING) if os.scandir in os.supports_fd else None
    try:
        with os.scandir(location if descriptor is None else descriptor) as scan:
            yield {entry.name: entry for entry in scan}
    finally:
        if descriptor is not None:
            os.close(descriptor)


def read_file(location: str | Path, expected: Stamp | None = None) -> bytes | None:
    """A regular file's bytes; `None`, with nothing read, if its stamp is not the `expected`."""
    try:
        descriptor = os.open(location, READING)
        try:
            status = os.fstat(descriptor)
            if expected is not None and stamp_of(status) != expected:
                return None
            return _read(descriptor, status)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unavailable(error) from error


def unavailable(error: OSError) -> UnavailableError:
    return UnavailableError((error.strerror or str(error)).lower())


def _read(descriptor: int, status: os.stat_result) -> bytes:
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("not a regular file")
    if status.st_size <= limits.FILE_BYTES:
        content = os.read(descriptor, status.st_size + 1)
        if len(content) != status.st_size:  # it is being written, or the read fell short
            with open(descriptor, "rb", closefd=False) as file:
                content += file.read(limits.FILE_BYTES + 1 - len(content))
        if len(content) <= limits.FILE_BYTES:
            return content
    raise UnreadableError(f"larger than {limits.FILE_BYTES // limits.MEGABYTE} MB; split it up")
