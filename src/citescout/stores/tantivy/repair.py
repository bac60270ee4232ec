"""Looks after the store's files on disk: finds damage, and clears away what is of no more use."""

import json
import os
import re
import shutil
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from citescout.core.errors import CitescoutError
from citescout.documents import formats
from citescout.documents.folder.disk import Stamp, stamp_of
from citescout.documents.folder.held import is_held, patiently
from citescout.stores.tantivy.store import LAYOUT, META

_STORE_NAME = re.compile(r"v\d+(?:\.\d+)?")
_WORK_FILE = re.compile(r"[0-9a-f]{32}\..*|\.tmp.*")
_FULL = 1_000_000
_SMALL, _TRUSTED_SECONDS = 250_000, 60.0
"""A file of under so many bytes is summed at every look, and a larger one only so often."""
_CHUNK = 4_000_000
_COMPONENTS = ("idx", "pos", "term", "store", "fast", "fieldnorm")
_TRAILER = struct.Struct("<II")  # the length of the footer before it, and a magic number


class StoreError(CitescoutError):
    """Tantivy, or the disk under it, failed."""


@contextmanager
def store_errors() -> Iterator[None]:
    """Tantivy reports all trouble as `ValueError`, or as a panic, which is no `Exception`."""
    try:
        yield
    except CitescoutError:
        raise
    except BaseException as error:
        if isinstance(error, OSError | ValueError) or type(error).__name__ == "PanicException":
            raise StoreError(str(error)) from error
        raise


class StoreFiles:
    """The folder of the current store. Only the holder of the index's lock may change it."""

    def __init__(self, parent: Path) -> None:
        self.directory = parent / f"v{LAYOUT}.{formats.VERSION}"
        self._meta = self.directory / META
        self._trusted_until: dict[Stamp, float] = {}

    def exist(self) -> bool:
        return self._meta.is_file() or any(self.directory.glob("*.store"))

    def last_commit(self) -> bytes:
        try:
            return self._meta.read_bytes()
        except OSError:  # `verify` says what is wrong
            return b""

    def verify(self, *, everything: bool = False) -> None:
        """Raise `StoreError` if a file fails its checksum.

        Tantivy doesn't check as it reads, so a damaged word is simply not found. A fault of the
        disk leaves a file's times as they were, so all of it is summed. That is fast.
        """
        with store_errors():
            now, trusted = time.monotonic(), {}
            for name in self._committed_files():
                file = self.directory / name
                try:
                    stamp = stamp_of(status := file.stat())
                    until = self._trusted_until.get(stamp, now)
                    if everything or until <= now or status.st_size < _SMALL:
                        self._trusted_until.pop(stamp, None)
                        _check(file)
                        until = now + _TRUSTED_SECONDS
                    trusted[stamp] = until
                except FileNotFoundError:
                    if name in self._committed_files():  # else it was merged away just now
                        raise
            self._trusted_until = trusted

    def sweep(self) -> None:
        """Delete what a failed writer left: it takes room, and Tantivy can't write over it."""
        committed = set(self._committed_files())
        for file in self.directory.iterdir():
            if _WORK_FILE.fullmatch(file.name) and file.name not in committed:
                with suppress(PermissionError):  # Windows, while a reader still has it mapped
                    file.unlink()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a failure to write into advice."""
        try:
            with store_errors():
                yield
        except StoreError as error:
            cause = str(error).rstrip(".")
            advice = "Make room there, or keep the index somewhere else."
            if self.directory.is_dir() and shutil.disk_usage(self.directory).free < _FULL:
                cause = "the disk is full"  # Tantivy says only that a thread failed
            elif is_held(error):
                advice = (
                    "Another program, such as a virus scanner, may be holding its files. "
                    "Try again, or exclude that folder from scanning."
                )
            place = self.directory.parent
            raise StoreError(f"Can't write the index in {place}: {cause}. {advice}") from error

    @contextmanager
    def explaining_read_only(self) -> Iterator[None]:
        """Turn a failure to open an index that can't be rebuilt into advice."""
        try:
            with store_errors():
                yield
        except StoreError as error:
            if isinstance(error.__cause__, FileNotFoundError) and not self.exist():
                raise StoreError(
                    f"There is no index of these docs in {self.directory.parent.parent}, which is "
                    "read-only. Build it with the same path to the docs, the same --include and "
                    "--exclude and the same install, or give a writable --index-dir."
                ) from error
            raise StoreError(
                f"Can't open the read-only index in {self.directory.parent}: "
                f"{str(error).rstrip('.')}. It must be whole and readable, and needs a writable "
                "temporary folder. Build it again, or give a writable --index-dir."
            ) from error

    def discard(self) -> None:
        if self.directory.is_dir():
            # First, so that half a store is never opened.
            patiently(partial(self._meta.unlink, missing_ok=True))
            patiently(partial(shutil.rmtree, self.directory))

    def discard_other_versions(self) -> bool:
        """Whether there were any. Whatever else lies beside the store is not ours to delete."""
        others = [
            folder
            for folder in self.directory.parent.iterdir()
            if _STORE_NAME.fullmatch(folder.name) and folder != self.directory and folder.is_dir()
        ]
        for folder in others:
            patiently(partial(shutil.rmtree, folder))
        return bool(others)

    def _committed_files(self) -> list[str]:
        names = []
        try:
            for segment in json.loads(self._meta.read_bytes())["segments"]:
                stem = segment["segment_id"].replace("-", "")
                names += [f"{stem}.{component}" for component in _COMPONENTS]
                if deletes := segment.get("deletes"):
                    names.append(f"{stem}.{deletes['opstamp']}.del")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise StoreError("meta.json is garbled") from error
        return names


def _check(file: Path) -> None:
    with file.open("rb") as content:
        try:
            size = content.seek(0, os.SEEK_END)
            content.seek(max(0, size - _TRAILER.size))
            footer_length, _ = _TRAILER.unpack(content.read())
            end = content.seek(max(0, size - _TRAILER.size - footer_length))
            recorded = json.loads(content.read(min(footer_length, _CHUNK)))["crc"]
        except (struct.error, KeyError, TypeError, ValueError) as error:
            raise StoreError(f"{file.name} is cut short or garbled") from error
        content.seek(0)
        summed = 0
        for start in range(0, end, _CHUNK):
            summed = zlib.crc32(content.read(min(_CHUNK, end - start)), summed)
    if summed != recorded:
        raise StoreError(f"{file.name} fails its checksum")
