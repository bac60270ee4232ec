"""The docs on disk: which files there are, and what each holds now."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citescout.retrieval.errors import UnreadableError, UsageError

Stamp = tuple[int, int, int]
"""Size, modification time and change time. The last moves even when the others are preserved."""


@dataclass(frozen=True)
class Listing:
    files: dict[str, Stamp] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, for each path that can't be listed."""


class Folder:
    """The only way to the user's files. Paths are relative, with `/`."""

    def __init__(
        self, roots: Sequence[Path], *, include: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> None:
        if len(roots) != 1 or include or exclude:
            raise UsageError("Give exactly one docs folder, with no patterns.")
        self._root = roots[0].expanduser().resolve()
        if not self._root.is_dir():
            raise UsageError(f"There is no folder at {roots[0]}. Check the path to the docs.")

    def __str__(self) -> str:
        return str(self._root)

    @property
    def identity(self) -> str:
        """The same for any two folders that hold the same files under the same paths."""
        return str(self._root)

    def contains(self, location: Path) -> bool:
        return location.resolve().is_relative_to(self._root)

    def locate(self, path: str) -> Path:
        """Where `path` is on disk, or `UnreadableError` if it is not one of the docs."""
        location = (self._root / path).resolve()
        if not self.contains(location) or any(part.startswith(".") for part in path.split("/")):
            raise UnreadableError("not one of the documents")
        return location

    def read(self, path: str) -> bytes:
        try:
            return self.locate(path).read_bytes()
        except OSError as error:
            raise UnreadableError(error.strerror or str(error)) from error

    def walk(self) -> Listing:
        listing = Listing()
        pending = [""]
        while pending:
            prefix = pending.pop()
            try:
                entries = list(os.scandir(self._root / prefix))
            except OSError as error:
                listing.skipped[prefix] = error.strerror or str(error)
                continue
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                elif entry.is_file():
                    stat = entry.stat()
                    stamp = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
                    listing.files[prefix + entry.name] = stamp
        return listing
