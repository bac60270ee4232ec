"""Serves the page on loopback and opens Chromium, for its tests, its benchmark and its picture."""

import shutil
import threading
from contextlib import contextmanager

from citescout.serving import http

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def serving(app, port=0):
    """Gives its address."""
    server = http.server_for(app)
    with http.listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield http.url_of("127.0.0.1", listener)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if CHROMIUM is None:
        raise SystemExit("This needs Chromium. Install it, so that `chromium` is on the path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
