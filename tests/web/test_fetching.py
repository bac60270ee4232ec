import gzip
import socket

import pytest

from citescout.core.errors import WebError
from citescout.web import addresses
from citescout.web.conversion import as_markdown
from citescout.web.fetching import Fetcher, Response
from tests.support.site import Page, redirect

PRIVATE = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1
    fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1
"""


def test_which_addresses_are_public():
    assert not any(map(addresses.is_public, PRIVATE.split()))
    assert all(map(addresses.is_public, ["8.8.8.8", "2606:4700::1", "64:ff9b::808:808"]))


def test_one_private_address_condemns_a_host(monkeypatch):
    found = [(0, 0, 0, "", (address, 0)) for address in ("8.8.8.8", "10.0.0.1")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: found)
    with pytest.raises(WebError, match="private address"):
        addresses.addresses_of("mixed.test", allow_private=False)


@pytest.mark.parametrize(
    "url", ["file:///x", "a.test/x", "http://", "http://u:p@a.test", "http://["]
)
def test_only_plain_web_urls_are_taken(url):
    with pytest.raises(WebError):
        addresses.parsed(url)


def test_a_redirect_is_checked_like_the_first_url(site, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(addresses, "is_public", lambda address: next(verdicts))
    site.pages = {"/": redirect("/inner"), "/inner": Page("secret")}
    with pytest.raises(WebError, match="private address"):
        Fetcher().get(site.url)
    assert site.paths == ["/"]


def test_a_name_is_looked_up_once(site, monkeypatch):
    resolve, names = socket.getaddrinfo, []

    def stub(host, *args, **kwargs):
        names.append(host)
        return resolve("127.0.0.1", *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", stub)
    site.pages["/"] = Page("hello")
    assert Fetcher(allow_private=True).get(f"http://docs.test:{site.port}").body == b"hello"
    assert names == ["docs.test", "127.0.0.1"]
    assert site.hosts == [f"docs.test:{site.port}"]


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (redirect("/"), "more than 5 redirects"),
        (redirect("file:///x"), "not an http"),
        (Page(status=500), "HTTP 500"),
        (Page("x" * 5001), "larger than"),
        (Page(gzip.compress(b"x" * 10**6), headers={"Content-Encoding": "gzip"}), "larger than"),
        (Page("cut", headers={"Content-Length": 100}), "request failed"),
    ],
)
def test_a_bad_reply_gives_its_reason(site, page, reason):
    site.pages["/"] = page
    with pytest.raises(WebError, match=reason):
        Fetcher(allow_private=True, max_bytes=5000).get(site.url)


def test_a_silent_server_is_given_up_on():
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(WebError, match="timed out"),
    ):
        Fetcher(allow_private=True, seconds=0.2).get(f"http://127.0.0.1:{silent.getsockname()[1]}")


def test_html_becomes_markdown():
    html = """<title>Café</title><nav>Menu</nav><main><script>x()</script>
        <p>Set max_tokens, as <a href="../b">here</a>.</p>
        <pre><code class="language-sh">run  --it</code></pre></main><footer>Legal</footer>"""
    headers = {"Content-Type": "text/html; charset=latin-1"}
    assert as_markdown(Response("https://a.test/x/a", 200, headers, html.encode("latin-1"))) == (
        "# Café\n\nSet max_tokens, as [here](https://a.test/b).\n\n```sh\nrun  --it\n```\n"
    )
