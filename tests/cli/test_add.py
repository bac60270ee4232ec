import gzip
import json
from pathlib import Path

import pytest

from citescout import Scout
from citescout.cli.main import main
from citescout.web.mirror import RECORD, Mirror
from tests.support.site import Page, Site, redirect

KEYS = Page("<h1>Keys</h1><p>Signing keys are rotated every 90 days.</p>")


def listing(*links):
    return Page("# Site\n" + "".join(f"- [Page]({link})\n" for link in links), "text/plain")


def sitemap(root, entry, *urls):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?>\n<{root} xmlns="{namespace}">{entries}</{root}>'.encode()


@pytest.fixture
def add(site, capsys):
    """Gives each page's status and reason by its URL's path; on failure, the error."""

    def add(path, *flags, expect=0):
        status = main(["add", site.url + path, "--to", "out", "--allow-private", "--json", *flags])
        output = capsys.readouterr()
        assert status == expect, output.err
        if status:
            return output.err
        pages = json.loads(output.out)["pages"]
        return {p["url"].removeprefix(site.url): p["reason"] or p["status"] for p in pages}

    return add


@pytest.fixture
def folder(site):
    return Path("out", f"127.0.0.1-{site.port}")


def test_citations_carry_the_original_url(site, add, capsys):
    site.pages["/keys.html"] = KEYS
    assert add("/keys.html") == {"/keys.html": "added"}
    question = "How often are signing keys rotated?"
    assert Scout("out").ask(question).citations[0].url == f"{site.url}/keys.html"
    main(["ask", question, "--docs", "out"])
    assert f"{site.url}/keys.html" in capsys.readouterr().out


def test_a_second_run_fetches_only_what_changed(site, add, folder):
    site.pages = {
        "/llms.txt": listing("a", "b", "c", "a#again"),
        "/a": KEYS,
        "/b": KEYS,
        "/c": KEYS,
    }
    add("/llms.txt")
    site.pages["/b"] = Page("<p>New words.</p>")
    (folder / "c.md").unlink()
    assert list(add("/llms.txt").values()) == ["unchanged", "unchanged", "updated", "added"]
    assert site.served[-3:] == [("/a", 304), ("/b", 200), ("/c", 200)]
    assert "New words." in (folder / "b.md").read_text()


def test_sitemaps_nest_and_may_be_packed(site, add):
    index = sitemap("sitemapindex", "sitemap", f"{site.url}/map.gz", f"{site.url}/sitemap.xml")
    pages = sitemap("urlset", "url", f"{site.url}/a", f"{site.url}/gone", f"{site.url}/logo")
    site.pages = {
        "/sitemap.xml": Page(index, "application/xml"),
        "/map.gz": Page(gzip.compress(pages), "application/gzip"),
        "/a": KEYS,
        "/logo": Page(b"\x89PNG", "image/png"),
    }
    assert add("/sitemap.xml") == {
        "/a": "added",
        "/gone": "the server answered HTTP 404",
        "/logo": "image/png is not text",
    }


def test_it_stays_on_the_site_and_obeys_robots(site, add):
    with Site() as other:
        site.pages = {
            "/robots.txt": Page("User-agent: *\nDisallow: /*private", "text/plain"),
            "/llms.txt": listing(f"{other.url}/a", "/away", "/x/private", "/sly"),
            "/away": redirect(other.url),
            "/sly": redirect("/private"),
        }
        outcomes = add("/llms.txt")
    assert other.served == []
    assert site.paths == ["/robots.txt", "/llms.txt", "/away", "/sly"]
    assert outcomes["/sly"] == outcomes["/x/private"] == "robots.txt forbids it"


def test_a_failing_robots_txt_forbids_everything(site, add):
    site.pages = {"/robots.txt": Page(status=503), "/a": KEYS}
    assert "robots.txt can't be read" in add("/a", expect=1)
    assert site.paths == ["/robots.txt"]


def test_limits(site, add):
    site.pages = {"/llms.txt": listing("a", "b"), "/a": KEYS, "/b": Page("word " * 100)}
    assert "--max-pages" in add("/llms.txt", "--max-pages", "2")["/b"]
    assert add("/llms.txt", "--max-bytes", "200")["/b"] == "larger than 200 bytes"
    site.pages["/robots.txt"] = Page("User-agent: *\nCrawl-delay: 100", "text/plain")
    assert "limit of 50 s" in add("/a", "--max-seconds", "50", expect=1)


def test_files_of_others_are_never_replaced(site, add, folder, tmp_path):
    site.pages = {"/llms.txt": listing("edited"), "/edited": KEYS}
    add("/llms.txt")
    for name in ("edited.md", "mine.md"):
        (folder / name).write_text("mine")
    (tmp_path / "elsewhere").mkdir()
    (folder / "link").symlink_to(tmp_path / "elsewhere")
    site.pages |= {"/llms.txt": listing("edited", "mine", "link/a"), "/mine": KEYS, "/link/a": KEYS}
    assert "symbolic link" in add("/llms.txt")["/link/a"]
    assert (folder / "edited.md").read_text() == (folder / "mine.md").read_text() == "mine"
    assert list((tmp_path / "elsewhere").iterdir()) == []


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/", "index.md"),
        ("/%2e%2e%2f%2e%2e%2fx", "_/_/x.md"),
        ("/..%5c..%5cx", "x.md"),
        ("/.git/config", "git/config.md"),
        ("/a%00b/NUL.html", "a-b/_nul.md"),
        ("/" + "x" * 300, "x" * 50 + ".md"),
    ],
)
def test_no_url_names_a_file_outside_the_folder(path, name):
    assert Mirror(Path("out")).name_of(f"https://a.test{path}") == f"a.test/{name}"


def test_like_urls_keep_their_own_files(site, add, folder):
    paths = ["/a", "/A", "/a.html", "/a?page=2"]
    site.pages = {"/llms.txt": listing(*paths), **{path: Page(f"<p>{path}") for path in paths}}
    add("/llms.txt")
    assert set(add("/llms.txt").values()) == {"unchanged"}
    assert len(list(folder.glob("a*.md"))) == 4


@pytest.mark.parametrize(("record", "message"), [('{"format": 2}', "Upgrade"), ("[", "damaged")])
def test_a_record_that_cannot_be_used(add, record, message):
    Path("out").mkdir()
    Path("out", RECORD).write_text(record)
    assert message in add("/a", expect=1)


def test_a_private_address_needs_the_flag(site, capsys):
    assert main(["add", site.url, "--to", "out"]) == 1
    assert "--allow-private" in capsys.readouterr().err
    assert site.served == []
