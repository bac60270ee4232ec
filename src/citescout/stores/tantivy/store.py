"""Passages in Tantivy, with a manifest that is committed together with them."""

import json
import os
import re
import shutil
from base64 import b32decode
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha1
from itertools import chain, islice
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from citescout.core.passage import Passage
from citescout.stores.protocol import best_then_by_place, file_scores
from citescout.stores.searchable import Notes, searchable
from citescout.stores.tantivy.query import BODY, QueryBuilder
from citescout.stores.tantivy.read_only import READERS_LOCK, is_read_only, linked
from citescout.text.words import analyzer, parse

LAYOUT = 3
"""Raised whenever the schema or the terms change, so that older indexes are rebuilt."""

META = "meta.json"
"""Tantivy's record of the last commit."""

_MANIFEST, _VERSION = "\0manifest", "\0version"  # paths that no file can have
_HEAP_BYTES = 40_000_000
"""Room for some 50,000 passages. Tantivy writes that many out while the next are being read, and
leaves little for the commit to wait for."""
_GATHERED = 256
_SMALL_SEGMENT = 5000
"""Passages. Such a segment is worth writing again just for an old manifest, which names files."""
_SEPARATOR = b"\xff"  # never part of UTF-8


def content_key(passage: Passage) -> int:
    """The same for passages with the same heading and text, wherever they are."""
    digest = sha1(f"{passage.heading}\n{passage.text}".encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest[:8]) >> 1


