"""Finds the text that a person or a model means by an id or a location."""

import re

from citescout.retrieval.library import Library
from citescout.retrieval.passage import Passage

_RANGE = re.compile(r"(?P<path>.+):(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?", re.DOTALL)
_ID = re.compile(r"[a-z2-7]{8}")


def locate(library: Library, wanted: str) -> Passage:
    """The passage for an id, a `path:first-last`, a `path:line` or a whole `path`."""
    if lines := _RANGE.fullmatch(wanted):
        first = int(lines["first"])
        return library.reader.lines(lines["path"], first, int(lines["last"] or first))
    if _ID.fullmatch(wanted) and not library.reader.has(wanted):
        return library.reader.passage(wanted)
    return library.reader.lines(wanted)
