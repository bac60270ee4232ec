"""In a browser: questions, conversations, and what happens when something breaks."""

import json
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from citescout import Scout
from citescout.cli.main import main
from citescout.serving.page import create_app
from scripts.browsing import serving
from tests.serving.page.browser import ask
from tests.support.checks import SONNET
from tests.support.script import Fault, Reply, by_role, cooperative, picking
from tests.support.site import Page

pytestmark = pytest.mark.page

BACKUPS = "How long are database backups kept?"


@pytest.fixture
def gate(model):
    """The model writes no answer until this is set."""
    gate = threading.Event()

    def script(request):
        if request.passages:
            gate.wait(30)
        return cooperative(request)

    model.script = script
    yield gate
    gate.set()


def test_searchers_then_a_draft_then_the_checked_answer(serve, tabs, provider, monkeypatch):
    from citescout.answers.checker import Checker

    checking, cite = threading.Event(), Checker.cite
    monkeypatch.setattr(Checker, "cite", lambda *given: checking.wait(30) and cite(*given))
    written = "Database backups are kept for 35 days [1]. **Backups are kept for 90 days** [1]."
    provider.script = lambda request: Reply(written) if request.passages else cooperative(request)
    page = tabs(serve(SONNET))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    exchange = ask(page, BACKUPS, wait=False)
    expect(exchange.locator(".draft")).to_contain_text("35 days")
    expect(exchange).to_contain_text("not yet checked")
    cards = exchange.locator(".searchers li")
    expect(cards.first).to_contain_text(BACKUPS)
    expect(cards.first).to_contain_text("Found backups.md")
    assert cards.nth(0).bounding_box()["y"] == cards.nth(1).bounding_box()["y"]

    checking.set()
    expect(exchange.locator(".status")).to_contain_text("1 of 2 claims in doubt")
    expect(exchange.locator(".draft")).to_have_count(0)
    expect(exchange.locator("strong .doubted")).to_have_text("Backups are kept for 90 days")
    expect(exchange.get_by_role("note")).to_contain_text("35")
    expect(page.get_by_role("status")).to_contain_text("Partly answered")

    exchange.get_by_text(f"{provider.billed():,} tokens").click()
    expect(exchange.get_by_role("row", name="Coordinator")).to_contain_text("$0.0")
    exchange.get_by_role("button", name="Copy as Markdown").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("Database backups are kept for 35 days [1].")
    assert "[1] handbook/backups.md:5-5" in copied


def test_a_thread_is_followed_up_reopened_after_a_restart_and_deleted(shelf, tabs, model, capsys):
    with serving(create_app(Scout(model=model, **shelf))) as url:
        ask(page := tabs(url), BACKUPS)
        ask(page, "And how do I restore one?")
        assert BACKUPS in "".join(model.requests("coordinator")[-1].parts)
    assert main(["trace", "--json"]) == 0
    (traced,) = json.loads(capsys.readouterr().out)["threads"]
    assert page.url == f"{url}?thread={traced['name']}"

    scout = Scout(model=model, **shelf)
    with serving(create_app(scout), urlsplit(url).port):
        ask(page, "Where are bicycles parked?")  # in the tab that was left open
        page.goto(url)
        page.get_by_role("link", name=BACKUPS).click()
        expect(page.locator(".question")).to_have_count(3)
        page.locator("a.mark").first.click()
        expect(page.locator("#source mark")).to_contain_text("35 days")

        page.get_by_role("button", name=f"Delete: {BACKUPS}").click()
        page.get_by_role("button", name="Keep it").click()
        assert scout.threads.get(traced["name"])
        page.get_by_role("button", name=f"Delete: {BACKUPS}").click()
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(page.get_by_text("None yet.")).to_be_visible()
        assert scout.threads.get(traced["name"]) is None


