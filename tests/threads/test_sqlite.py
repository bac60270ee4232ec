import sqlite3

import pytest

from citescout import CitescoutError, Scout, UsageError
from citescout.threads import sqlite
from citescout.threads.sqlite import open_threads, threads_file
from citescout.threads.traces import read_trace
from tests.support.checks import QUESTION, ask_by


@pytest.mark.parametrize("way", ["ask", "astream"])
def test_on_a_full_disk_the_answer_is_shown_and_earlier_turns_stay(docs, monkeypatch, way):
    Scout(docs).ask(QUESTION, thread="t")

    def open_full(url):
        threads = sqlite.open_threads(url)
        threads.conn.execute("VACUUM")
        threads.conn.execute("PRAGMA max_page_count = 1")  # which means no more than there are
        return threads

    monkeypatch.setattr("citescout.graphs.runner.open_threads", open_full)
    bulky = {"metadata": {"note": "more than the pages have room for " * 1000}}
    answer = ask_by(way, Scout(docs), "How long are backups kept?", thread="t", config=bulky)
    assert "35 days" in answer.text
    assert "not saved" in answer.warnings[-1]
    assert "disk is full" in answer.warnings[-1]
    assert [q.status for q in read_trace(open_threads(), "t").questions] == ["answered"]


@pytest.mark.parametrize("mode", ["fanout", "files"])
def test_a_late_question_writes_no_more_than_an_early_one(docs, model, monkeypatch, mode):
    threads, sizes = open_threads(), []
    monkeypatch.setattr("citescout.graphs.runner.open_threads", lambda url: threads)
    scout = Scout(docs, model, mode=mode)
    for _ in range(8):
        statements = []
        threads.conn.set_trace_callback(statements.append)  # with their values spelled out
        scout.ask(QUESTION, thread="t")
        sizes.append(sum(map(len, statements)))
    assert sizes[-1] < 1.1 * sizes[1]


def test_a_damaged_file_is_named(docs):
    Scout(docs).ask(QUESTION, thread="t")
    sqlite3.connect(threads_file()).execute("PRAGMA wal_checkpoint(TRUNCATE)").connection.close()
    content = threads_file().read_bytes()
    threads_file().write_bytes(content[:4096].ljust(len(content), b"\0"))
    with pytest.raises(CitescoutError, match=r"threads\.sqlite.*aside"):
        Scout(docs).ask(QUESTION, thread="t")


def test_a_stream_that_was_left_says_that_it_holds_the_thread(docs):
    scout = Scout(docs)
    events = scout.stream(QUESTION, thread="t")
    next(events)
    with pytest.raises(UsageError, match="held by a stream"):
        scout.ask(QUESTION, thread="t")
    events.close()
    assert scout.ask(QUESTION, thread="t").citations
