import sys

import pytest

from citescout.config.settings import Settings
from citescout.documents.folder import Folder
from citescout.evidence.findings import finding_for
from citescout.graphs.warm_up import warming_up
from citescout.library import Library
from citescout.planning.question import read_question
from tests.conftest import HANDBOOK
from tests.support.checks import QUESTION


@pytest.fixture
def scored(encoders, monkeypatch):
    """The pairs that the cross-encoder has read, in a process that has yet to import LangChain."""
    monkeypatch.delitem(sys.modules, "langchain.agents", raising=False)
    encoders.cross_encoder().forget()
    return encoders.cross_encoder()._pairs


def test_the_first_search_finds_its_scores_ready(scored, library_of):
    library = Library(library_of(HANDBOOK, "hybrid").folder)
    with warming_up(library, Settings(), QUESTION):
        pass
    ready = set(scored)
    library.refresh()
    assert finding_for(library, read_question(QUESTION), QUESTION).is_clear
    assert set(scored) == ready


def test_it_does_not_index(scored, docs):
    library = Library(Folder([docs]))
    with warming_up(library, Settings(), QUESTION):
        pass
    assert (library.index.paths(), scored) == ([], {})
    library.index.refresh()
    with warming_up(library, Settings(), QUESTION):
        pass
    assert scored


def test_it_leaves_word_of_damaged_vectors_to_the_question(scored, library_of):
    library = Library(library_of(HANDBOOK, "hybrid").folder)
    (library.index.directory / "vectors.sqlite").write_bytes(b"rubbish" * 999)
    with warming_up(library, Settings(), QUESTION):
        pass
    assert library.refresh().notices == (
        "Some saved vectors were damaged, so they are made again.",
    )


def test_it_calls_nobodys_service(scored, library_of):
    class Service:
        score = pytest.fail

    settings = Settings(reranker=Service())
    with warming_up(Library(library_of(HANDBOOK, "hybrid").folder), settings, QUESTION):
        pass
    assert not scored
