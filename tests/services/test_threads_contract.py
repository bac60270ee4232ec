"""What holds wherever threads are kept."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from citescout import Scout
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError
from citescout.threads.protocol import FORMAT
from citescout.threads.sqlite import open_threads
from citescout.threads.traces import read_trace
from tests.support.checks import QUESTION, SONNET, WAYS, ask_by


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.services)])
def reopen(request, monkeypatch):
    """Chooses the store for every `Scout` and command of the test, and opens it."""
    if request.param == "postgres":
        monkeypatch.setenv("CITESCOUT_THREADS_URL", request.getfixturevalue("threads_url"))
    return lambda: open_threads(load_settings().threads_url)


def asked(threads, name):
    return [question.text for question in read_trace(threads, name).questions if question.answer]


def test_a_thread_continues_through_every_way_of_asking(reopen, docs, provider):
    questions = [f"{QUESTION} {way}" for way in WAYS]
    for way, question in zip(WAYS, questions, strict=True):
        ask_by(way, Scout(docs, SONNET), question, "rag", thread="it's 线")
    assert provider.requests("writer")[-1].messages[0] == ("user", questions[0])
    threads = reopen()
    assert asked(threads, "it's 线") == questions
    assert len(list(threads.list({"configurable": {"thread_id": "it's 线"}}))) == 1


@pytest.mark.usefixtures("provider")
def test_threads_are_listed_totalled_drawn_exported_and_deleted(reopen, docs, run, tmp_path):
    for name in ("a", "b", "a"):
        run("ask", QUESTION, "--docs", docs, "--thread", name, "--mode", "rag", "--model", SONNET)
    listed = json.loads(run("trace", "--json").out)["threads"]
    assert [(t["name"], len(t["questions"])) for t in listed] == [("a", 2), ("b", 1)]
    assert "security/keys.md" in run("trace", "b").out
    assert (
        sum(row["calls"] for row in json.loads(run("trace", "--usage", "--json").out)["usage"]) == 3
    )
    run("trace", "--html", tmp_path / "t.html")
    assert "old key" in (tmp_path / "t.html").read_text()
    assert "3 questions" in run("trace", "--export", tmp_path / "set").out
    run("trace", "a", "--delete")
    assert reopen().names() == ["b"]


def test_a_turn_keeps_out_others_on_its_thread_only(reopen):
    async def enter(name, patience):
        async with asyncio.timeout(patience), reopen().turn(name):
            return True

    with reopen().turn("t"):
        assert asyncio.run(enter("other", 60))
        with pytest.raises(TimeoutError):
            asyncio.run(enter("t", 0.3))
    assert asyncio.run(enter("t", 60))


def test_a_newer_format_is_refused(reopen, monkeypatch):
    with monkeypatch.context() as patch:
        for module in ("protocol", "sqlite", "postgres"):
            patch.setattr(f"citescout.threads.{module}.FORMAT", FORMAT + 1)
        reopen()
    with pytest.raises(CitescoutError, match=f"have format {FORMAT + 1}.*Upgrade"):
        reopen()


@pytest.mark.services
def test_two_processes_continue_one_thread(reopen, docs):
    def chat(name, *flags, count=5):
        lines = "".join(f"Backups {name} {n}?\n" for n in range(count))
        command = [sys.executable, "-m", "citescout", "chat", "--docs", docs, *flags]
        subprocess.run(
            command, input=lines, text=True, check=True, capture_output=True, timeout=120
        )

    with ThreadPoolExecutor() as pool:  # which also race to make the tables
        list(pool.map(lambda name: chat(name, "--thread", "t"), "ab"))
    chat("c", "--continue", count=1)
    both = [f"Backups {name} {n}?" for name in "ab" for n in range(5)]
    assert sorted(asked(reopen(), "t")) == [*both, "Backups c 0?"]
