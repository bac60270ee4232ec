"""Reads and greps the text that an ingest stored, on a machine that has no copy of the files."""

import re
from base64 import b64decode
from collections.abc import Iterator

from citescout.core.errors import UnreadableError, UsageError
from citescout.core.passage import Passage
from citescout.documents.cache import RecentDocuments
from citescout.documents.filters import Filters, passing
from citescout.documents.folder import NOT_A_DOCUMENT
from citescout.documents.matching import Literal, Regex
from citescout.documents.reader import Reader
from citescout.documents.structure.document import Document
from citescout.documents.structure.packing import unpack
from citescout.stores.opensearch.connection import Cluster, Json
from citescout.stores.opensearch.globs import path_queries
from citescout.stores.opensearch.layout import WORDS, file_id, records_of
from citescout.stores.opensearch.query import phrase
from citescout.stores.opensearch.store import ClusterStore
from citescout.text.words import words

GREP_PASSAGES = 20_000
"""How many passages that hold the words are read for the exact text."""

_RECENT_DOCUMENTS = 32
_LONGEST_WORD = 255  # the cluster's tokenizer cuts longer ones


class ClusterReader(Reader):
    def __init__(self, cluster: Cluster, store: ClusterStore) -> None:
        super().__init__(str(cluster.address))
        self._cluster, self._store = cluster, store
        self._recent = RecentDocuments(_RECENT_DOCUMENTS)

    def has(self, path: str) -> bool:
        return any(record.edition for record in records_of(self._cluster, [path]).values())

    def _read(self, path: str) -> Document:
        path = path.removeprefix("./")
        if (record := records_of(self._cluster, [path]).get(path)) is None or record.refused:
            raise UnreadableError(record.refused if record else NOT_A_DOCUMENT)
        return self._recent.get(path, record.edition) or self._fetch(path)

    def _fetch(self, path: str) -> Document:
        """By a search, since a `get` would give new text while searches find the old passages."""
        body = {"query": {"ids": {"values": [file_id(path)]}}, "_source": ["edition", "document"]}
        hits = self._cluster.search(self._cluster.address.files, body)["hits"]["hits"]
        if not hits or not (stored := hits[0]["_source"])["document"]:  # removed this moment
            raise UnreadableError(NOT_A_DOCUMENT)
        return self._recent.keep(unpack(path, b64decode(stored["document"])), stored["edition"])

    def _find(self, passage_id: str) -> Passage | None:
        return self._store.passage(passage_id)

    def _candidates(self, wanted: Literal | Regex, filters: Filters) -> Iterator[str]:
        if not isinstance(wanted, Literal) or not (clues := _clues(wanted.text)):
            raise UsageError(
                "A shared index finds exact text by its words. Give some with a letter or a digit."
            )
        body = {
            "query": {"bool": {"filter": [*clues, *path_queries(filters)]}},
            "_source": ["path", "text"],
            "sort": ["path", "edition", "number"],
        }
        last = None
        for read, hit in enumerate(self._cluster.scan(self._cluster.address.passages, body, 500)):
            if read == GREP_PASSAGES:
                raise UsageError("Too many passages hold those words. Give longer text or a glob.")
            path, text = hit["_source"]["path"], hit["_source"]["text"]
            if path != last and wanted.is_in(text):
                yield from passing(filters, [last := path])


def _clues(text: str) -> list[Json]:
    """Queries that every passage that holds the text must match. It may begin or end mid-word."""
    whole, beginnings, pieces = [], [], []
    for run in re.finditer(r"[A-Za-z0-9]+", text):
        before, after, word = text[: run.start()][-1:], text[run.end() :][:1], run[0].lower()
        if len(word) >= _LONGEST_WORD:
            continue
        if not before or not before.isascii():
            pieces.append(word)
        elif not after or not after.isascii() or after in "+#":  # `C++` is indexed as `cplusplus`
            beginnings.append(word)
        else:
            whole.append(word)
    clues: list[Json] = [{"prefix": {WORDS: word}} for word in beginnings]
    if whole and text.isascii() and not re.search(r"[+#]|\w{255}", text):
        clues.append(phrase(tuple(whole)))
    else:
        clues += [{"term": {WORDS: word}} for word in whole]
    if max(map(len, [*whole, *beginnings]), default=0) < 4:
        # Only now is it worth having the cluster go through its whole vocabulary.
        pieces = pieces or ([] if clues else words(text))
        clues += [{"wildcard": {WORDS: f"*{w}*"}} for w in sorted(pieces, key=len)[-1:]]
    return clues
