"""Reads a git repository's history. Nothing in the repository is changed or run."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from citescout.core.errors import CitescoutError, UsageError

LARGEST_FILE = 1_000_000
"""Bytes. What is larger is data or generated, and would be stored again for every change."""


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    message: str


class Repository:
    def __init__(self, folder: Path) -> None:
        if shutil.which("git") is None:
            raise CitescoutError("git is not installed. Install it, and try again.")
        self._folder = folder
        self._written: dict[bytes, Path] = {}

    def commits(self, revision: str) -> Iterator[Commit]:
        """Those with exactly one parent, newest first."""
        only = ("--min-parents=1", "--max-parents=1", "--no-show-signature", "--encoding=UTF-8")
        log = self._git("log", "-z", *only, "--format=%H %P %B", "--end-of-options", revision, "--")
        for entry in filter(None, log.decode(errors="replace").split("\0")):
            yield Commit(*entry.split(" ", 2))

    def changes(self, commit: Commit) -> dict[str, str]:
        """Each path's status: `A`dded, `M`odified, `D`eleted and so on."""
        listed = self._git("diff-tree", "-r", "-z", "--name-status", commit.parent, commit.id)
        parts = list(map(os.fsdecode, listed.split(b"\0")[:-1]))
        return dict(zip(parts[1::2], parts[::2], strict=True))

    def patch(self, commit: Commit) -> str:
        """The changes to files that existed before."""
        plain = ("--no-ext-diff", "--no-textconv", "--unified=0", "--diff-filter=a")
        return self._git("diff-tree", *plain, commit.parent, commit.id).decode(errors="replace")

    def export(self, commit_id: str, target: Path) -> None:
        """Write the commit's regular files. One that an earlier export holds is linked to that."""
        missing: list[tuple[bytes, Path]] = []
        target.mkdir(parents=True)
        listing = self._git("ls-tree", "-r", "-z", "-l", "--full-tree", commit_id)
        for entry in listing.split(b"\0")[:-1]:
            about, _, name = entry.partition(b"\t")
            mode, _, blob, size = about.split()
            path = Path(os.fsdecode(name))
            strays = path.anchor or {"..", ".git"} & {part.lower() for part in path.parts}
            if mode.startswith(b"100") and int(size) <= LARGEST_FILE and not strays:
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                if not self._link(blob, target / path):
                    missing.append((blob, target / path))
        request = b"".join(blob + b"\n" for blob, _ in missing)
        contents = BytesIO(self._git("cat-file", "--batch", request=request))
        for blob, file in missing:
            length = int(contents.readline().split()[2])
            file.unlink(missing_ok=True)  # where case doesn't count, it may be a link already
            file.write_bytes(contents.read(length + 1)[:-1])
            self._written[blob] = file

    def _link(self, blob: bytes, file: Path) -> bool:
        try:
            file.hardlink_to(self._written[blob])
        except (KeyError, OSError):  # not written yet, removed since, or a disk without links
            return False
        return True

    def _git(self, *arguments: str, request: bytes = b"") -> bytes:
        command = ["git", "-C", str(self._folder), *arguments]
        done = subprocess.run(command, input=request, capture_output=True, check=False)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise UsageError(f"git can't read {self._folder} ({reason}). Check the path and --rev.")
        return done.stdout
