"""An index that was built elsewhere and can't be written here, as in a container image."""

import os
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from citescout.core.errors import UnavailableError, UnreadableError
from citescout.documents.cache import parse
from citescout.documents.folder import Folder, Listing
from citescout.documents.folder.disk import Stamp, digest_of
from citescout.stores.manifest import Manifest

READERS_LOCK = ".tantivy-meta.lock"

_SHARED_MEMORY = Path("/dev/shm")  # writable even under `docker run --read-only`


def is_read_only(directory: Path) -> bool:
    """Of a store's directory, or of the place where it would be made."""
    places = (directory, *directory.parents)
    nearest = next(filter(os.path.exists, places), directory)
    needed = filter(os.path.exists, (nearest, directory / READERS_LOCK))
    return not all(os.access(place, os.W_OK) for place in needed)


@contextmanager
def linked(directory: Path) -> Iterator[Path]:
    """A writable folder of links to a store's files, since Tantivy takes a lock even to read.

    Tantivy keeps the files open, so the folder need only last while the store is being opened.
    """
    with _scratch() as scratch:
        for file in directory.iterdir():
            if not file.name.startswith("."):  # the locks, and the list of files to clear away
                Path(scratch, file.name).symlink_to(file)
        yield Path(scratch)


def _scratch() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix=".citescout-")
    except FileNotFoundError:  # none of the usual places can be written
        if not os.access(_SHARED_MEMORY, os.W_OK):
            raise
        return tempfile.TemporaryDirectory(prefix=".citescout-", dir=_SHARED_MEMORY)


class Copies:
    """Knows the indexed files by their content, since copying them gives each a new stamp."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._verdicts: dict[str, tuple[tuple[Stamp, Stamp], bool]] = {}

    def restamped(self, listing: Listing, manifest: Manifest, doubted: Container[str]) -> Listing:
        """With the manifest's stamp for just those files that hold what was indexed.

        A file is read once for each stamp that it has, and every time if it is `doubted`.
        """
        files = dict(listing.files)
        for path in self._folder.in_turn([path for path in files if path in manifest.stamps]):
            stamps = now, then = files[path], manifest.stamps[path]
            if now == then and path not in doubted:
                continue
            judged, is_same = self._verdicts.get(path, (None, False))
            if judged != stamps or path in doubted:
                is_same = self._is_same(path, manifest)
                self._verdicts[path] = stamps, is_same
            files[path] = then if is_same else ~then
        return replace(listing, files=files)

    def _is_same(self, path: str, manifest: Manifest) -> bool:
        try:
            content = self._folder.read(path)
            if path in manifest.refused:  # which has no digest, so see if it is refused again
                parse(self._folder, path, content)
        except UnavailableError:
            return False
        except UnreadableError as error:
            return manifest.refused.get(path) == str(error)
        return manifest.digests.get(path) == digest_of(content)
