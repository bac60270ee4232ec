"""Remembers what was read out of files, by their content, so that nothing here can go stale."""

import logging
import os
import zlib
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from threading import Lock

from citescout.core.errors import UnavailableError, UnreadableError
from citescout.documents.folder import Folder
from citescout.documents.folder.disk import digest_of
from citescout.documents.folder.held import patiently
from citescout.documents.formats import EXTRACTED, PROSE, VERSION, read_document
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.formats.kinds import Kind, kind_of
from citescout.documents.structure.document import Document
from citescout.documents.structure.packing import pack, unpack

_log = logging.getLogger(__name__)

_RECENT_CHARACTERS = 30_000_000
_RECENT_DOCUMENTS = 64
_SLOW_TO_PARSE = 300_000
"""Bytes from which the blocks of prose, or a CSV file's outline, are quicker to load than make."""


class RecentDocuments:
    """The last few that were used, by path and by something that changes with the content."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._kept: OrderedDict[tuple[str, str], Document] = OrderedDict()
        self._lock = Lock()

    def get(self, path: str, edition: str) -> Document | None:
        with self._lock:
            if document := self._kept.get((path, edition)):
                self._kept.move_to_end((path, edition))
            return document

    def keep(self, document: Document, edition: str) -> Document:
        with self._lock:
            self._kept[document.path, edition] = document
            while len(self._kept) > 1 and self._is_crowded():
                self._kept.popitem(last=False)
        return document

    def _is_crowded(self) -> bool:
        characters = sum(len(document.text) for document in self._kept.values())
        return len(self._kept) > self._limit or characters > _RECENT_CHARACTERS


class Documents:
    """Costly extractions are kept in `directory`, and the last few documents in memory."""

    def __init__(self, folder: Folder, directory: Path) -> None:
        self._folder, self._directory = folder, directory
        self._recent = RecentDocuments(_RECENT_DOCUMENTS)

    def get(self, path: str, content: bytes) -> Document:
        """As `read`, for a document that is likely to be wanted again soon."""
        digest = digest_of(content)
        if document := self._recent.get(path, digest):
            return document
        is_slow = len(content) > _SLOW_TO_PARSE and kind_of(path) in PROSE
        return self._recent.keep((self._saved if is_slow else self.read)(path, content), digest)

    def read(self, path: str, content: bytes) -> Document:
        is_long_table = len(content) > _SLOW_TO_PARSE and kind_of(path) is Kind.ROWS
        if is_long_table or kind_of(path) in EXTRACTED:
            return self._saved(path, content)
        return parse(self._folder, path, content)

    def _saved(self, path: str, content: bytes) -> Document:
        saved = self._directory / f"{digest_of(content)}.{VERSION}.{kind_of(path).name.lower()}.z"
        if (document := _load(path, saved)) is None:
            document = parse(self._folder, path, content)
            if kind_of(path) in PROSE:
                document = replace(document, blocks=blocks_of(document))
            _save(document, saved)
        else:  # perhaps saved for a copy under another name
            self._folder.screen(path, document.text)
        return document

    def keep_only(self, digests: Collection[str]) -> None:
        """Delete the text of files that have changed or gone."""
        for saved in self._directory.glob("*"):
            digest, _, rest = saved.name.partition(".")
            if digest not in digests or not rest.startswith(f"{VERSION}.") or saved.suffix != ".z":
                try:
                    saved.unlink(missing_ok=True)
                except PermissionError as error:  # Windows, while it is being read
                    _log.info("%s is left for the next indexing to delete: %s", saved, error)


def parse(folder: Folder, path: str, content: bytes) -> Document:
    """Every reading of a folder's file comes this way, so none gives up a secret."""
    try:
        document = read_document(path, content)
        folder.screen(path, document.text)
    except UnreadableError:
        raise
    except Exception as error:  # a fault in one parser must not cost the user every file
        raise UnavailableError(f"its reader failed ({error!r:.200})") from error
    return document


def _load(path: str, saved: Path) -> Document | None:
    try:
        return unpack(path, saved.read_bytes())
    except (OSError, zlib.error):  # absent, or failing its checksum: it will be extracted again
        return None


def _save(document: Document, saved: Path) -> None:
    draft = saved.with_suffix(f".{os.urandom(4).hex()}")
    try:
        saved.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(pack(document))
        patiently(lambda: draft.replace(saved))
    except OSError as error:  # a full disk must not keep anybody from reading
        _log.info("The text of %s was not cached: %s", document.path, error)
