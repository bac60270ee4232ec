import pytest

from citescout.core.errors import EncoderError
from citescout.documents.folder import Folder
from citescout.library import Library
from citescout.ranking.ranker import Stages

NO_RERANK = Stages(rerank=0)
PAGES = {"cars.md": "An automobile needs fuel.", "pets.md": "A hound needs walks."}
MANY = {f"{n}.md": f"Page {n} needs nothing." for n in range(150)}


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


def test_a_question_never_waits_for_many_vectors(write_docs, monkeypatch):
    monkeypatch.setattr("citescout.library.EMBED_UNASKED", 100)
    model = Thesaurus()
    library = Library(Folder([write_docs(MANY)]), ranking=NO_RERANK, embeddings=model)
    assert "index --embed" in library.refresh().notices[0]
    assert (model.embedded, library.coverage()) == ([], (0, 150))
    assert library.search(["page 7"], 1)[0].passage.path == "7.md"

    steps = []
    assert library.embed(lambda *step: steps.append(step)) == ()
    assert (steps[-1], library.coverage()) == (("Embedding", 150, 150), (150, 150))
    assert "vectors" in library.search(["page 7"], 1)[0].ranks


def test_partial_coverage_biases_nothing_and_embedding_resumes(library_of):
    library = library_of(MANY, NO_RERANK, embeddings=Thesaurus(failing_after=64))
    assert library.coverage() == (64, 150)
    assert "the service is down" in library.refresh().notices[0]
    assert library.search(["page"], 150) == library.search(["page"], 150, ranking="keyword")
    with pytest.raises(EncoderError, match="vectors alone"):
        library.search(["page"], 5, ranking="vector")

    reopened(library, model := Thesaurus()).refresh()
    assert len(model.embedded) == 150 - 64


def test_damaged_vectors_are_made_again(library_of):
    library = library_of(PAGES, NO_RERANK, embeddings=Thesaurus())
    (library.index.directory / "vectors.sqlite").write_bytes(b"rubbish" * 999)
    library = reopened(library, Thesaurus())
    assert "damaged" in library.refresh().notices[0]
    assert library.refresh().notices == ()
    assert library.search(["dog"], 1)[0].passage.path == "pets.md"
