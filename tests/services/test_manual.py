"""The pages of the manual whose snippets need a server."""

import pytest

from tests.support.manual import OPENSEARCH, POSTGRES, Reader, pages_to_run

pytestmark = pytest.mark.services


@pytest.mark.parametrize("page", pages_to_run(with_servers=True))
def test_every_snippet_runs(page, request, opensearch, index_name, threads_url):
    addresses = {OPENSEARCH: f"{opensearch.url}/{index_name}", POSTGRES: threads_url}
    Reader(request, addresses).follow(page)
