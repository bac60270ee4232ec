"""What holds wherever threads are kept."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from langchain.agents.middleware import before_agent
from langchain_core.messages import RemoveMessage

from citescout import Scout
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError, ServiceError
from citescout.threads.migrations import FORMAT
from citescout.threads.sqlite import open_threads
from citescout.threads.store import config_of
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
    assert reopen().pieces("a") == []


def test_what_middleware_removes_from_earlier_questions_is_gone(reopen, docs):
    @before_agent
    def forget(state, runtime):
        return {"messages": [RemoveMessage(state["messages"][0].id)]}

    for question in ("Secret?", "Second?", "Third?"):
        Scout(docs).ask(question, "rag", thread="t")
    Scout(docs, middleware=[forget]).ask("Fourth?", "rag", thread="t")
    Scout(docs).ask("Fifth?", "rag", thread="t")
    messages = reopen().get(config_of("t"))["channel_values"]["messages"]
    questions = [message.text for message in messages if message.type == "human"]
    assert questions == ["Second?", "Third?", "Fourth?", "Fifth?"]


def test_a_thread_of_format_1_is_split_whole_or_not_at_all(reopen, docs, monkeypatch):
    def fail(*arguments):
        raise ServiceError("Cut off.")

    threads = reopen()
    graph = Scout(docs).graph("rag", checkpointer=threads)  # which puts whole checkpoints
    for question in ("First?", "Second?"):
        graph.invoke({"messages": [question]}, config_of("old"))
    before = read_trace(threads, "old").questions

    with monkeypatch.context() as patch, suppress(ServiceError):
        patch.setattr(type(threads), "put", fail)  # the last statement of a save
        Scout(docs).ask("Lost?", "rag", thread="old")
    assert (read_trace(threads, "old").questions, threads.pieces("old")) == (before, [])

    Scout(docs).ask("Third?", "rag", thread="old")
    assert read_trace(threads, "old").questions[:2] == before
    assert asked(threads, "old") == ["First?", "Second?", "Third?"]
    assert len(threads.latest("old").checkpoint["channel_values"]["messages"]) == 2


@pytest.fixture
def archiving_early(monkeypatch):
    for name in ("threads.archive.KEPT", "middleware.thread_summary.KEPT"):
        monkeypatch.setattr(f"citescout.{name}", 2)
    monkeypatch.setattr("citescout.middleware.thread_summary.MOST_QUESTIONS", 4)
    monkeypatch.setattr("citescout.threads.archive.MOST_UNSUMMARISED", 6)


@pytest.mark.usefixtures("archiving_early")
@pytest.mark.parametrize("mode", ["fanout", "files"])
def test_a_late_question_reads_only_the_last_few_and_nothing_is_lost(reopen, docs, model, mode):
    sizes = []
    note = before_agent(
        lambda state, _: sizes.append(sum(m.type == "human" for m in state["messages"]))
    )
    scout = Scout(docs, model, mode=mode, middleware=[note], prices={"script": [1, 5]})
    questions = [f"{QUESTION} ({n})" for n in range(12)]
    for question in questions:
        answer = scout.ask(question, thread="t")
    assert (len(sizes), max(sizes)) == (12, 5)
    summary, *sent = [text for role, text in model.requests()[-1].messages if role == "user"]
    assert summary.endswith("The user asked about the handbook.")
    assert sent == questions[-3:]
    assert asked(reopen(), "t") == questions
    traced, told = read_trace(reopen(), "t").usage, answer.usage.thread
    assert [(n.name, n.calls) for n in told.nodes] == [(n.name, n.calls) for n in traced.nodes]
    assert told.cost == pytest.approx(traced.cost) != 0
    assert answer.usage.thread.total_tokens == model.billed()


@pytest.mark.usefixtures("archiving_early")
def test_a_summary_of_archived_answers_is_not_shown_under_another_scope(reopen, docs, model):
    scout = Scout(docs, model, mode="rag")
    for scope in ["security"] * 5 + ["operations"] * 9:
        model.exchanges.clear()
        scout.ask("How long do old keys and backups last?", thread="t", scope=scope)
    archive = reopen().latest("t").checkpoint["channel_values"]["archive"]
    assert archive["messages"] > 10  # so every answer from the first scope is in it
    assert "summary" not in repr(model.requests()[-1].messages)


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
        for module in ("migrations", "sqlite", "postgres"):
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
