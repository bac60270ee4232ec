"""Which documents a survey has a row for."""

from collections.abc import Mapping

from citescout.documents.formats.kinds import NO_DOCUMENT
from citescout.library import Library


def documents_of(library: Library, skipped: Mapping[str, str]) -> list[str]:
    """With those that can't be searched, so that none is left out of the table unnoticed."""
    unreadable = (path for path, why in skipped.items() if why not in NO_DOCUMENT)
    return sorted(library.passing({*library.index.paths(), *unreadable}))
