import asyncio
import io
import json
import re
import time
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from citescout import Scout, UsageError, WebCall
from citescout.cli.main import main
from tests.support.checks import SONNET, WAYS, ask_by
from tests.support.script import Reply, by_role, picking
from tests.support.site import Page

QUESTION = "How many requests does the gateway accept per minute?"
FACT = "The gateway accepts 600 requests per minute from each client."


def calling(tool, **arguments):
    """Every searcher makes this one call."""
    return by_role(searcher=lambda r: picking(r) if r.results else Reply(calls=[(tool, arguments)]))


def last_results(provider):
    return [r.results[-1] for r in provider.requests("searcher") if r.results]


@pytest.fixture
def url(site, provider):
    site.pages["/limits"] = Page(f"<h1>Limits</h1><p>{FACT}</p>")
    provider.script = calling("fetch_url", url=f"{site.url}/limits")
    return f"{site.url}/limits"


@pytest.fixture
def scout(docs, provider):
    return Scout(docs, SONNET, web=True, allow_private=True)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("thread", [None, "kept"])
def test_parallel_searchers_wait_and_the_page_is_cited(scout, site, url, provider, way, thread):
    asked = []

    def approve(call):
        assert site.served == []
        asked.append(call)
        return call.node == "searcher 2"

    answer = ask_by(way, scout, QUESTION, thread=thread, approve=approve)

    assert asked == [WebCall(f"searcher {n}", "fetch_url", {"url": url}) for n in (1, 2, 3)]
    assert site.paths == ["/limits"]
    cited = answer.citations[0]
    assert (cited.path, cited.url, cited.quote) == (url, url, FACT)
    assert FACT in scout.read(url, cited.first_line, cited.last_line).text
    assert answer.usage.total_tokens == provider.billed()


@pytest.mark.parametrize("way", ["ask", "aask"])
def test_the_trace_shows_what_was_really_sent(scout, site, url, way, capsys):
    verdicts = {"searcher 1": True, "searcher 2": False, "searcher 3": {"url": f"{site.url}/b"}}
    ask_by(way, scout, QUESTION, thread="t", approve=lambda call: verdicts[call.node])
    assert main(["trace", "t"]) == 0
    steps = re.findall(r'(\w+): fetch_url\("(.*)"\)', capsys.readouterr().out)
    assert sorted(steps) == [("failed", f"{site.url}/b"), ("rejected", url), ("web", url)]


def test_an_edit_replaces_the_call(scout, site, url):
    site.pages["/other"] = site.pages["/limits"]

    async def approve(call):
        return {"url": f"{site.url}/other"}

    answer = asyncio.run(scout.aask(QUESTION, approve=approve))
    assert set(site.paths) == {"/other"}
    assert answer.citations[0].url == f"{site.url}/other"


def test_waiting_for_the_user_is_not_held_against_the_deadline(scout, url, monkeypatch):
    now, hours = time.time, []
    monkeypatch.setattr(time, "time", lambda: now() + 3600 * len(hours))
    answer = scout.ask(QUESTION, deadline=600, approve=lambda call: hours.append(1) or True)
    assert hours
    assert not answer.extractive
    assert not any("deadline" in warning for warning in answer.warnings)


def test_approval_does_not_open_private_addresses(scout, site, url, provider):
    scout.ask(QUESTION, allow_private=False, approve=lambda call: True)
    assert site.served == []
    assert "private address" in last_results(provider)[0]


def test_a_long_page_is_cut_and_the_rest_can_be_read(scout, site, url, provider):
    filler = "".join(f"<h2>Part {n}</h2><p>{'Nothing here. ' * 60}</p>" for n in range(9))
    site.pages["/limits"] = Page(f"{filler}<h2>Gateway</h2><p>{FACT}</p>")

    def searcher(request):
        if not request.results:
            return Reply(calls=[("fetch_url", {"url": url})])
        if len(request.results) == 1:
            assert FACT not in request.results[0]
            rest = re.search(r"a part of (\S+)", request.results[0])[1]
            return Reply(calls=[("read_docs", {"ids": [rest]})])
        return picking(request)

    provider.script = by_role(searcher=searcher)
    assert FACT in scout.ask(QUESTION, approve=lambda call: True).citations[0].quote
    assert len(site.served) == 3


def test_a_search_and_then_a_fetch_are_each_approved(scout, site, url, provider, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "test-key")
    monkeypatch.setenv("TAVILY_BASE_URL", site.url)
    hits = {"results": [{"url": url, "title": "Limits", "content": "Rates"}]}
    site.pages["/search"] = Page(json.dumps(hits), "application/json")

    def searcher(request):
        if not request.results:
            return Reply(calls=[("web_search", {"query": "gateway rate"})])
        if len(request.results) == 1:
            return Reply(calls=[("fetch_url", {"url": request.results[0].split()[0]})])
        return picking(request)

    provider.script, asked = by_role(searcher=searcher), []
    answer = scout.ask(QUESTION, approve=lambda call: asked.append(call.tool) or True)
    assert asked == ["web_search"] * 3 + ["fetch_url"] * 3
    assert [body["query"] for body in site.posted] == ["gateway rate"] * 3
    assert answer.citations[0].url == url
    assert answer.usage.total_tokens == provider.billed()


def test_the_graph_gives_ordinary_interrupts(scout, site, url):
    graph = scout.graph(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    waiting = graph.invoke({"messages": [("user", QUESTION)]}, config)["__interrupt__"]
    assert waiting[0].value["action_requests"][0]["args"] == {"url": url}
    assert site.served == []
    replies = {each.id: {"decisions": [{"type": "approve"}]} for each in waiting}
    assert graph.invoke(Command(resume=replies), config)["answer"]["citations"][0]["url"] == url


def test_a_thread_left_waiting_takes_another_question(scout, site, url):
    with pytest.raises(UsageError, match="approve returned 'yes'"):
        scout.ask(QUESTION, thread="t", approve=lambda call: "yes")
    assert scout.ask("How long are backups kept?", thread="t", web=False).citations
    assert site.served == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [({}, "needs approval"), ({"model": "none"}, "with a model"), ({"mode": "rag"}, "mode fanout")],
)
def test_what_cannot_work_is_refused(scout, settings, message):
    with pytest.raises(UsageError, match=message):
        scout.ask(QUESTION, **settings)


@pytest.mark.parametrize("name", ["web", "allow_private"])
def test_a_file_that_was_merely_found_cannot_open_the_web(docs, name):
    Path(".env").write_text(f"CITESCOUT_{name.upper()}=1")
    with pytest.raises(UsageError, match=f"env may not switch on {name}"):
        Scout(docs)
    Path("citescout.toml").write_text(f"{name} = true")
    with pytest.raises(UsageError, match=f"toml may not switch on {name}"):
        Scout(docs)


def test_the_terminal_asks_and_silence_is_no(docs, site, url, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"y\ne\n{site.url}/other\n"))
    assert main(["ask", QUESTION, "--docs", "docs", "--web", "--allow-private"]) == 0
    output = capsys.readouterr()
    assert output.err.count(f"wants to fetch {url}") == 3
    assert sorted(site.paths) == ["/limits", "/other"]
    assert f"[1] {url}:3" in output.out
