import pytest

from citescout.retrieval.folder import Folder
from citescout.retrieval.library import Library


@pytest.fixture
def library_of(write_docs):
    """Writes `{path: text}` and returns a refreshed library, by keywords unless told otherwise."""

    def make(files, ranking="keyword", **options):
        library = Library(Folder([write_docs(files)]), ranking=ranking, **options)
        library.refresh()
        return library

    return make


@pytest.fixture(params=["keyword", "hybrid"])
def ranking(request):
    """Runs a test with the models and without."""
    if request.param == "hybrid":
        request.getfixturevalue("encoders")
    return request.param
