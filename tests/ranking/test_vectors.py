import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from citescout import Scout
from citescout.core.errors import EncoderError
from citescout.core.progress import unwatched
from citescout.documents.folder import Folder
from citescout.library import Library, index_fully
from citescout.ranking.ranker import Stages

NO_RERANK = Stages(rerank=0)
PAGES = {"cars.md": "An automobile needs fuel.", "pets.md": "A hound needs walks."}
MANY = {f"{n}.md": f"Page {n} needs nothing." for n in range(150)}
MENDED = "Some saved vectors were damaged, so they are made again."


class Thesaurus:
    """Embeds by which group of synonyms a text uses."""

    def __init__(self, groups=(("automobile", "car"), ("hound", "dog")), failing_after=None):
        self.groups, self.failing_after, self.embedded = groups, failing_after, []

    def embed_query(self, text):
        return [0.1, *(float(any(word in text for word in group)) for group in self.groups)]

    def embed_documents(self, texts):
        if self.failing_after is not None and len(self.embedded) >= self.failing_after:
            raise ConnectionError("the service is down")
        self.embedded += [text for text in texts if "needs" in text]
        return [self.embed_query(text) for text in texts]


def reopened(library, embeddings, ranking=NO_RERANK):
    return Library(library.folder, ranking=ranking, embeddings=embeddings)


@pytest.mark.parametrize("ranking", ["vector", NO_RERANK])
def test_any_embeddings_find_by_meaning(library_of, ranking):
    library = library_of(PAGES, ranking, embeddings=Thesaurus())
    best = library.search(["dog"], 2)[0]
    assert (best.passage.path, best.ranks["vectors"]) == ("pets.md", 1)
    assert [hit.passage.path for hit in library.search(["dog"], 2, ["cars.md"])] == ["cars.md"]
    assert library.search(["dog"], 2, ranking="keyword") == []


def test_only_new_content_is_embedded(library_of, write_docs):
    library = library_of(PAGES, NO_RERANK, embeddings=Thesaurus())
    docs = write_docs({"new.md": "A kite needs wind."})
    (docs / "pets.md").rename(docs / "moved.md")
    library = reopened(library, model := Thesaurus())
    library.refresh()
    assert model.embedded == ["A kite needs wind."]
    assert library.coverage() == (3, 3)
    assert library.search(["dog"], 1)[0].passage.path == "moved.md"


def test_a_change_of_model_is_noticed_and_the_old_vectors_are_kept(library_of):
    library = library_of(PAGES, NO_RERANK, embeddings=Thesaurus())
    reopened(library, other := Thesaurus((("e",), ("automobile",)))).refresh()
    reopened(library, first := Thesaurus()).refresh()
    assert (len(other.embedded), first.embedded) == (2, [])


@pytest.fixture
def large(write_docs, monkeypatch):
    """A folder with more passages than a question waits for."""
    monkeypatch.setattr("citescout.library.EMBED_UNASKED", 100)
    return write_docs(MANY | PAGES | {"kites.md": "Fuel? A kite needs no fuel, ever: no fuel."})


def test_a_question_embeds_only_what_its_words_find_and_keeps_that(large):
    library = Library(Folder([large]), ranking=NO_RERANK, embeddings=(model := Thesaurus()))
    assert library.refresh().notices == ()
    assert (
        library.search(["fuel for a racecar?"], 1, ranking="keyword")[0].passage.path == "kites.md"
    )

    best = library.search(["fuel for a racecar?"], 1)[0]
    assert (best.passage.path, best.ranks["vectors"]) == ("cars.md", 1)
    assert (len(model.embedded), library.coverage()) == (2, (2, 153))

    library = reopened(library, model := Thesaurus())
    library.refresh()
    assert library.search(["fuel for a racecar?"], 1)[0] == best
    assert model.embedded == []


def test_the_nearest_candidates_headings_lead_to_passages_without_the_querys_words(
    large, write_docs
):
    write_docs(
        {
            "a.md": "# Boarding\n\nA dog may stay for a week.",
            "b.md": "# Boarding fees\n\nA hound costs ten pounds a night.",
        }
    )
    library = Library(Folder([large]), ranking=NO_RERANK, embeddings=Thesaurus())
    library.refresh()
    assert [hit.passage.path for hit in library.search(["dog"], 9)] == ["a.md", "b.md"]


def test_vectors_kept_from_other_questions_change_no_ranking(large):
    library = Library(Folder([large]), ranking=NO_RERANK, embeddings=Thesaurus())
    library.refresh()
    first = library.search(["dog fuel"], 10)
    library.search(["walks"], 10)
    assert library.search(["dog fuel"], 10) == first


def test_indexing_lets_vectors_find_what_shares_no_word(large):
    library = Library(Folder([large]), ranking=NO_RERANK, embeddings=Thesaurus())
    library.refresh()
    assert library.search(["dog"], 1) == []

    steps = []
    assert library.embed(lambda *step: steps.append(step)) == ()
    assert (steps[-1], library.coverage()) == (("Embedding", 153, 153), (153, 153))
    assert library.search(["dog"], 1)[0].passage.path == "pets.md"


