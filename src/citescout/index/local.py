"""Keeps a store in step with a folder, through edits, crashes and other processes."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock
from typing import TypeVar

from citescout.config.dirs import cache_dir
from citescout.core.errors import UnreadableError, UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.cache import Documents
from citescout.documents.disk import digest_of
from citescout.documents.filters import Filters, narrowed
from citescout.documents.folder import Folder, Listing
from citescout.index.manifest import Manifest
from citescout.index.metadata import Metadata
from citescout.index.repair import StoreError, StoreFiles, store_errors
from citescout.index.store import Store
from citescout.index.update import Update

_T = TypeVar("_T")

PATIENCE_SECONDS = 5.0
"""How long a question waits for somebody else's indexing before it makes do with what there is."""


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
    pending: int = 0
    """Files added, changed or deleted that the index has yet to take in."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The rule, for each file or folder (ending in `/`) that is kept out on purpose."""
    remarks: dict[str, str] = field(default_factory=dict)
    """For each searchable file whose encoding was guessed, or of which a part has no text."""
    as_of: str | None = None
    """For a shared index, when its folder was last read, in ISO 8601."""


class Index:
    """Safe to share between threads and processes. Only a writer takes the lock."""

    def __init__(self, folder: Folder, index_dir: Path | None = None) -> None:
        self._folder = folder
        parent = (index_dir or cache_dir() / "indexes").expanduser().absolute()
        self.directory = parent / digest_of(folder.identity.encode())
        if index_dir and folder.contains(self.directory):
            raise UsageError(f"The index can't be kept inside {folder}. Choose another place.")
        self.documents = Documents(self.directory / "extracted")
        self.metadata = Metadata(folder)
        self._files = StoreFiles(self.directory)
        self._state = RLock()  # over the next four
        self._store: Store | None = None
        self._encoded: bytes | None = None
        self._manifest = Manifest()
        self._notices: list[str] = []
        self._suspects: set[str] = set()  # seen to have changed, whatever their stamps say

    @property
    def store(self) -> Store:
        """Ask for it each time: a rebuild replaces it."""
        if self._store is None and not self._catch_up():
            with self._turn(unwatched, insist=False) as ours:
                if ours:
                    self._prepare(thorough=False)
        assert self._store is not None  # a turn is given up only if there is a store to use
        return self._store

    def paths(self) -> list[str]:
        """The indexed files, in order."""
        return sorted(self._known().digests)

    def within(self, filters: Filters) -> list[str]:
        """The paths that pass, of which there must be some."""
        return narrowed(filters, self.paths())

    def digest(self, path: str) -> str:
        """Of the content that was indexed for a path; empty if none was."""
        return self._known().digests.get(path, "")

    def description(self, passage: Passage) -> str:
        """What the metadata says of the passage or its file, as of the last refresh."""
        return self.metadata.description(passage, self.digest(passage.path))

    def is_current(self, path: str) -> bool:
        """Whether the file still holds exactly what was indexed."""
        digest = self._known().digests.get(path)
        try:
            if digest is None or digest == digest_of(self._folder.read(path)):
                return digest is not None
        except UnreadableError:
            return False
        with self._state:
            self._suspects.add(path)
        return False

    def report(self) -> IndexReport:
        """What is indexed and what is pending. Nothing is written, not even to repair."""
        listing = self._folder.walk()
        if self._catch_up() or not self._files.exist():
            return self._report(listing)
        notice = "The index is damaged. The next search or indexing will rebuild it."
        return IndexReport(0, 0, notices=(notice,), pending=len(listing.files))

    def refresh(
        self, progress: Progress = unwatched, *, insist: bool = False, thorough: bool = False
    ) -> IndexReport:
        """Index what was added or changed, and forget what is gone.

        If another writer is busy or the disk is full, and there is something to search, this
        returns with a notice and files `pending`; with `insist` it waits, or raises. `thorough`
        trusts nothing: it reads every file again, refused ones too, and checks the store's sums.
        """
        usable = not thorough and self._catch_up()
        listing = self._folder.walk()
        if (
            usable
            and not self._suspects
            and not self._renoted()
            and listing.files == self._manifest.stamps
        ):
            return self._tell(self._report(listing))
        try:
            with self._turn(progress, insist=insist) as ours:
                if ours:
                    return self._tell(self._update(listing, progress, thorough=thorough))
            trouble = "Another process or thread is indexing."
        except StoreError as error:
            if insist or not self._is_searchable():
                raise
            trouble = str(error)
        report = self._report(listing)
        notice = f"{trouble} New or changed files not yet searched: {report.pending:,}."
        return self._tell(replace(report, notices=(notice,) if report.pending else ()))

    def guarded(self, use: Callable[[], _T]) -> _T:
        """Call `use`. If it trips over damage in the store, rebuild that and call it again."""
        try:
            with store_errors():
                return use()
        except StoreError:
            if self._catch_up(thorough=True):
                raise
        notices = self.refresh(insist=True, thorough=True).notices
        with self._state:
            self._notices += notices  # for the next report, which somebody will show
        return use()

    def _update(self, listing: Listing, progress: Progress, *, thorough: bool) -> IndexReport:
        seen = self._manifest
        store = self._prepare(thorough=thorough)
        before = self._manifest
        if before is not seen:  # somebody else has indexed, perhaps from a newer listing
            listing = self._folder.walk()
        with self._state:
            suspects, self._suspects = self._suspects | self._renoted(), set()
        pending = [
            path
            for path, stamp in listing.files.items()
            if thorough or before.stamps.get(path) != stamp or path in suspects
        ]
        self._folder.settle(listing, pending)
        update = Update(self._folder, self.documents, self.metadata, store, before)
        update.run(listing, sorted(pending), progress)
        self._load()
        old, new = before.digests, self._manifest.digests
        return replace(
            self._report(listing, update.failed),
            added=len(new.keys() - old.keys()),
            changed=sum(old[path] != new[path] for path in pending if path in old and path in new),
            removed=len(old.keys() - new.keys()),
        )

    def _renoted(self) -> set[str]:
        """The indexed files whose metadata has changed since."""
        differing = self.metadata.versions().items() ^ self._manifest.noted.items()
        return {path for path, _ in differing if path in self._manifest.digests}

    def _prepare(self, *, thorough: bool) -> Store:
        """With the lock held: open the store, making a new one if need be."""
        if not self._catch_up(thorough=thorough):
            with self._state:
                if self._files.exist():
                    self._notices.append("The index was damaged, so it was rebuilt.")
                if self._files.discard_other_versions():
                    self._notices.append("The index was from another version, so it was rebuilt.")
                self._files.discard()
                self._store = Store(self._files.directory)
                self._load()
        self._files.sweep()
        return self.store

    def _catch_up(self, *, thorough: bool = False) -> bool:
        """See what has been committed. False if there is no store, or it is damaged."""
        try:
            with store_errors():
                self._files.verify(everything=thorough)
                self._load()
        except StoreError:
            return False
        return True

    def _load(self) -> None:
        with self._state:
            store = self._store or Store(self._files.directory)
            store.reload()
            encoded = store.manifest()
            if encoded != self._encoded:
                self._manifest = Manifest.decode(encoded) if encoded else Manifest()
            self._store, self._encoded = store, encoded

    def _known(self) -> Manifest:
        if self._store is None:
            self._catch_up()
        return self._manifest

    def _is_searchable(self) -> bool:
        return self._catch_up() and any(self._manifest.passages.values())

    @contextmanager
    def _turn(self, progress: Progress, *, insist: bool) -> Iterator[bool]:
        """Hold the writer's lock; or yield False, if it is better to search than to wait on."""
        from filelock import FileLock, Timeout  # slow to import, and most refreshes write nothing

        lock, deadline = FileLock(self.directory / "lock"), time.monotonic() + PATIENCE_SECONDS
        try:
            with self._files.explaining():
                self.directory.mkdir(parents=True, exist_ok=True)
                while not lock.is_locked:
                    try:
                        lock.acquire(timeout=0.25, poll_interval=0.02)
                    except Timeout:
                        if not insist and time.monotonic() >= deadline and self._is_searchable():
                            break
                        progress("Waiting for other indexing", 0, 1)
                yield lock.is_locked
        except StoreError:
            if lock.is_locked and self._catch_up():
                self._files.sweep()  # don't leave a full disk full
            raise
        finally:
            lock.release()

    def _report(self, listing: Listing, failed: Mapping[str, str] | None = None) -> IndexReport:
        manifest, failed = self._manifest, failed or {}
        behind: set[str] = set()
        if listing.files != manifest.stamps:
            behind = {path for path, _ in listing.files.items() ^ manifest.stamps.items()}
        refused = {path: why for path, why in manifest.refused.items() if path not in behind}
        return IndexReport(
            files=len(manifest.digests),
            passages=sum(manifest.passages.values()),
            skipped=dict(sorted({**listing.skipped, **refused, **failed}.items())),
            pending=len(behind - failed.keys()),
            left_out=dict(sorted(listing.left_out.items())),
            remarks=dict(manifest.remarks),
        )

    def _tell(self, report: IndexReport) -> IndexReport:
        with self._state:
            notices, self._notices = self._notices, []
        return replace(report, notices=(*notices, *self.metadata.notices(), *report.notices))
