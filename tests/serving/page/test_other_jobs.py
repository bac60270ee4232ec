"""In a browser: searching, checking, the list of documents, the first run and signing in."""

import threading
from io import BytesIO

import openpyxl
import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from citescout import Scout
from citescout.serving.page import create_app
from citescout.viewer import Viewer
from scripts.browsing import serving
from tests.serving.page.browser import open_source
from tests.surveys.leases import ASSIGNED, LAW, LEASES, reader

pytestmark = pytest.mark.page


def go_to(page, tab):
    page.get_by_role("navigation", name="Jobs").get_by_role("link", name=tab).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(tab)


def test_hits_arrive_as_one_types(page):
    go_to(page, "Search")
    page.get_by_role("searchbox").press_sequentially("night fer")
    expect(page.locator(".hits a").first.locator("mark").last).to_have_text("ferry")
    page.reload()
    page.locator(".hits a").first.click()
    expect(page.get_by_alt_text("Page 27")).to_be_in_viewport()


def test_each_pasted_claim_gets_a_verdict_with_its_source(page):
    go_to(page, "Check")
    text = "Parental leave lasts sixteen weeks at full pay. Database backups are kept for 90 days."
    page.get_by_label("The text to check").fill(text)
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".claims .verdict")).to_have_text(["Supported", "Contradicted"])
    page.reload()
    expect(page.get_by_label("The text to check")).to_have_value(text)
    expect(page.locator(".why")).to_contain_text("35")
    page.locator(".claims > li").last.get_by_role("link").first.click()
    expect(page.locator("#source mark")).to_contain_text("35 days")


def test_documents_are_listed_with_what_was_skipped_and_why(page):
    go_to(page, "Documents")
    expect(page.get_by_text("9 documents indexed").first).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="plan.doc")).to_contain_text("save it as")
    page.get_by_role("searchbox").fill("LEAVE")
    expect(page.locator(".files a")).to_have_text(["leave.docx"])
    page.goto(page.url.split("documents")[0] + page.locator(".files a").get_attribute("href"))
    expect(page.locator("#source")).to_contain_text("sixteen weeks")


def test_the_first_run_shows_its_progress(serve, tabs, monkeypatch):
    seen, prepare = threading.Event(), Viewer.prepare

    def slowly(viewer, progress):
        progress("Downloading a model (MB)", 30, 90)
        seen.wait(30)
        return prepare(viewer, progress)

    monkeypatch.setattr(Viewer, "prepare", slowly)
    page = tabs(serve())
    expect(page.locator("#preparing")).to_contain_text("Downloading a model (MB) 30 of 90")
    seen.set()
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_an_empty_folder_says_what_to_do(serve, tabs, write_docs):
    page = tabs(serve(docs=write_docs({})))
    expect(page.locator("#preparing")).to_contain_text("There are no readable documents")
    write_docs({"tea.txt": "Green tea steeps for two minutes."})
    with page.expect_navigation():
        page.get_by_role("button", name="Look again").click()
    expect(open_source(page, "How long does green tea steep?")).to_contain_text("two minutes")
    expect(page.locator("#preparing")).to_be_empty()


def test_mounted_and_behind_a_token_it_opens_where_one_was_going(shelf, tabs):
    token = "a long enough secret"
    app = Starlette(routes=[Mount("/help", create_app(Scout(model="none", **shelf), token=token))])
    with serving(app) as url:
        page = tabs(f"{url}help/search?q=ferry")
        page.keyboard.type("a guess\n")
        expect(page.get_by_role("alert")).to_contain_text("isn't the token")
        page.get_by_label("Give the token").fill(token)
        page.keyboard.press("Enter")
        page.locator(".hits a").first.click()
        expect(page.get_by_alt_text("Page 27", exact=True)).to_be_in_viewport()
        assert token not in str(page.context.cookies())


def test_a_survey_fills_its_grid_opens_a_quote_and_is_downloaded(
    serve, tabs, model, write_docs, monkeypatch
):
    monkeypatch.setattr("citescout.core.survey.LARGE_TOKENS", 0)
    seen = threading.Event()
    model.script = lambda r: ("mill.md" not in r.turn[0][1] or seen.wait(30)) and reader(r)
    page = tabs(serve(model, docs=write_docs(LEASES)))
    go_to(page, "Survey")
    page.get_by_label("The questions").fill(f"{LAW}\n{ASSIGNED}")
    page.get_by_label("Only these files").fill("dock.md, m*")
    page.get_by_role("button", name="Survey").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#work")).to_contain_text("Stopped.")
    assert model.requests() == []

    page.get_by_role("button", name="Survey").click()
    expect(page.get_by_role("group", name="The estimate")).to_contain_text("2 documents")
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_role("cell")).to_have_text(["Dutch law", "yes"])
    seen.set()
    page.reload()
    expect(page.get_by_role("cell")).to_have_text(["Dutch law", "yes", "doesn't say", "no"])
    page.get_by_role("link", name="no", exact=True).click()
    expect(page.locator("#source mark")).to_have_text("The tenant may not assign it.")
    expect(page.locator("#source .about")).to_contain_text(ASSIGNED)

    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert '"dock.md","Dutch law","answered"' in download.value.path().read_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download XLSX").click()
    sheet = openpyxl.load_workbook(BytesIO(download.value.path().read_bytes())).active
    assert [row[0] for row in sheet.values] == ["Document", "dock.md", "mill.md"]
