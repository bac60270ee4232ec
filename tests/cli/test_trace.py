import json
import re
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from citescout import CitescoutError, Scout
from citescout.cli.main import main
from citescout.threads.sqlite import open_threads, threads_file
from tests.support.checks import QUESTION, QUICK_TO_IMPORT, SONNET, assert_true_citations
from tests.support.script import Reply, by_role, cooperative

BACKUPS = "How long are database backups kept?"


@pytest.fixture
def trace(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")

    def trace(*arguments, expect=0):
        status = main(["trace", *arguments])
        output = capsys.readouterr()
        assert status == expect, output.err
        return output.out or output.err

    return trace


@pytest.fixture
def threads(docs, provider):
    def searcher(request):
        return None if request.results else Reply(calls=[("grep_docs", {"text": "days"})])

    provider.script = by_role(searcher=searcher)
    scout = Scout(docs, SONNET, effort="high", fanout=2)
    scout.ask(QUESTION, thread="keys")
    scout.ask(BACKUPS, thread="keys")
    scout.ask("Xylophones <script>[red]?", thread="<b>odd", model="none")


def asked_in(trace, thread):
    (found,) = json.loads(trace(thread, "--json"))["threads"]
    return [(q["text"], q["answer"] is not None) for q in found["questions"]]


def test_the_list_has_the_latest_first(threads, trace, provider):
    odd, keys = trace().splitlines()[2:]
    assert re.match(r"<b>odd .* 1 +0 +\$0 +Xylophones <script>\[red\]\?", odd)
    assert re.match(rf"keys .* 2 +{provider.billed():,} +\$0\.\d+ +How long", keys)


def test_a_tree_shows_nodes_tool_calls_tokens_and_time(threads, trace):
    shown = trace("keys")
    assert re.search(r"── coordinator +[\d,]+ tokens, [\d.]+ s", shown)
    assert re.search(
        r'│   . +.── searcher 2 .*\n.*search: .*\n.* in, \d+ out .*\n.*grep_docs\("days"\)', shown
    )
    assert "[1] operations/backups.md:" in shown


def test_usage_is_totalled_by_day_model_and_node(threads, trace, provider):
    rows = json.loads(trace("--usage", "--json"))["usage"]
    assert [(row["day"], row["model"], row["name"], row["input_tokens"]) for row in rows] == [
        (str(date.today()), SONNET, role, provider.billed("input", role))
        for role in ("coordinator", "searcher")
    ]
    assert f"In all: {provider.billed():,} tokens" in trace("--usage")


def test_the_timeline_is_self_contained_and_escaped(threads, trace, provider):
    trace("--html", "page.html")
    page = Path("page.html").read_text()
    assert page.count('class="bar model"') == len(provider.requests())
    assert "Xylophones &lt;script&gt;" in page
    assert not re.search(r"<script|<b>|src=|href=", page)


def test_threads_export_as_a_set_that_eval_runs(threads, trace, capsys):
    assert trace("--export", "set") == "Wrote 3 questions to set\n"
    odd, _, second = map(json.loads, Path("set/questions.jsonl").read_text().splitlines())
    assert (odd["answerable"], second["gold"][0]["path"]) == (False, "operations/backups.md")
    assert second["history"][0] == {"role": "user", "text": QUESTION}
    assert main(["eval", "set", "--arms", "keyword"]) == 0


def test_a_refusals_closest_places_are_not_exported_as_gold(docs, model, trace):
    model.script = by_role(writer=Reply("NOT FOUND: The old key keeps working for 24 hours [1]."))
    assert Scout(docs, model).ask(QUESTION, "rag", thread="refused").citations
    trace("refused", "--export", "set")
    row = json.loads(Path("set/questions.jsonl").read_text())
    assert (row["answerable"], row.get("gold", [])) == (False, [])


def test_a_question_whose_source_changed_is_not_exported(threads, trace, write_docs):
    write_docs({"operations/backups.md": "Gone."})
    assert trace("keys", "--export", "set") == "Wrote 1 question to set\n"


def test_deleting_needs_names_and_takes_only_those(threads, trace):
    assert "Name the threads" in trace("--delete", expect=2)
    assert "Did you mean keys?" in trace("<b>odd", "kees", "--delete", expect=2)
    assert trace("keys", "keys", "--delete") == "Deleted 1 thread\n"
    assert [found["name"] for found in json.loads(trace("--json"))["threads"]] == ["<b>odd"]


def test_a_thread_keeps_one_checkpoint(threads):
    with sqlite3.connect(threads_file()) as connection:
        assert connection.execute("SELECT count(*) FROM checkpoints").fetchone() == (2,)


def test_a_thread_survives_kill_9_mid_answer(docs, provider, trace):
    scout, reached = Scout(docs, SONNET), threading.Event()
    scout.ask(QUESTION, thread="t")
    provider.script = by_role(searcher=lambda request: reached.set() or Reply("NONE", delay=600))
    command = [sys.executable, "-m", "citescout", "ask", "Doomed?", "--thread", "t"]
    options = ["--docs", docs, "--effort", "high", "--model", QUICK_TO_IMPORT]
    with subprocess.Popen([*command, *options]) as process:
        assert reached.wait(60)
        process.kill()
    provider.script = cooperative
    assert_true_citations(scout.ask(BACKUPS, thread="t"), docs)
    assert asked_in(trace, "t") == [(QUESTION, True), ("Doomed?", False), (BACKUPS, True)]


@pytest.mark.slow
def test_two_processes_on_one_thread_lose_no_question(docs, trace):
    def chat(name):
        command = [sys.executable, "-m", "citescout", "chat", "--docs", docs, "--thread", "t"]
        lines = "".join(f"Backups {name} {n}?\n" for n in range(6))
        subprocess.run(command, input=lines, text=True, check=True, capture_output=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(chat, "ab"))
    assert sorted(asked_in(trace, "t")) == [
        (f"Backups {p} {n}?", True) for p in "ab" for n in range(6)
    ]


def test_the_terminal_and_a_trace_show_the_verdicts(docs, provider, capsys):
    provider.script = by_role(writer=Reply("Backups are kept for 90 days [1]."))
    asking = ["ask", "How long are backups kept?", "--docs", "docs", "--mode", "rag"]
    for command in ([*asking, "--thread", "t"], ["trace", "t"]):
        assert main(command) == 0
        assert "1 claim: 1 contradicted" in capsys.readouterr().out


@pytest.mark.parametrize("value", ["x'c1c1'", "x'00'", "x'81'", "'text'"])
@pytest.mark.parametrize("cell", ["history SET value", "checkpoints SET checkpoint"])
def test_a_damaged_thread_is_named_and_costs_no_other(docs, trace, capsys, cell, value):
    for thread in ("bad", "bad", "good"):
        Scout(docs, ranking="keyword").ask(QUESTION, "rag", thread)
    with closing(sqlite3.connect(threads_file())) as store, store:
        store.execute(f"UPDATE {cell} = {value} WHERE thread_id = 'bad'")
    with pytest.raises(CitescoutError, match=r"'bad' is damaged.*trace bad --delete"):
        Scout(docs).ask(QUESTION, thread="bad")
    assert main(["trace"]) == 0
    listing = capsys.readouterr()
    assert "good" in listing.out
    assert "'bad' is damaged" in listing.err
    trace("bad", "--delete")
    assert open_threads().names() == ["good"]
