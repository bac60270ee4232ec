import pytest

from tests.surveys.leases import LEASES, reader


@pytest.fixture
def leases(write_docs):
    return write_docs(LEASES)


@pytest.fixture
def model(model):
    model.script = reader
    return model
