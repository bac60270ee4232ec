"""A folder with its index and reader, and nothing of ranking."""

from citescout.documents.folder import Folder
from citescout.documents.formats import read_document
from citescout.documents.structure.splitting import split
from citescout.stores.tantivy.index import Index
from citescout.stores.tantivy.reader import FolderReader


class Indexed:
    def __init__(self, *roots, index_dir=None, refresh=True, **patterns):
        self.folder = Folder(roots, **patterns)
        self.index = Index(self.folder, index_dir)
        self.reader = FolderReader(self.folder, self.index)
        self.report = self.index.refresh() if refresh else None

    def found(self, query):
        """The paths of what the store itself returns, with no check against the files."""
        return {passage.path for passage in self.index.store.search(query, 1000)}

    def stored(self, paths=None):
        store = self.index.store
        return {
            path: sorted(store.passages_of(path), key=lambda p: (p.first_line, p.text))
            for path in paths or self.index.paths()
        }


def passages(path, content):
    return split(read_document(path, content.encode() if isinstance(content, str) else content))


def outline(path, content):
    return [(passage.first_line, passage.heading) for passage in passages(path, content)]
