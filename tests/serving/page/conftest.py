import os
from contextlib import ExitStack

import pytest

from citescout import Scout
from citescout.serving.page import create_app
from scripts.browsing import CHROMIUM, chromium, serving


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect

    if not CHROMIUM and os.environ.get("CI") != "true":
        pytest.skip("needs Chromium")
    expect.set_options(timeout=30_000)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """A folder with documents of each kind, and the place of its index. No test changes them."""
    from tests.serving.page.browser import samples

    root = tmp_path_factory.mktemp("shelf")
    for path, content in samples().items():
        (file := root / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    return {"docs": root / "docs", "index_dir": root / "index"}


@pytest.fixture
def tabs(browser):
    """Opens one. No tab may meet an error in the script, break the policy or call another host."""
    context = browser.new_context(viewport={"width": 1440, "height": 800})
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda said: "Security" in said.text and faults.append(said.text))
    context.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))

    def open_tab(url):
        (page := context.new_page()).goto(url)
        return page

    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture
def serve(shelf):
    """Serves a `Scout` with these settings until the test ends, and gives the address."""
    with ExitStack() as stack:

        def start(model="none", **settings):
            scout = Scout(model=model, **(settings if "docs" in settings else shelf | settings))
            return stack.enter_context(serving(create_app(scout)))

        yield start


@pytest.fixture
def page(serve, tabs):
    """With no model, so answers are quotations."""
    return tabs(serve())
