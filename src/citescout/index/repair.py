"""Looks after the store's files on disk: finds damage, and clears away what is of no more use."""

import json
import re
import shutil
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citescout.core.errors import CitescoutError
from citescout.documents import formats
from citescout.index.store import LAYOUT

_STORE_NAME = re.compile(r"v\d+(?:\.\d+)?")
_WORK_FILE = re.compile(r"[0-9a-f]{32}\..*|\.tmp.*")
_FULL = 1_000_000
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
        self._meta = self.directory / "meta.json"

    def exist(self) -> bool:
        return self._meta.is_file() or any(self.directory.glob("*.store"))

    def verify(self, *, everything: bool = False) -> None:
        """Raise `StoreError` if a file fails its checksum.

        Tantivy never touches a file after the commit that lists it, so as a rule it is enough to
        read those that are newer than the last commit.
        """
        with store_errors():
            committed = self._meta.stat().st_mtime_ns
            for name in self._committed_files():
                file = self.directory / name
                try:
                    if everything or file.stat().st_mtime_ns > committed:
                        _check(file)
                except FileNotFoundError:
                    if name in self._committed_files():  # else it was merged away just now
                        raise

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
            if self.directory.is_dir() and shutil.disk_usage(self.directory).free < _FULL:
                cause = "the disk is full"  # Tantivy says only that a thread failed
            raise StoreError(
                f"Can't write the index in {self.directory.parent}: {cause}. "
                "Make room there, or keep the index somewhere else."
            ) from error

    def discard(self) -> None:
        if self.directory.is_dir():
            self._meta.unlink(missing_ok=True)  # first, so that half a store is never opened
            shutil.rmtree(self.directory)

    def discard_other_versions(self) -> bool:
        """Whether there were any. Whatever else lies beside the store is not ours to delete."""
        others = [
            folder
            for folder in self.directory.parent.iterdir()
            if _STORE_NAME.fullmatch(folder.name) and folder != self.directory and folder.is_dir()
        ]
        for folder in others:
            shutil.rmtree(folder)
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
    content = memoryview(file.read_bytes())
    try:
        footer_length, _ = _TRAILER.unpack(content[-_TRAILER.size :])
        end = len(content) - _TRAILER.size - footer_length
        recorded = json.loads(bytes(content[end : -_TRAILER.size]))["crc"]
    except (struct.error, KeyError, TypeError, ValueError) as error:
        raise StoreError(f"{file.name} is cut short or garbled") from error
    if zlib.crc32(content[:end]) != recorded:
        raise StoreError(f"{file.name} fails its checksum")
