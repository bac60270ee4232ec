"""Reads the files of a folder that has a local index."""

from collections.abc import Iterable

from citescout.core.passage import Passage
from citescout.documents.filters import Filters, passing
from citescout.documents.folder import Folder
from citescout.documents.formats import EXTRACTED
from citescout.documents.formats.kinds import kind_of
from citescout.documents.matching import Literal, Regex
from citescout.documents.reader import Reader
from citescout.documents.structure.document import Document
from citescout.stores.tantivy.index import Index
from citescout.text.decoding import decode_text


class FolderReader(Reader):
    def __init__(self, folder: Folder, index: Index) -> None:
        super().__init__(str(folder))
        self._folder = folder
        self._index = index

    def has(self, path: str) -> bool:
        return bool(self._index.digest(path))

    def _read(self, path: str) -> Document:
        return self._index.documents.get(path, self._folder.read(path))

    def _find(self, passage_id: str) -> Passage | None:
        return self._index.guarded(lambda: self._index.store.passage(passage_id))

    def _candidates(self, wanted: Literal | Regex, filters: Filters) -> Iterable[str]:
        return passing(filters, self._index.paths())

    def _read_if_holding(self, path: str, wanted: Literal | Regex) -> Document | None:
        content = self._folder.read(path)
        if kind_of(path) in EXTRACTED:
            text = self._index.documents.read(path, content).text
        else:
            text = decode_text(content) if wanted.may_be_in(content) else ""
        return self._index.documents.read(path, content) if text and wanted.is_in(text) else None