def test_only_a_refusal_tells_of_the_missing_vectors(large):
    scout = Scout(large, "none", ranking="hybrid", embeddings=Thesaurus())
    assert scout.ask("What does an automobile need?").warnings == []
    refusal = scout.ask("Dog?")
    assert refusal.status == "not_found"
    assert "share a word" in refusal.warnings[0] and "index --embed" in refusal.warnings[0]


def test_an_embedder_that_fails_during_a_question_is_reported_with_its_answer(large):
    model = Thesaurus()
    model.embed_query = lambda text: [1.0] if "automobile" not in text else 1 / 0
    answer = Scout(large, "none", ranking="hybrid", embeddings=model).ask(
        "What does an automobile need?"
    )
    assert answer.citations[0].path == "cars.md"
    assert answer.warnings == [
        "Ranking without vectors. The embedding model failed: division by zero."
    ]


@pytest.mark.parametrize("wanted", [True, False])
def test_a_long_lived_process_embeds_the_rest_between_questions(large, monkeypatch, wanted):
    monkeypatch.setattr("citescout.ranking.idle_work.PAUSE_SECONDS", 0)
    library = Library(
        Folder([large]), ranking=NO_RERANK, embeddings=Thesaurus(), background_embedding=wanted
    )
    library.refresh()
    for thread in threading.enumerate():
        if thread.name == "idle work":
            thread.join(30)
    assert library.coverage() == (153 * wanted, 153)
    library.refresh()
    assert bool(library.search(["dog"], 1)) == wanted


@pytest.mark.slow
def test_a_process_ends_without_finishing_its_embedding(large):
    program = f"""
import time
from citescout import Scout, library
from citescout.ranking import idle_work
library.EMBED_UNASKED, idle_work.PAUSE_SECONDS = 100, 0

class Slow:
    def embed_query(self, text):
        return [1.0, 2.0]

    def embed_documents(self, texts):
        time.sleep(0.3)
        print(len(texts))
        return [[1.0, 2.0] for _ in texts]

scout = Scout({str(large)!r}, ranking="hybrid", embeddings=Slow(), background_embedding=True)
scout.search("zebra")
time.sleep(0.5)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 1 < sum(map(int, done.stdout.split())) < 150


def test_partial_coverage_biases_nothing_and_embedding_resumes(library_of):
    library = library_of(MANY, NO_RERANK, embeddings=Thesaurus(failing_after=64))
    assert library.coverage() == (64, 150)
    assert "the service is down" in library.refresh().notices[0]
    assert library.search(["page"], 150) == library.search(["page"], 150, ranking="keyword")
    with pytest.raises(EncoderError, match="vectors alone"):
        library.search(["page"], 5, ranking="vector")

    reopened(library, model := Thesaurus()).refresh()
    assert len(model.embedded) == 150 - 64


def test_a_damaged_file_of_vectors_is_made_again(library_of):
    library = library_of(PAGES, NO_RERANK, embeddings=Thesaurus())
    (library.index.directory / "vectors.sqlite").write_bytes(b"rubbish" * 999)
    library = reopened(library, Thesaurus())
    assert library.refresh().notices == (MENDED,)
    assert library.search(["dog"], 1)[0].passage.path == "pets.md"
    assert library.refresh().notices == ()


@pytest.mark.parametrize(
    "value", ["x'00'", "zeroblob(6)", "x'ffffffffffff'", "x'004000400040'", "NULL", "'text'", "7"]
)
def test_a_damaged_row_is_made_again_by_indexing(library_of, value):
    library = library_of(PAGES, NO_RERANK, embeddings=Thesaurus())
    with closing(sqlite3.connect(library.index.directory / "vectors.sqlite")) as saved, saved:
        rows = set(saved.execute("SELECT * FROM vectors"))
        saved.execute(f"UPDATE vectors SET vector = {value} WHERE rowid = 1")
        saved.commit()
        library = reopened(library, model := Thesaurus())
        assert index_fully(library, unwatched, thorough=True).notices == (MENDED,)
        assert (len(model.embedded), set(saved.execute("SELECT * FROM vectors"))) == (1, rows)


@pytest.mark.parametrize("has_vectors", [True, False])
def test_a_read_only_index_keeps_new_vectors_in_memory(large, monkeypatch, has_vectors):
    library = Library(Folder([large]), ranking=NO_RERANK, embeddings=Thesaurus())
    library.index.refresh()
    if has_vectors:
        library.refresh()
        library.search(["kite"], 1)
    files = {file: file.read_bytes() for file in library.index.directory.glob("*.sqlite")}

    monkeypatch.setattr("os.access", lambda *_: False)  # root may write whatever the modes say
    library = reopened(library, model := Thesaurus())
    assert library.refresh().notices == ()
    for _ in range(2):
        assert library.search(["fuel for a racecar?"], 1)[0].passage.path == "cars.md"
    assert len(model.embedded) == 2 - has_vectors
    assert {f: f.read_bytes() for f in library.index.directory.glob("*.sqlite")} == files
