"""Which models serve which language. Stand-ins show the routing, and say nothing of quality."""

import pytest

from citescout.answers.quoting.extractive import extract
from citescout.core.errors import EncoderError
from citescout.library import Library
from citescout.planning.question import read_question
from citescout.planning.topic import Topic
from citescout.ranking.encoders import local

ENGLISH = {"cars.md": "An automobile needs fuel.", "pets.md": "A hound needs walks."}
GERMAN = {"cars.md": "Ein Auto muss tanken.", "pets.md": "Mit den Hunden muss man laufen."}
QUESTION = "Was braucht ein Hund?"


class StandIn:
    """Both an embedder and a cross-encoder, which knows of dogs by the names given."""

    def __init__(self, *names):
        self.names, self.read = [name.lower() for name in names], []

    def embed_query(self, text):
        return [0.1, float(any(name in text.lower() for name in self.names))]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))

    def knows(self, word):
        return True

    def score(self, query, texts):
        self.read += texts
        return [18 * self.embed_query(query)[1] * self.embed_query(text)[1] - 11 for text in texts]


@pytest.fixture
def loaded(monkeypatch):
    """The stand-ins that have been asked for, by the names of their loaders."""
    models = {}

    def stand_in(loader, *names):
        monkeypatch.setattr(local, loader, lambda *_: models.setdefault(loader, StandIn(*names)))

    for loader in ("embeddings", "cross_encoder"):
        stand_in(loader, "hound")
        stand_in(f"multilingual_{loader}", "hound", "Hund")
    return models


def found(library, question):
    return [hit.passage for hit in library.search([question], 5)]


def test_english_loads_no_multilingual_model(library_of, loaded):
    library = library_of(ENGLISH, "hybrid")
    assert library.get_ready_for("hound?") == library.embed() == ()
    assert found(library, "hound?")[0].path == "pets.md"
    assert loaded.keys() == {"embeddings", "cross_encoder"}


def test_german_docs_load_no_english_model(library_of, loaded):
    library = library_of(GERMAN, "hybrid")
    assert found(library, "What does a hound need?")[0].path == "pets.md"
    assert not library.is_english("What does a hound need?")
    assert library.coverage() == (2, 2)
    assert loaded.keys() == {"multilingual_embeddings", "multilingual_cross_encoder"}


@pytest.mark.parametrize("pages", [ENGLISH, GERMAN])
@pytest.mark.parametrize(
    ("question", "is_sure"), [(QUESTION, True), ("Wer ist der Kanzler?", False)]
)
def test_a_german_question_is_judged_by_a_model_that_reads_it(
    library_of, loaded, pages, question, is_sure
):
    library = library_of(pages, "hybrid")
    status = extract(library, read_question(question), found(library, question)).status
    assert (status == "answered") == is_sure
    assert not loaded.get("cross_encoder", StandIn()).read


def test_too_many_vectors_are_left_to_the_index_command(library_of, loaded, monkeypatch):
    monkeypatch.setattr("citescout.ranking.models.EMBED_ACROSS_LANGUAGES", 1)
    library = library_of(ENGLISH, "hybrid")
    assert "index --embed" in library.get_ready_for(QUESTION)[0]
    assert library.refresh().notices == ()

    Library(library.folder).embed()
    assert library.get_ready_for(QUESTION) == ()
    assert found(library, QUESTION)[0].path == "pets.md"


def test_english_is_unharmed_when_the_multilingual_models_fail(library_of, loaded, monkeypatch):
    def offline(progress):
        raise EncoderError("Can't download it.")

    monkeypatch.setattr(local, "multilingual_cross_encoder", offline)
    library = library_of(ENGLISH, "hybrid")
    assert library.get_ready_for(QUESTION) == ("Ranking by keywords alone. Can't download it.",)
    assert library.get_ready_for("hound") == ()
    assert {"vectors", "rerank"} <= library.search(["hound"], 1)[0].ranks.keys()


def test_an_inflection_covers_a_word_and_is_no_typo(library_of):
    text = "Die Sicherungen werden nicht gelöscht, und die Sicherung ist neu."
    library = library_of({"a.md": text, "b.md": "Wer Bücher liest, ist mit Sicherungen klug."})
    [other] = library.index.store.passages_of("b.md")
    topic = Topic.of(library, "Sicherung Buch")
    assert (topic.covered_by(other), topic.typos, topic.unknown) == (1, {}, frozenset())


def test_the_slower_cross_encoder_reads_fewer_long_passages(library_of, loaded):
    pages = {f"{n}.md": " ".join(f"Hund{n}x{i}" for i in range(90)) for n in range(10, 40)}
    library = library_of(pages, "hybrid")
    assert len(library.search([QUESTION], 30)) == 30
    assert len(loaded["multilingual_cross_encoder"].read) == 14