def test_a_question_is_stopped_and_asked_again(serve, tabs, model, gate):
    page = tabs(serve(model))
    exchange = ask(page, BACKUPS, wait=False)
    expect(exchange).to_contain_text("Reading")
    page.get_by_role("button", name="Stop").click()
    expect(exchange).to_contain_text("Stopped.")
    gate.set()
    page.reload()
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".exchange").last.locator(".answer")).to_contain_text("35 days")
    expect(exchange).to_contain_text("has no answer")


def test_two_tabs_get_their_own_answers_and_a_third_joins_one(serve, tabs, model, gate):
    one, other = tabs(url := serve(model)), tabs(url)
    ask(one, BACKUPS, wait=False)
    expect(ask(other, "How long does parental leave last?", wait=False)).to_contain_text("Reading")
    expect((third := tabs(other.url)).locator(".exchange")).to_contain_text("Reading")
    gate.set()
    expect(one.locator(".checked .answer")).to_contain_text("35 days")
    for page in (other, third):
        expect(page.locator(".checked .answer")).to_contain_text("sixteen weeks")
        expect(page.locator(".exchange")).to_have_count(1)
    assert sum(bool(request.passages) for request in model.requests()) == 2


def test_a_lost_connection_is_told_of_and_nothing_is_paid_twice(serve, tabs, model, gate):
    page = tabs(serve(model))

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/ask", lose_the_reply, times=1)
    page.keyboard.type(f"{BACKUPS}\n")
    expect(trouble := page.locator("#trouble")).to_contain_text("Then try again")
    page.route("**/job?*", lambda route: route.abort(), times=1)
    page.keyboard.press("Enter")
    expect(trouble).to_contain_text("carry on by itself")
    gate.set()
    expect(page.locator(".checked .answer")).to_contain_text("35 days")
    expect(trouble).to_be_hidden()
    assert sum(bool(request.passages) for request in model.requests()) == 1


def test_what_is_not_found_offers_the_nearest_passages(serve, tabs, model):
    refusal = Reply("NOT FOUND: They don't say.")
    model.script = by_role(coordinator=lambda r: refusal if r.passages else None)
    exchange = ask(page := tabs(serve(model)), "Are database backups encrypted?")
    expect(exchange.locator(".status")).to_have_text("Not found in the documents")
    exchange.get_by_label("The nearest passages").get_by_role("link").first.click()
    expect(page.locator("#source h2")).to_contain_text("backups.md")


def test_a_provider_that_is_down_or_refuses_the_key_is_named(serve, tabs, provider):
    provider.script = lambda request: Fault(503, "Overloaded")
    exchange = ask(page := tabs(serve(SONNET)), BACKUPS)
    expect(exchange.locator(".notice", has_text="503").get_by_text("Ask again")).to_be_visible()
    expect(exchange.locator(".answer")).to_contain_text("35 days")
    provider.script = lambda request: Fault(401, "invalid x-api-key")
    expect(ask(page, BACKUPS).locator(".notice.bad")).to_contain_text("Check the key")


def test_a_request_to_the_web_waits_to_be_approved_or_refused(serve, tabs, model, site):
    site.pages["/tides"] = Page("<h1>Tides</h1><p>High tide at the harbour is at 06:12.</p>")
    fetch = Reply(calls=[("fetch_url", {"url": f"{site.url}/tides"})])
    model.script = by_role(searcher=lambda request: picking(request) if request.results else fetch)
    page = tabs(serve(model, web=True, allow_private=True, fanout=2))
    exchange = ask(page, "When is high tide at the harbour?", wait=False)
    held = exchange.get_by_role("group", name="A request to the web")
    expect(held).to_contain_text(f"{site.url}/tides")
    held.get_by_role("button", name="Refuse").click()
    expect(held).to_contain_text("Searcher 2")
    held.get_by_role("button", name="Approve").dispatch_event("click", {"detail": 2})
    page.reload()
    expect(held).to_contain_text("Searcher 2")
    assert site.paths == []
    held.get_by_role("button", name="Approve").click()
    exchange.locator("a.mark").first.click()
    expect(page.locator("#source mark")).to_contain_text("06:12")
    assert site.paths == ["/tides"]
