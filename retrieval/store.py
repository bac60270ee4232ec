"""Passages in Tantivy, with a manifest that is committed together with them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from citescout.retrieval.passage import Passage
from citescout.retrieval.words import analyzer, key_terms

LAYOUT = 1
"""Raised whenever the schema or the terms change, so that older indexes are rebuilt."""

_MANIFEST = "\0manifest"  # a path that no file can have


class Store:
    """An index in `directory`. Any number may read; the caller sees to it that one writes."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(_schema(), str(directory))
        self._index.config_reader(reload_policy="manual")
        self._index.register_tokenizer("words", analyzer())

    def reload(self) -> None:
        """Catch up with what has been committed."""
        self._index.reload()

    def manifest(self) -> bytes | None:
        found = self._documents(self._term("path", _MANIFEST), 1)
        return bytes(found[0]["manifest"][0]) if found else None

    def search(self, query: str, limit: int) -> list[Passage]:
        """The best passages by BM25. Words are OR-ed, and nothing in `query` is syntax."""
        clauses = [(Occur.Should, self._term("body", term)) for term in key_terms(query)]
        return self._passages(Query.boolean_query(clauses), limit)

    def passage(self, passage_id: str) -> Passage | None:
        return next(iter(self._passages(self._term("id", passage_id), 1)), None)

    def passages_of(self, path: str) -> list[Passage]:
        count = self._index.searcher().doc_freq("path", path)
        return sorted(self._passages(self._term("path", path), count), key=lambda p: p.first_line)

    @contextmanager
    def writing(self) -> Iterator["Batch"]:
        """Changes, of which readers see nothing until `Batch.commit`."""
        writer = self._index.writer(heap_size=128_000_000, num_threads=1)
        try:
            yield Batch(writer)
        finally:
            writer.wait_merging_threads()
            self.reload()

    def _term(self, field: str, value: str) -> Query:
        return Query.term_query(self._index.schema, field, value, index_option="freq")

    def _documents(self, query: Query, limit: int) -> list[tantivy.Document]:
        if limit < 1:  # Tantivy panics at 0
            return []
        searcher = self._index.searcher()
        return [searcher.doc(hit) for _, hit in searcher.search(query, limit, count=False).hits]

    def _passages(self, query: Query, limit: int) -> list[Passage]:
        return [_passage(document) for document in self._documents(query, limit)]


class Batch:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def remove(self, path: str) -> None:
        self._writer.delete_documents_by_term("path", path)

    def add(self, passages: Sequence[Passage]) -> None:
        """Add all the passages of one file."""
        for passage in passages:
            document = tantivy.Document()
            document.add_text("id", passage.id)
            document.add_text("path", passage.path)
            document.add_unsigned("first_line", passage.first_line)
            document.add_text("heading", passage.heading)
            document.add_text("place", passage.place)
            document.add_bytes("text", passage.text.encode())
            document.add_text("body", f"{passage.heading}\n{passage.text}")
            self._writer.add_document(document)

    def commit(self, manifest: bytes) -> None:
        self.remove(_MANIFEST)
        document = tantivy.Document()
        document.add_text("path", _MANIFEST)
        document.add_bytes("manifest", manifest)
        self._writer.add_document(document)
        self._writer.commit()


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("id", "path", "heading", "place"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("first_line", stored=True)
    builder.add_bytes_field("text", stored=True)
    builder.add_bytes_field("manifest", stored=True)
    builder.add_text_field("body", tokenizer_name="words")
    return builder.build()


def _passage(document: tantivy.Document) -> Passage:
    text, first_line = bytes(document["text"][0]).decode(), document["first_line"][0]
    return Passage(
        path=document["path"][0],
        first_line=first_line,
        last_line=first_line + text.count("\n"),
        heading=document["heading"][0],
        text=text,
        place=document["place"][0],
    )
