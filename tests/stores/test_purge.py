import json
import random
import shutil
import sqlite3
import zlib
from contextlib import closing
from itertools import chain

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from tantivy import DocAddress

from citescout import Scout, UsageError
from citescout.stores.metadata import Record
from citescout.stores.tantivy import store, update
from tests.support.indexed import Indexed

WORD = "zebrafinch"


@pytest.fixture
def cached(tmp_path):
    """Whether the word is anywhere in the cache, even packed or marked as deleted."""

    def texts():
        cache = tmp_path / "home/cache"
        for file in filter(lambda file: file.is_file(), cache.rglob("*")):
            yield zlib.decompress(file.read_bytes()) if file.suffix == ".z" else file.read_bytes()
        for meta in cache.rglob("meta.json"):
            searcher = store._opened(meta.parent).searcher()
            yield WORD.encode() * searcher.doc_freq(store.BODY, WORD)
            for n, segment in enumerate(json.loads(meta.read_bytes())["segments"]):
                documents = (searcher.doc(DocAddress(n, i)) for i in range(segment["max_doc"]))
                yield from (bytes(document["stored"][0]) for document in documents)

    return lambda: any(WORD.encode() in text for text in texts())


CHANGES = {
    "deleted": lambda docs: shutil.rmtree(docs / "hr"),
    "edited": lambda docs: [file.write_text("Nothing.") for file in (docs / "hr").iterdir()],
    "ignored": lambda docs: (docs / ".gitignore").write_text("hr"),
}


@pytest.fixture
def private(docs, write_docs):
    return write_docs({"hr/pay.md": f"Pay is {WORD}.", "hr/plan.html": f"<p>Plan {WORD}.</p>"})


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("was_asked_since", [False, True])
def test_index_erases_old_text(private, cached, change, was_asked_since):
    scout = Scout(private)
    scout.index()
    assert cached()
    CHANGES[change](private)
    if was_asked_since:
        assert scout.search(WORD) == []
    scout.index()
    assert not cached()
    assert scout.search("invoices")[0].path == "billing.txt"


@pytest.mark.parametrize("rule", [{"exclude": "hr"}, {"include": "*.txt"}])
def test_what_is_newly_left_out_is_erased_from_the_index_that_had_it(private, cached, rule):
    whole = Scout(private)
    whole.index()
    Scout(private, **rule).index()
    assert not cached()
    assert len(whole.search(WORD)) == 2


def test_an_index_of_another_part_loses_only_what_is_gone(private, cached):
    part = Indexed(private, include=["hr"])
    Scout(private / "hr").index()
    (private / "hr/pay.md").touch()
    Scout(private, include="*.txt").index()
    assert part.index.report().files == 2
    shutil.rmtree(private / "hr")
    Scout(private, include="*.txt").index()
    assert not cached()


def test_the_last_file_is_erased_too(write_docs, cached):
    docs = write_docs({"a.md": WORD})
    Scout(docs).index()
    (docs / "a.md").unlink()
    with pytest.raises(UsageError, match="no readable documents"):
        Scout(docs).index()
    assert not cached()


def test_vectors_are_erased_even_by_a_run_that_uses_none(private, tmp_path):
    Scout(private, ranking="vector", embeddings=DeterministicFakeEmbedding(size=32)).index()
    [file] = tmp_path.rglob("vectors.sqlite")

    def vectors():
        with closing(sqlite3.connect(file)) as database:
            return set(chain(*database.execute("SELECT vector FROM vectors")))

    before = vectors()
    shutil.rmtree(private / "hr")
    Scout(private).index()
    gone = before - vectors()
    assert [vector in file.read_bytes() for vector in gone] == [False, False]


def test_erasing_changes_nothing_that_is_found(write_docs, cached, tmp_path, monkeypatch):
    chance = random.Random(8)

    def page():
        return "".join(f"# Part {n}\n\nword{chance.randrange(20)} here.\n\n" for n in range(3))

    indexed = Indexed(write_docs({f"{n}.md": page() for n in range(12)}), refresh=False)
    indexed.index.metadata.append([Record("0.md", ["ostrich"], "")])
    for turn in range(6):
        monkeypatch.setattr(update, "CHECKPOINT_SECONDS", chance.choice([0, 15]))
        for word in (WORD, ""):
            docs = write_docs({f"{n}.md": page() + word for n in range(1 + turn % 3, 12, 3)})
            indexed.index.refresh()
        indexed.index.purge()
        fresh = Indexed(docs, index_dir=tmp_path / f"fresh{turn}")
        assert not cached()
        assert indexed.stored() == fresh.stored()
        assert indexed.found("ostrich") == {"0.md"}
    version = indexed.index.store.version()
    indexed.index.purge()
    assert indexed.index.store.version() == version
