"""Keeps a store in step with a folder."""

import json
from dataclasses import dataclass, field
from hashlib import sha1
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from citescout.retrieval.errors import UnreadableError, UsageError
from citescout.retrieval.folder import Folder, Stamp
from citescout.retrieval.formats import read_document
from citescout.retrieval.places import cache_dir
from citescout.retrieval.progress import Progress, unwatched
from citescout.retrieval.splitting import split
from citescout.retrieval.store import LAYOUT, Batch, Store


@dataclass(frozen=True)
class IndexReport:
    """What the index holds, and what one refresh changed."""

    files: int
    passages: int
    added: int = 0
    changed: int = 0
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, for each file that is not searchable."""
    notices: tuple[str, ...] = ()
    """Anything else that the user should be told."""


class _Entry(NamedTuple):
    stamp: Stamp
    digest: str
    passages: int


class Index:
    def __init__(self, folder: Folder, index_dir: Path | None = None) -> None:
        self._folder = folder
        name = _digest(folder.identity.encode(errors="surrogatepass"))
        self.directory = (index_dir or cache_dir() / "indexes").expanduser() / name
        if folder.contains(self.directory) and index_dir:
            raise UsageError(f"The index can't be kept inside {folder}. Choose another place.")
        self.store = Store(self.directory / f"v{LAYOUT}")
        self._lock = FileLock(self.directory / "lock")
        self._entries = self._read_manifest()

    def paths(self) -> list[str]:
        """The indexed files, in order."""
        return sorted(self._entries)

    def is_current(self, path: str) -> bool:
        """Whether the file still holds exactly what was indexed."""
        entry = self._entries.get(path)
        try:
            return entry is not None and entry.digest == _digest(self._folder.read(path))
        except UnreadableError:
            return False

    def refresh(self, progress: Progress = unwatched) -> IndexReport:
        """Index what was added or changed, and forget what is gone."""
        with self._lock:
            self.store.reload()
            before = self._read_manifest()
            listing = self._folder.walk()
            entries = {p: e for p, e in before.items() if listing.files.get(p) == e.stamp}
            pending = [path for path in listing.files if path not in entries]
            skipped = dict(listing.skipped)
            if pending or len(entries) < len(before):
                with self.store.writing() as batch:
                    for path in before.keys() - entries.keys():
                        batch.remove(path)
                    for done, path in enumerate(pending, 1):
                        try:
                            entries[path] = self._add(batch, path, listing.files[path])
                        except UnreadableError as error:
                            skipped[path] = str(error)
                        progress("Indexing", done, len(pending))
                    batch.commit(json.dumps(entries).encode())
            self._entries = entries
        return IndexReport(
            files=len(entries),
            passages=sum(entry.passages for entry in entries.values()),
            added=len(entries.keys() - before.keys()),
            changed=sum(path in before and path in entries for path in pending),
            removed=len(before.keys() - entries.keys()),
            skipped=skipped,
        )

    def _add(self, batch: Batch, path: str, stamp: Stamp) -> _Entry:
        content = self._folder.read(path)
        passages = split(read_document(path, content))
        batch.add(passages)
        return _Entry(stamp, _digest(content), len(passages))

    def _read_manifest(self) -> dict[str, _Entry]:
        rows = json.loads(self.store.manifest() or "{}")
        return {path: _Entry(tuple(stamp), *rest) for path, (stamp, *rest) in rows.items()}


def _digest(content: bytes) -> str:
    return sha1(content, usedforsecurity=False).hexdigest()[:16]
