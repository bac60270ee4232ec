"""Reads the docs as they are now: by passage, by line range, or by exact text."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch

from citescout.retrieval.errors import UnreadableError, UsageError
from citescout.retrieval.folder import Folder
from citescout.retrieval.formats import read_document
from citescout.retrieval.formats.document import Document
from citescout.retrieval.index import Index
from citescout.retrieval.passage import Passage
from citescout.retrieval.splitting import split


@dataclass(frozen=True)
class Match:
    """A line that holds the text looked for."""

    passage: Passage
    line: int
    text: str


class Reader:
    """Raises `UsageError` for anything that is not in the docs."""

    def __init__(self, folder: Folder, index: Index) -> None:
        self._folder = folder
        self._index = index

    def lines(self, path: str, first_line: int = 1, last_line: int | None = None) -> Passage:
        """A range of lines, cut short where the file ends."""
        document = self._document(path)
        lines = document.text.removesuffix("\n").split("\n")
        last_line = len(lines) if last_line is None else min(last_line, len(lines))
        if not 1 <= first_line <= last_line:
            raise UsageError(f"{path} has lines 1 to {len(lines)}. Choose a range within them.")
        start = sum(len(line) + 1 for line in lines[: first_line - 1])
        section = next(s for s in reversed(document.sections) if s.start <= start)
        text = "\n".join(lines[first_line - 1 : last_line])
        return Passage(path, first_line, last_line, section.heading, text, section.place)

    def passage(self, passage_id: str) -> Passage:
        passage = self._index.store.passage(passage_id)
        if passage is None or not self.holds(passage):
            raise UsageError(f"No passage has the id {passage_id!r} now. Search again.")
        return passage

    def around(self, passage: Passage, neighbours: int) -> list[Passage]:
        """The passage, between as many as `neighbours` on either side."""
        passages = split(self._document(passage.path))
        inside = [i for i, other in enumerate(passages) if other.overlaps(passage)]
        if not inside:
            return [passage]
        before = passages[max(0, inside[0] - neighbours) : inside[0]]
        return [*before, passage, *passages[inside[-1] + 1 : inside[-1] + 1 + neighbours]]

    def holds(self, passage: Passage) -> bool:
        """Whether the passage's text stands at its lines in the file as it is now."""
        try:
            now = self.lines(passage.path, passage.first_line, passage.last_line)
        except UsageError:
            return False
        return passage.text in now.text

    def grep(self, text: str, *, glob: str = "") -> Iterator[Match]:
        """Lines that hold `text`, in file order. Case counts only if `text` has a capital."""
        fold = str.lower if text == text.lower() else str
        for path in self._index.paths():
            if glob and not fnmatch(path, glob):
                continue
            try:
                document = self._document(path)
            except UsageError:  # gone since the last refresh, so it holds no match
                continue
            if text in fold(document.text):
                for passage in split(document):
                    for number, line in enumerate(passage.text.split("\n"), passage.first_line):
                        if text in fold(line):
                            yield Match(passage, number, line)

    def _document(self, path: str) -> Document:
        try:
            return read_document(path, self._folder.read(path))
        except UnreadableError as error:
            raise UsageError(f"Can't read {path}: {error}. Use a path from a search.") from error
