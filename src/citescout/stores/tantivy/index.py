"""Keeps a store in step with a folder, through edits, crashes and other processes."""

import time
from collections.abc import Callable, Container, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from threading import RLock
from typing import TypeVar

from citescout.config.dirs import cache_dir
from citescout.core.errors import UnreadableError, UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.cache import Documents
from citescout.documents.filters import Filters, passing
from citescout.documents.folder import Folder, Listing
from citescout.documents.folder.disk import digest_of
from citescout.documents.folder.held import is_held, patiently
from citescout.documents.scope import Scope
from citescout.stores.manifest import Manifest
from citescout.stores.metadata import Metadata
from citescout.stores.missing_includes import with_missing_includes
from citescout.stores.protocol import allowed
from citescout.stores.report import IndexReport, held_up, report_of
from citescout.stores.tantivy import siblings
from citescout.stores.tantivy.read_only import Copies, is_read_only
from citescout.stores.tantivy.repair import StoreError, StoreFiles, store_errors
from citescout.stores.tantivy.store import Store
from citescout.stores.tantivy.update import Update
from citescout.stores.tantivy.vector_cache import DamagedVectorsError, VectorCache

_T = TypeVar("_T")

PATIENCE_SECONDS = 5.0
"""How long a question waits for somebody else's indexing before it makes do with what there is."""


