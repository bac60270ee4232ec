"""One pass of indexing, committed as it goes so that an interruption loses little."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import groupby
from operator import attrgetter

from citescout.core.errors import UnavailableError, UnreadableError
from citescout.core.progress import Progress
from citescout.documents.cache import Documents
from citescout.documents.folder import Folder, Listing
from citescout.documents.folder.disk import Stamp, digest_of
from citescout.documents.structure.splitting import split
from citescout.stores.manifest import Manifest
from citescout.stores.metadata import Metadata
from citescout.stores.tantivy.store import Batch, Store

CHECKPOINT_SECONDS = 15.0
"""Between commits. Each stalls the writer and adds a segment, so they are not made more often."""


class Update:
    """The caller holds the index's lock. Nothing is written unless something has changed."""

    def __init__(
        self,
        folder: Folder,
        documents: Documents,
        metadata: Metadata,
        store: Store,
        manifest: Manifest,
    ) -> None:
        self._folder, self._documents, self._store = folder, documents, store
        self._metadata, self._noted = metadata, metadata.versions()
        self._manifest = manifest.copy()
        self._writing = ExitStack()
        self._batch: Batch | None = None
        self._uncommitted = False
        self.failed: dict[str, str] = {}
        """The reason, for each file that stays out of the manifest and so is tried next time."""

    def run(self, listing: Listing, pending: Sequence[str], progress: Progress) -> None:
        with self._writing:
            for path in self._manifest.stamps.keys() - listing.files.keys():
                self._forget(path)
            checkpoint = time.monotonic() + CHECKPOINT_SECONDS
            for done, path in enumerate(self._folder.in_turn(pending), 1):
                self._index(path, listing.files[path])
                if time.monotonic() >= checkpoint:
                    self._commit()
                    checkpoint = time.monotonic() + CHECKPOINT_SECONDS
                progress("Indexing", done, len(pending))
            self._commit()
        if self._batch:
            self._documents.keep_only(set(self._manifest.digests.values()))

    def erase_removed(self, progress: Progress) -> bool:
        """Have the store drop the segments that still hold removed text. False if none does."""
        if (found := self._store.beside_removed()) is None:
            return False
        query, neighbours = found
        digests = self._manifest.digests
        with self._writing:
            self._change().remove_matching(query)
            for done, (path, group) in enumerate(groupby(neighbours, attrgetter("path")), 1):
                passages = list(group)
                self._change().add(passages, self._metadata.notes(path, digests[path], passages))
                progress("Erasing old text", min(done, len(digests)), len(digests))
            self._commit()
        progress("Erasing old text", len(digests), len(digests))
        return True

    def _index(self, path: str, stamp: Stamp) -> None:
        manifest = self._manifest
        try:
            content = self._folder.read(path)
            digest = digest_of(content)
            noted = self._noted.get(path)
            if (manifest.digests.get(path), manifest.noted.get(path)) != (digest, noted):
                document = self._documents.read(path, content)
                passages = split(document)
                self._forget(path)
                self._change().add(passages, self._metadata.notes(path, digest, passages))
                manifest.digests[path], manifest.passages[path] = digest, len(passages)
                if noted:
                    manifest.noted[path] = noted
                if document.remark:
                    manifest.remarks[path] = document.remark
        except UnavailableError as error:
            self._forget(path)
            self.failed[path] = str(error)
            return
        except UnreadableError as error:
            if manifest.refused.get(path) != str(error):
                self._forget(path)
                manifest.refused[path] = str(error)
        if manifest.stamps.get(path) != stamp:
            self._change()
            manifest.stamps[path] = stamp

    def _forget(self, path: str) -> None:
        if path in self._manifest.stamps:
            self._change().remove(path)
            self._manifest.forget(path)

    def _change(self) -> Batch:
        self._uncommitted = True
        self._batch = self._batch or self._writing.enter_context(self._store.writing())
        return self._batch

    def _commit(self) -> None:
        if self._batch and self._uncommitted:
            self._batch.commit(self._manifest.encode())
            self._uncommitted = False
