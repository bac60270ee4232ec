import asyncio
import io
import threading
from contextlib import nullcontext
from functools import wraps
from pathlib import Path

import pytest
from textual.events import Paste

from citescout import CitescoutError, Scout
from citescout.cli.chat.conversation import Conversation
from citescout.cli.chat.screen import ChatApp
from citescout.cli.chat.source import SourceScreen, editor_command
from citescout.cli.main import main
from tests.support.checks import QUESTION, SONNET
from tests.support.script import Fault, Reply, by_role, cooperative, picking
from tests.support.site import Page


def in_event_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


def screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def sees(pilot, *texts):
    for _ in range(1200):
        if all(text in screen(pilot.app) for text in texts):
            return
        await asyncio.sleep(0.025)
    raise AssertionError(f"no {texts} in\n{screen(pilot.app)}")


async def say(pilot, line):
    await sees(pilot, "ready ·")
    pilot.app.query_one("Input").value = line
    await pilot.press("enter")


def chat(docs, model=SONNET, thread=None, size=(140, 50), **settings):
    return ChatApp(Conversation(thread, docs=docs, model=model, **settings)).run_test(size=size)


@in_event_loop
async def test_work_shows_as_it_happens_and_the_screen_stays_alive(docs, provider):
    release = threading.Event()

    def searcher(request):
        if not request.results:
            return Reply(calls=[("grep_docs", {"text": "hours"})])
        release.wait(30)
        return None

    provider.script = by_role(searcher=searcher)
    async with chat(docs, effort="high") as pilot:
        await say(pilot, QUESTION)
        await sees(pilot, f"  searcher 1  {QUESTION}", '    grep_docs("hours")', "1 How long does")
        await sees(pilot, f"searching · fanout · {SONNET} · docs", "$0.00")
        await pilot.press(*"next")
        await sees(pilot, "next")
        release.set()
        await sees(pilot, "after a rotation [1].", "[1] security/keys.md:7-8", "ready ·")
        await sees(pilot, f"{provider.billed():,}")


@in_event_loop
async def test_a_citation_opens_its_source_and_the_editor(docs, provider, monkeypatch):
    Path("editor").write_text('#!/bin/sh\necho "$@" > edited\n')
    Path("editor").chmod(0o755)
    monkeypatch.setenv("EDITOR", "./editor --wait")
    async with chat(docs, size=(80, 24)) as pilot:
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)  # there is no terminal to hand over
        await say(pilot, QUESTION)
        await sees(pilot, "[1] security/keys.md:7-8")
        await pilot.press("ctrl+o", "enter")
        await sees(pilot, "8  The old key keeps working", "## Revoking keys")
        assert pilot.app.screen.query_one("#quoted").size.height == 2
        await pilot.press("ctrl+o", "e", "escape")
        assert Path("edited").read_text() == f"--wait +7 {docs}/security/keys.md\n"
        assert not isinstance(pilot.app.screen, SourceScreen)


@in_event_loop
async def test_a_computed_citation_opens_on_its_query_and_its_result(docs, provider):
    (docs / "fines.csv").write_text("Fine,Euros\n" + "".join(f"F-{n},2\n" for n in range(600)))
    query = Reply(calls=[("query_table", {"sql": "SELECT SUM(euros) FROM fines"})])
    provider.script = by_role(
        coordinator=[None, query, lambda asked: Reply(f"It is 1,200 [{max(asked.passages)}].")]
    )
    async with chat(docs) as pilot:
        await say(pilot, "How many euros are the fines?")
        await sees(pilot, "computed from 600 of 600 rows", "    SELECT SUM(euros) FROM fines")
        await pilot.press("ctrl+o", "enter")
        await sees(pilot, "SELECT SUM(euros) FROM fines", "| 1200 |", "F-3,2")


@pytest.mark.parametrize(
    ("editor", "command"),
    [
        (r"C:\Tools\vim.exe -p", [r"C:\Tools\vim.exe", "-p", "+3", "a.md"]),
        (r'"D:\My Apps\Code.cmd" -w', [r"D:\My Apps\Code.cmd", "-w", "--goto", "a.md:3"]),
        (r"C:\Program Files\notepad++.exe", [r"C:\Program Files\notepad++.exe", "-n3", "a.md"]),
        (r"vim -u C:\rc", ["vim", "-u", r"C:\rc", "+3", "a.md"]),
        ("notepad", ["notepad", "a.md"]),
        (r"/opt/my\ apps/vi", ["/opt/my apps/vi", "+3", "a.md"]),
    ],
)
def test_an_editors_path_is_read_as_its_system_writes_it(monkeypatch, editor, command):
    monkeypatch.setenv("EDITOR", editor)
    assert editor_command(Path("a.md"), 3) == command


def test_editors_that_take_the_line_another_way(monkeypatch):
    monkeypatch.setenv("EDITOR", "code -w")
    assert editor_command(Path("/a b.md"), 3) == ["code", "-w", "--goto", "/a b.md:3"]
    monkeypatch.setenv("EDITOR", "vi '")
    with pytest.raises(CitescoutError, match="Check its quotes"):
        editor_command(Path("a.md"), 3)


@in_event_loop
async def test_every_pasted_line_is_kept(docs):
    async with chat(docs, "none") as pilot:
        pilot.app.post_message(Paste("Why this error?\nKey expired"))
        await sees(pilot, "Why this error? Key expired")


