"""What a passage lost by being cut from its file: the rest of its section, its table's header."""

from citescout.core.passage import Passage
from citescout.documents.sentences import is_source
from citescout.documents.tables import is_csv, is_row, table_heads
from citescout.library import Library


class Context:
    """Reads each file's passages once."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._files: dict[str, list[Passage]] = {}

    def neighbours(self, passage: Passage) -> list[Passage]:
        """The passages just after and before it in the same section."""
        before, after = self._around(passage)
        near = [*after[:1], *before[:1]]
        return [p for p in near if (p.heading, p.place) == (passage.heading, passage.place)]

    def table_header(self, passage: Passage) -> list[Passage]:
        """The header lines of the table in the middle of which the passage begins, if any."""
        if is_source(passage) or not is_row(passage) or table_heads(passage):
            return []
        before = self._around(passage)[0]
        for earlier in before[-2:] if is_csv(passage) else before:  # whose header is at the top
            if heads := table_heads(earlier):
                return [heads[-1].lines]
            if not is_row(earlier):
                break
        return []

    def _around(self, passage: Passage) -> tuple[list[Passage], list[Passage]]:
        """The passages before it and after it, each nearest first."""
        if passage.path not in self._files:
            index = self._library.index
            self._files[passage.path] = index.guarded(lambda: index.store.passages_of(passage.path))
        every = self._files[passage.path]
        if passage not in every:  # a model's own range of lines, or the file has changed
            return [], []
        place = every.index(passage)
        return every[:place][::-1], every[place + 1 :]
