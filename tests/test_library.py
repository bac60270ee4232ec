import pytest

from citescout.core.errors import UsageError
from citescout.documents.folder import Folder
from citescout.library import Library


@pytest.fixture
def library(docs):
    library = Library(Folder([docs]), ranking="keyword")
    library.refresh()
    return library


def test_a_passage_has_its_heading_trail_and_lines(library):
    passage = library.search(["rotate keys"], 1)[0].passage
    assert passage.location == "security/keys.md:5-8"
    assert passage.heading == "API keys > Rotating keys"


@pytest.mark.parametrize(
    "query",
    ["rotate(keys)", "error: rotate", "--rotate", 'rotate "', "`rotate` NOT [x]", "rotate*"],
)
def test_punctuation_is_never_syntax(library, query):
    assert library.search([query], 1)[0].passage.heading == "API keys > Rotating keys"


def test_several_queries_are_fused(library):
    paths = {hit.passage.path for hit in library.search(["invoices", "revoke"], 2)}
    assert paths == {"billing.txt", "security/keys.md"}


def test_refresh_follows_the_folder(library, docs, write_docs):
    (docs / "billing.txt").unlink()
    write_docs({"new.md": "Penguins waddle.", "security/keys.md": "Walruses swim."})
    report = library.refresh()
    assert (report.added, report.changed, report.removed) == (1, 1, 1)
    assert library.search(["invoices", "rotate"], 5) == []
    assert len(library.search(["penguin walrus swim"], 5)) == 2


def test_an_empty_folder_is_refused(write_docs):
    with pytest.raises(UsageError, match="no readable documents"):
        Library(Folder([write_docs({})]), ranking="keyword").refresh()


def test_one_file_is_searched_alone_whatever_its_name(library_of):
    text = "Rent is due monthly.\n"
    library = library_of({"a [1].md": text, "old/a [1].md": text, "a 1.md": text})
    assert [p.path for p in library.search_file("a [1].md", "rent", 5)] == ["a [1].md"]
    assert library.within(["old"]).search_file("a [1].md", "rent", 5) == []
