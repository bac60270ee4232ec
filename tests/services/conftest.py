"""A test that takes a server is marked `services`, and fails if that server can't be started."""

from pathlib import Path
from uuid import uuid4

import pytest

from citescout.cli.main import main
from tests.support.gateway import Gateway
from tests.support.servers import OpenSearch, Postgres


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all the tests of this folder, so that each server is started once."""
    for item in items:
        if item.path.parent == Path(__file__).parent and item.get_closest_marker("services"):
            item.add_marker(pytest.mark.xdist_group("stores"))


@pytest.fixture(scope="session")
def opensearch():
    """It refreshes only when asked, so that what a search sees never depends on the clock."""
    template = {"index_patterns": ["*"], "template": {"settings": {"refresh_interval": -1}}}
    with OpenSearch() as server:
        server.request("PUT", "_index_template/on-request", template).raise_for_status()
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def index_name(opensearch):
    yield (name := uuid4().hex)
    opensearch.request("DELETE", f"{name}-*").raise_for_status()


@pytest.fixture
def index_url(opensearch, index_name):
    return f"{opensearch.url}/{index_name}?shards=3&replicas=0"


@pytest.fixture
def gateway(opensearch):
    with Gateway(opensearch.url) as gateway:
        yield gateway


@pytest.fixture
def gateway_url(gateway, index_name):
    return f"{gateway.url}/{index_name}?replicas=0"


@pytest.fixture
def threads_url(postgres):
    import psycopg

    with psycopg.connect(postgres.url(), autocommit=True) as session:
        session.execute(f"CREATE DATABASE {(name := f't{uuid4().hex}')}")
    return postgres.url(name)


@pytest.fixture
def run(capsys):
    def run(*arguments, expect=0):
        status = main(list(map(str, arguments)))
        output = capsys.readouterr()
        assert status == expect, output.err
        return output

    return run
