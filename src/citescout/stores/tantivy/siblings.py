"""The other indexes that may hold the same files: one for each choice of roots and globs."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from citescout.documents.folder import Folder
from citescout.documents.folder.held import patiently
from citescout.stores.tantivy.read_only import is_read_only

_IDENTITY = "docs.json"


def label(directory: Path, folder: Folder) -> None:
    """Say whose index it is, which its name alone doesn't."""
    (directory / _IDENTITY).write_text(folder.identity, "utf-8")


def overlapping(directory: Path, folder: Folder) -> Iterator[Folder]:
    """The folders that share files with this one, and have an index beside its `directory`.

    An index that has lost one of its roots can't be opened any more, and is deleted.
    """
    for file in sorted(directory.parent.glob(f"*/{_IDENTITY}")):
        identity, roots = "", []
        with suppress(OSError, ValueError):  # someone else's, or being written this moment
            roots = list(map(Path, json.loads(identity := file.read_text("utf-8"))[0]))
        pairs = product(roots, folder.roots)
        shares = any(a.is_relative_to(b) or b.is_relative_to(a) for a, b in pairs)
        if not shares or file.parent == directory or is_read_only(file.parent):
            continue
        if all(root.exists() for root in roots):
            yield Folder.from_identity(identity)
        else:
            patiently(partial(shutil.rmtree, file.parent))