@in_event_loop
async def test_interrupt_errors_new_thread_and_quit(docs, provider):
    provider.script = by_role(coordinator=[Reply("Never.", delay=600), Fault(401)])
    async with chat(docs, thread="first") as pilot:
        await say(pilot, "[bold]Stuck?")
        while not provider.requests():
            await asyncio.sleep(0.02)
        await pilot.press("escape")
        await sees(pilot, "[bold]Stuck?", "Interrupted.")
        await say(pilot, "Denied?")
        await sees(pilot, "rejected the key")
        provider.script = cooperative
        await say(pilot, QUESTION)
        await sees(pilot, "answered", "thread first")
        await pilot.press("ctrl+n")
        await sees(pilot, "New thread")
        assert "Stuck?" not in screen(pilot.app)
        await pilot.press("ctrl+q")
    assert pilot.app.return_code == 0


@in_event_loop
async def test_slash_commands(docs, provider, write_docs):
    todos = [{"content": "Find the rules", "status": "in_progress"}]
    provider.script = by_role(files=[Reply(calls=[("write_todos", {"todos": todos})])])
    async with chat(docs, "none") as pilot:
        for line, shown in [
            ("/mode files", "needs a model"),
            (f"/model {SONNET}", f"fanout · {SONNET}"),
            ("/mode files", f"files · {SONNET}"),
            (QUESTION, "[>] Find the rules"),
            ("/sync", "Indexed 3 files, 3 changes."),
            ("/mode rag", "rag · "),
            (QUESTION, "answered"),
            ("/verbose", "read security/keys.md:"),
            ("/dance", "no command /dance"),
        ]:
            await say(pilot, line)
            await sees(pilot, shown)


@in_event_loop
async def test_a_thread_reopens_with_its_answers(docs):
    await Scout(docs).aask(QUESTION, thread="t")
    async with chat(docs, "none", "t") as pilot:
        await sees(pilot, QUESTION, "24 hours", "[1] security/keys.md")


@pytest.fixture
def plain(docs, monkeypatch, capsys):
    def plain(lines, *arguments, expect=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(lines))
        assert main(["chat", "--docs", "docs", *arguments]) == expect
        return capsys.readouterr()

    return plain


def test_without_a_terminal_it_reads_lines_and_can_continue(plain, provider):
    assert "no thread about" in plain("", "--continue", expect=2).err
    shown = plain(f"{QUESTION}\n\n/model none\n/quit\nNever asked?\n").out
    assert "[1] security/keys.md:7-8" in shown
    assert "Mode fanout, model none." in shown
    output = plain("/dance\n/verbose\nWhen are invoices sent?\n", "--continue", expect=1)
    assert "searcher 1" in output.err
    asked = [text for role, text in provider.requests("coordinator")[-1].messages if role == "user"]
    assert asked == [QUESTION, "When are invoices sent?"]


@pytest.fixture
def fetching(site, provider):
    """The searchers ask for one page, and the site also has another."""
    site.pages["/asked"] = site.pages["/other"] = Page("<p>Keys are rotated every 90 days.</p>")
    call = Reply(calls=[("fetch_url", {"url": f"{site.url}/asked"})])
    provider.script = by_role(searcher=lambda r: picking(r) if r.results else call)


@pytest.mark.usefixtures("fetching")
@in_event_loop
async def test_the_web_waits_for_a_deliberate_choice(docs, site):
    async with chat(docs, size=(80, 24), web=True, allow_private=True) as pilot:
        await say(pilot, QUESTION)
        await sees(pilot, f"searcher 1 wants to fetch {site.url}/asked")
        await pilot.press(*"yes", "enter")  # as if still typing the next question
        await sees(pilot, "searcher 2 wants")
        await pilot.press("up", *["backspace"] * 5, *"other", "enter")
        await sees(pilot, "searcher 3 wants")
        assert site.paths == []
        await pilot.press("left", "enter")
        await sees(pilot, "ready ·")
    assert sorted(site.paths) == ["/asked", "/other"]


@pytest.mark.usefixtures("fetching")
@in_event_loop
async def test_a_question_can_be_interrupted_from_the_dialog(docs, site):
    async with chat(docs, web=True, allow_private=True) as pilot:
        await say(pilot, QUESTION)
        await sees(pilot, "searcher 1 wants")
        await pilot.press("escape")
        await sees(pilot, "searcher 2 wants")
        await pilot.press("ctrl+c")
        await sees(pilot, "you rejected it", "Interrupted.", "ready ·")
        assert len(pilot.app.screen_stack) == 1
    assert site.paths == []


@pytest.mark.usefixtures("fetching")
def test_a_piped_question_is_not_taken_for_a_refusal(plain):
    said = plain(f"{QUESTION}\nAnd backups?\n", "--web", "--allow-private", expect=1).err
    assert "'and backups?' came where a y or an n was needed" in said


@pytest.mark.usefixtures("fetching")
def test_an_answer_from_the_web_is_not_exported(plain, provider, capsys):
    plain("How often are keys rotated?\ny\ny\ny\n", "--web", "--allow-private", "--thread", "t")
    plain(f"{QUESTION}\n", "--thread", "t")
    assert main(["trace", "t", "--export", "set"]) == 0
    assert "t-1, which cites the web" in capsys.readouterr().err


@pytest.mark.usefixtures("fetching")
def test_the_plain_chat_asks_before_the_web(plain, site):
    asked = plain(f"{QUESTION}\nn\ny\n\n", "--web", "--allow-private").err
    assert asked.count("Allow?") == 3
    assert site.paths == ["/asked"]


@in_event_loop
async def test_what_is_typed_while_it_is_busy_is_asked_next(docs, provider):
    release = threading.Event()
    provider.script = by_role(coordinator=lambda request: release.wait(30) and None)
    async with chat(docs) as pilot:
        await say(pilot, QUESTION)
        pilot.app.query_one("Input").value = "When are invoices sent?"
        await pilot.press("enter")
        await sees(pilot, "next: When are invoices sent?")
        release.set()
        await sees(pilot, "of each month", "ready ·")
        assert len(pilot.app.query("Exchange")) == 2