class Index:
    """The `DocumentIndex` on disk, which processes may share. Only a writer takes the lock."""

    as_of = None

    def __init__(self, folder: Folder, index_dir: Path | None = None) -> None:
        self.folder, self._index_dir = folder, index_dir
        parent = (index_dir or cache_dir() / "indexes").expanduser().absolute()
        self.directory = parent / digest_of(folder.identity.encode())
        if index_dir and folder.contains(self.directory):
            raise UsageError(f"The index can't be kept inside {folder}. Choose another place.")
        self.documents = Documents(folder, self.directory / "extracted")
        self.metadata = Metadata(folder)
        self._files = StoreFiles(self.directory)
        self._copies = Copies(folder)
        self._state = RLock()  # over the next four
        self._store: Store | None = None
        self._encoded: bytes | None = None
        self._manifest = Manifest()
        self._notices: list[str] = []
        self._suspects: set[str] = set()  # seen to have changed, whatever their stamps say

    @property
    def location(self) -> str:
        return str(self.directory)

    @property
    def is_read_only(self) -> bool:
        """If so, it is searched as it was built, and a refresh only tells what has changed."""
        return is_read_only(self._files.directory)

    @property
    def store(self) -> Store:
        """Ask for it each time: a rebuild replaces it."""
        if self._store is None and self.is_read_only:
            self._load_as_built()
        elif self._store is None and not self._catch_up():
            with self._turn(unwatched, insist=False) as ours:
                if ours:
                    self._prepare(thorough=False)
        assert self._store is not None  # a turn is given up only if there is a store to use
        return self._store

    def paths(self) -> list[str]:
        """The indexed files, in order."""
        return sorted(self._known().digests)

    def within(self, scope: Scope, filters: Filters) -> list[str] | None:
        return allowed(scope, filters, self.paths()) if scope.is_limited or filters else None

    def within_file(self, path: str) -> list[str]:
        return [path]

    def sample(self, scope: Scope, filters: Filters) -> tuple[int, list[str]]:
        paths = passing(filters, filter(scope.allows, self.paths()))
        return len(paths), paths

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
            if digest is None or digest == digest_of(self.folder.read(path)):
                return digest is not None
        except UnreadableError:
            return False
        with self._state:
            self._suspects.add(path)
        return False

    def freshness(self) -> Callable[[Passage], bool]:
        version, is_current = self.store.version(), cache(self.is_current)
        # If another thread indexes meanwhile, a file that is current may be a newer one.
        return lambda passage: (
            is_current(passage.path)
            and (self.store.version() == version or self.store.passage(passage.id) is not None)
        )

    def report(self) -> IndexReport:
        """What is indexed and what is pending. Nothing is written, not even to repair."""
        if self.is_read_only and self._files.exist():
            report = self._report_as_built()
        else:
            usable, listing = self._look()
            if not usable and self._files.exist():
                notice = "The index is damaged. The next search or indexing will rebuild it."
                return IndexReport(0, 0, notices=(notice,), pending=len(listing.files))
            report = report_of(listing, self._manifest)
        return with_missing_includes(report, self.folder, sorted(self._manifest.digests))

    def refresh(
        self, progress: Progress = unwatched, *, insist: bool = False, thorough: bool = False
    ) -> IndexReport:
        """Index what was added or changed, and forget what is gone.

        If another writer is busy or the disk is full or read-only, and there is something to
        search, this returns with a notice and files `pending`; with `insist` it waits, or raises.
        `thorough` trusts nothing: it reads every file again, and checks the store's sums.
        """
        if self.is_read_only:
            report = self._report_as_built(thorough=thorough)
            if insist and report.pending:
                raise StoreError(f"{report.notices[0]} Index where it can be written.")
            return self._tell(report)
        usable, listing = self._look()
        if (
            usable
            and not thorough
            and not self._suspects
            and not self._renoted()
            and listing.files == self._manifest.stamps
        ):
            return self._tell(report_of(listing, self._manifest))
        try:
            with self._turn(progress, insist=insist) as ours:
                if ours:
                    return self._tell(self._update(listing, progress, thorough=thorough))
            trouble = "Another process or thread is indexing."
        except StoreError as error:
            if insist or not self._is_searchable():
                raise
            trouble = str(error)
        return self._tell(held_up(report_of(listing, self._manifest), trouble))

    def purge(self, progress: Progress = unwatched) -> None:
        """A refresh only keeps old text from being found. This erases it, from other indexes too.

        Those of the same files lose what has changed or gone, and what these rules now keep out.
        Whatever they still want, their next refresh takes in again.
        """
        if not self.is_read_only:
            self._erase(progress)
        for folder in siblings.overlapping(self.directory, self.folder):
            other = Index(folder, self._index_dir)
            wanted = self._known().digests if self.folder.replaces(folder) else None
            other._erase(progress, partial(other._forget_stale, wanted))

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

    def _look(self) -> tuple[bool, Listing]:
        """`_catch_up`, and a walk. The checksums are summed on another core meanwhile."""
        commit = self._files.last_commit()
        with ThreadPoolExecutor(1, thread_name_prefix="checksums") as worker:
            usable, listing = worker.submit(self._catch_up), self.folder.walk()
        if self._files.last_commit() != commit:  # the listing must not be older than the manifest
            listing = self.folder.walk()
        return usable.result(), listing

    def _erase(self, progress: Progress, forget: Callable[[], None] = lambda: None) -> None:
        with self._turn(progress, insist=True):
            self._files.discard_other_versions()
            if not self._catch_up():
                self._files.discard()
                self.documents.keep_only(())
                return
            forget()
            while patiently(lambda: self._next_update().erase_removed(progress)):
                pass  # again only if two passages have one id
            self.documents.keep_only(set(self._manifest.digests.values()))
            for file in self.directory.glob("*vectors.sqlite"):
                with suppress(DamagedVectorsError):  # which has deleted the file
                    VectorCache(file).keep_only(self.store.contents().keys())

    def _forget_stale(self, wanted: Container[str] | None) -> None:
        now, known = self.folder.walk().files, self._manifest
        kept = {
            path: stamp
            for path, stamp in known.stamps.items()
            if path in now
            and (wanted is None or path in wanted or path in known.refused)
            and (now[path] == stamp or self.is_current(path))
        }
        self._write(Listing(kept), [], unwatched)

    def _next_update(self) -> Update:
        self._load()
        self._files.sweep()
        return Update(self.folder, self.documents, self.metadata, self.store, self._manifest)

    def _update(self, listing: Listing, progress: Progress, *, thorough: bool) -> IndexReport:
        seen = self._manifest
        self._prepare(thorough=thorough)
        before = self._manifest
        if before is not seen:  # somebody else has indexed, perhaps from a newer listing
            listing = self.folder.walk()
        with self._state:
            suspects, self._suspects = self._suspects | self._renoted(), set()
        pending = [
            path
            for path, stamp in listing.files.items()
            if thorough or before.stamps.get(path) != stamp or path in suspects
        ]
        self.folder.settle(listing, pending)
        failed = self._write(listing, sorted(pending), progress)
        self._load()
        old, new = before.digests, self._manifest.digests
        return replace(
            report_of(listing, self._manifest, failed),
            added=len(new.keys() - old.keys()),
            changed=sum(old[path] != new[path] for path in pending if path in old and path in new),
            removed=len(old.keys() - new.keys()),
        )

    def _write(self, listing: Listing, pending: list[str], progress: Progress) -> Mapping[str, str]:
        """A writer that met a held file is spent, so a new one carries on from the last commit."""

        def attempt() -> Mapping[str, str]:
            update = self._next_update()
            update.run(listing, pending, progress)
            return update.failed

        while True:
            version = self.store.version()
            try:
                return patiently(attempt)
            except (OSError, ValueError) as error:
                if not is_held(error) or self.store.version() == version:  # else it is getting on
                    raise

    def _report_as_built(self, *, thorough: bool = False) -> IndexReport:
        self._load_as_built(thorough=thorough)
        with self._state:
            manifest, suspects = self._manifest, set(self._suspects)
        doubted = manifest.stamps if thorough else suspects
        listing = self._copies.restamped(self.folder.walk(), manifest, doubted)
        return held_up(report_of(listing, manifest), f"The index in {self.directory} is read-only.")

    def _load_as_built(self, *, thorough: bool = False) -> None:
        with self._files.explaining_read_only():
            self._files.verify(everything=thorough)
            self._load()

    def _renoted(self) -> set[str]:
        """The indexed files whose metadata has changed since."""
        differing = self.metadata.versions().items() ^ self._manifest.noted.items()
        return {path for path, _ in differing if path in self._manifest.digests}

    def _prepare(self, *, thorough: bool) -> None:
        """With the lock held: open the store, making a new one if need be."""
        if not self._catch_up(thorough=thorough):
            with self._state:
                if self._files.exist():
                    self._notices.append("The index was damaged, so it was rebuilt.")
                if self._files.discard_other_versions():
                    self._notices.append("The index was from another version, so it was rebuilt.")
                self._files.discard()
                siblings.label(self.directory, self.folder)
                self._store = patiently(lambda: Store(self._files.directory))
                self._load()

    def _catch_up(self, *, thorough: bool = False) -> bool:
        """See what has been committed. False if there is no store, or it is damaged."""
        try:
            with store_errors():
                patiently(lambda: self._files.verify(everything=thorough))
                patiently(self._load)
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

    def _tell(self, report: IndexReport) -> IndexReport:
        with self._state:
            notices, self._notices = self._notices, []
        return replace(report, notices=(*notices, *self.metadata.notices(), *report.notices))