class Store:
    """The `IndexStore` in `directory`. Any number may read; the caller sees to it that one writes.

    Where a method takes `within`, it looks only at the files with those paths.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._linked_commit: bytes | None = None
        if not is_read_only(directory):
            directory.mkdir(parents=True, exist_ok=True)
            self._index = _opened(directory)
        self.reload()

    def reload(self) -> None:
        """Catch up with what has been committed."""
        if self._linked_commit is None and not is_read_only(self._directory):
            self._index.reload()
        elif (commit := (self._directory / META).read_bytes()) != self._linked_commit:
            with linked(self._directory) as links:
                self._index, self._linked_commit = _opened(links), commit
        self._queries = QueryBuilder(self._index.schema, self._index.searcher(), _text_of)

    def manifest(self) -> bytes | None:
        return self._record(_MANIFEST)

    def version(self) -> bytes | None:
        """Changes with every commit, so it tells when something derived from the store is old."""
        return self._record(_VERSION)

    def count(self) -> int:
        return max(0, self._index.searcher().num_docs - len((_MANIFEST, _VERSION)))

    def search(
        self, query: str, limit: int, within: Collection[str] | None = None
    ) -> dict[Passage, float]:
        return self._passages(self._narrowed(self._queries.build(parse(query)), within), limit)

    def score_files(self, query: str, paths: Collection[str]) -> dict[str, float]:
        sizes = self._passages_per_file(Query.all_query(), paths)
        concepts = self._queries.concepts(parse(query))
        words = ((c.rarity, self._passages_per_file(c.query, paths)) for c in concepts)
        return file_scores(paths, sizes, words)

    def lookup(self, word: str) -> tuple[str | None, float]:
        return self._queries.lookup(word)

    def forms(self, word: str) -> list[str]:
        return list(self._queries.forms(word))

    def completions(self, start: str) -> list[str]:
        return self._queries.completions(start)

    def languages(self) -> tuple[str, ...]:
        return self._queries.languages

    def passage(self, passage_id: str) -> Passage | None:
        if not re.fullmatch("[a-z2-7]{8}", passage_id):
            return None
        n = int.from_bytes(b32decode(passage_id.upper()))
        query = Query.term_query(self._index.schema, "id", n)
        return next(iter(self._passages(query, 1)), None)

    def passages_of(self, path: str) -> list[Passage]:
        found = self._passages(self._in_files([path]), self._index.searcher().num_docs)
        return sorted(found, key=lambda passage: passage.first_line)

    def contents(self, within: Collection[str] | None = None) -> "Contents":
        """Every passage, by `content_key`."""
        query = self._narrowed(Query.exists_query("content"), within)
        return Contents(self._index.searcher(), query)

    def estimate_contents(self) -> int:
        """How many distinct contents there are, to a few percent, without listing them."""
        return round(self._index.searcher().cardinality(Query.all_query(), "content"))

    def beside_removed(self) -> tuple[Query, Iterator[Passage]] | None:
        """The passages that share a segment with removed ones, and a query for just those.

        Tantivy only marks what is removed, and keeps its text until the segment is merged or has
        nothing else left. It can't be told to merge, so these must be removed and added again.
        `None` if no removed passage is left. The caller holds the writer's lock.
        """
        searcher, schema = self._index.searcher(), self._index.schema
        segments = json.loads((self._directory / META).read_bytes())["segments"]
        records = sum(searcher.doc_freq("path", name) for name in (_MANIFEST, _VERSION))
        if sum(segment["max_doc"] for segment in segments) - records == self.count():
            return None
        live = _addresses(searcher, Query.exists_query("id"))
        counts, tainted = Counter(address.segment_ord for address in live), set()
        for n, segment in enumerate(segments):
            if segment.get("deletes"):
                slots = [tantivy.DocAddress(n, i) for i in range(segment["max_doc"])]
                held = len(slots) - searcher.fast_field_values("id", slots).count(None)
                if held > counts[n] or held < _SMALL_SEGMENT:
                    tainted.add(n)
        ids = searcher.fast_field_values("id", [a for a in live if a.segment_ord in tainted])
        query = Query.term_set_query(schema, "id", ids)
        stored = (searcher.doc(address)["stored"][0] for address in _addresses(searcher, query))
        return query, map(_unpack, map(bytes, stored))

    @contextmanager
    def writing(self) -> Iterator["Batch"]:
        """Changes, of which readers see nothing until `Batch.commit`."""
        if self._linked_commit is not None:  # it was read-only when it was opened
            self._index, self._linked_commit = _opened(self._directory), None
        writer = self._index.writer(heap_size=_HEAP_BYTES, num_threads=1)
        # A new writer's first operation gets the number of the last commit, so a merge that a
        # killed writer left undone takes it for committed, and may lose it. Make it one of no use.
        writer.delete_documents_by_term("path", "")
        try:
            yield Batch(writer)
        finally:
            writer.wait_merging_threads()
            self.reload()
            # Tantivy lets only its owner read this one file, whatever the umask allows.
            with suppress(PermissionError):  # somebody else's, or on a drive without modes
                shutil.copymode(self._directory / READERS_LOCK, self._directory / META)

    def _in_files(self, paths: Collection[str]) -> Query:
        return Query.term_set_query(self._index.schema, "path", list(paths))

    def _narrowed(self, query: Query, within: Collection[str] | None) -> Query:
        if within is None:
            return query
        inside = Query.const_score_query(self._in_files(within), 0)
        return Query.boolean_query([(Occur.Must, query), (Occur.Must, inside)])

    def _passages_per_file(self, query: Query, paths: Collection[str]) -> dict[str, int]:
        request = {"files": {"terms": {"field": "path", "size": max(1, len(paths))}}}
        counts = self._index.searcher().aggregate(self._narrowed(query, paths), request)
        return {bucket["key"]: bucket["doc_count"] for bucket in counts["files"]["buckets"]}

    def _record(self, name: str) -> bytes | None:
        found = self._stored(self._in_files([name]), 1)
        return found[0][1] if found else None

    def _passages(self, query: Query, limit: int) -> dict[Passage, float]:
        found = self._stored(query, limit)
        return best_then_by_place((_unpack(stored), score) for score, stored in found)

    def _stored(self, query: Query, limit: int) -> list[tuple[float, bytes]]:
        searcher = self._index.searcher()
        limit = min(limit, searcher.num_docs)
        if limit < 1:  # Tantivy panics at 0
            return []
        hits = searcher.search(query, limit, count=False).hits
        return [(score, bytes(searcher.doc(address)["stored"][0])) for score, address in hits]


class Contents(Mapping[int, list[Passage]]):
    """A snapshot that holds keys only, and reads passages when they are asked for."""

    def __init__(self, searcher: tantivy.Searcher, query: Query) -> None:
        addresses = _addresses(searcher, query)
        self._searcher = searcher
        self._addresses: dict[int, list[tantivy.DocAddress]] = {}
        keys = searcher.fast_field_values("content", addresses)
        for key, address in zip(keys, addresses, strict=True):
            self._addresses.setdefault(int(key or 0), []).append(address)

    def __getitem__(self, key: int) -> list[Passage]:
        documents = map(self._searcher.doc, self._addresses[key])
        return [_unpack(bytes(document["stored"][0])) for document in documents]

    def __iter__(self) -> Iterator[int]:
        return iter(self._addresses)

    def __len__(self) -> int:
        return len(self._addresses)

    def copies(self, key: int) -> int:
        """How many passages have this content."""
        return len(self._addresses[key])


class Batch:
    """Passages are gathered, and each step is done for all of them before the next.

    That keeps the step in the processor's caches, and wakes Tantivy's thread less often.
    """

    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer
        self._passages: list[Passage] = []
        self._words: list[Iterator[str]] = []

    def remove(self, path: str) -> None:
        self._hand_over()  # a deletion affects only what the writer already has
        self._writer.delete_documents_by_term("path", path)

    def remove_matching(self, query: Query) -> None:
        self._hand_over()
        self._writer.delete_documents_by_query(query)

    def add(self, passages: Sequence[Passage], notes: Notes | None = None) -> None:
        """Add all the passages of one file."""
        self._passages += passages
        self._words.append(searchable(passages, notes))
        if len(self._passages) >= _GATHERED:
            self._hand_over()

    def commit(self, manifest: bytes) -> None:
        for name, content in ((_VERSION, os.urandom(8)), (_MANIFEST, manifest)):
            self.remove(name)
            document = tantivy.Document()
            document.add_text("path", name)
            document.add_bytes("stored", content)
            self._writer.add_document(document)
        self._writer.commit()

    def _hand_over(self) -> None:
        passages, words = self._passages, chain.from_iterable(self._words)
        self._passages, self._words = [], []
        for start in range(0, len(passages), _GATHERED):  # one file may have a great many
            some = passages[start : start + _GATHERED]
            documents = list(map(_document, some, list(islice(words, len(some)))))
            for document in documents:
                self._writer.add_document(document)


def _addresses(searcher: tantivy.Searcher, query: Query) -> list[tantivy.DocAddress]:
    """Of every match. With equal scores they come in the order in which they are stored."""
    query = Query.const_score_query(query, 1)
    hits = searcher.search(query, max(1, searcher.num_docs), count=False).hits
    return [address for _, address in hits]


def _document(passage: Passage, words: str) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("id", int.from_bytes(passage.digest))
    document.add_text("path", passage.path)
    document.add_integer("content", content_key(passage))
    document.add_bytes("stored", _pack(passage))
    document.add_text(BODY, words)
    return document


def _opened(directory: Path) -> tantivy.Index:
    index = tantivy.Index(_schema(), str(directory))
    index.config_reader(reload_policy="manual")
    index.register_tokenizer("words", analyzer())
    return index


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_text_field("path", fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("content", fast=True)
    builder.add_bytes_field("stored", stored=True)
    builder.add_text_field(BODY, tokenizer_name="words")
    return builder.build()


def _pack(passage: Passage) -> bytes:
    """One stored field in place of five, since each costs a call into Tantivy."""
    fields = passage.path, str(passage.first_line), passage.heading, passage.place, passage.text
    return _SEPARATOR.join(map(str.encode, fields))


def _unpack(stored: bytes) -> Passage:
    path, line, heading, place, text = map(bytes.decode, stored.split(_SEPARATOR))
    return Passage(path, int(line), int(line) + text.count("\n"), heading, text, place)


def _text_of(stored: bytes) -> str:
    return _unpack(stored).text
