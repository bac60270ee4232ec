import pytest

from citescout.retrieval.errors import EncoderError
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


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """The real models, converted once. They stay loaded, so later tests' homes need no copy."""
    from citescout.retrieval.encoders import local

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CITESCOUT_HOME", str(tmp_path_factory.mktemp("encoders")))
        try:
            local.embeddings(), local.cross_encoder()
        except EncoderError as error:
            if not str(error).startswith("Can't download"):
                raise
            pytest.skip(str(error))
    return local


@pytest.fixture(params=["keyword", "hybrid"])
def ranking(request):
    """Runs a test with the models and without."""
    if request.param == "hybrid":
        request.getfixturevalue("encoders")
    return request.param
