import json
import os
import pty
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from citescout.cli.main import main
from tests.support.checks import QUESTION, QUICK_TO_IMPORT, SONNET
from tests.support.script import Reply, by_role

COMMAND = [sys.executable, "-m", "citescout"]


@pytest.fixture
def run(docs, capsys):
    def run(*arguments, expect=0):
        given = arguments if "--docs" in arguments else (*arguments, "--docs", "docs")
        status = main(given)
        output = capsys.readouterr()
        assert status == expect, output.err
        return output

    return run


def on_a_terminal(*arguments):
    """Everything that the command writes to a real terminal."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100"}
    process = subprocess.Popen(
        [*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    written = b""
    try:
        while chunk := os.read(ours, 65536):
            written += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    os.close(ours)
    assert process.wait() == 0, written
    return written.decode()


def test_ask_shows_the_answer_its_sources_the_model_and_usage(run, provider):
    shown = run("ask", QUESTION, "--effort", "high").out
    assert "24 hours after a rotation [1]." in shown
    assert "[1] security/keys.md:7-8" in shown
    assert re.search(rf"answered · model {SONNET} · 3 searches, \d+% overlap", shown)
    assert re.search(r"searcher 3 +1 +\d+ +\d+ +\d+ +\d+ +[\d.]+ +\$0\.\d+", shown)
    assert f"This question: {provider.billed():,} tokens" in shown


def test_ask_json_is_one_object_and_warnings_go_to_stderr(run, write_docs):
    write_docs({"broken.pdf": b"%PDF-1.4 and no more"})
    output = run("ask", QUESTION, "--json")
    answer = json.loads(output.out)
    assert {"status", "text", "citations", "evidence", "queries", "usage", "warnings"} < set(answer)
    assert set(answer["citations"][0]) > {"number", "path", "first_line", "last_line", "quote"}
    assert output.err.startswith("warning: Not searched: broken.pdf")


def test_without_tokens_there_is_one_line_and_no_table(run):
    *_, source, blank, status = run("ask", QUESTION, "--model", "none").out.splitlines()
    assert (source.startswith("[1] security/keys.md"), blank) == (True, "")
    assert status == "answered · model none · extractive: quotations only · $0"


def test_a_refusal_shows_its_closest_places(run, provider):
    pointer = "NOT FOUND: No fee is given. The old key keeps working for 24 hours [1]."
    provider.script = by_role(writer=Reply(pointer))
    shown = run("ask", "What is the fee for an old key's rotation?", "--mode", "rag").out
    assert "[1] security/keys.md:8\n" in shown
    assert "\nnot found · 1 closest place · " in shown


def test_a_skipped_file_is_named_when_it_is_new_and_when_it_may_explain_a_refusal(run, write_docs):
    write_docs({"logo.png": b"\x89PNG", "plans.xlsx": b"PK"})
    assert re.search("logo.png.*plans.xlsx", run("ask", QUESTION).err)
    assert run("ask", QUESTION).err == ""
    refused = run("ask", "Xylophones?", "--model", "none").err
    assert ("plans.xlsx" in refused, "logo.png" in refused) == (True, False)
    assert "plans.xlsx" in json.loads(run("ask", QUESTION, "--json").out)["warnings"][0]
    assert "plans.xlsx" in run("status").out
    assert "logo.png" in run("index").err
    write_docs({"minutes.docx": b"PK"})
    assert "minutes.docx" in run("ask", QUESTION).err


def test_a_thread_continues_in_another_run(run, provider):
    run("ask", QUESTION, "--thread", "keys")
    shown = run("ask", "What about revoking?", "--thread", "keys").out
    assert provider.requests("coordinator")[-1].messages[0] == ("user", QUESTION)
    assert f"Thread: {provider.billed():,} tokens" in shown


def test_not_found_is_not_a_failure(run):
    assert "not found" in run("ask", "Xylophones?").out


def test_search_read_index_and_status(run):
    assert re.search(r"Indexed +0 files.*Pending +3 files", run("status").out, re.DOTALL)
    assert run("index").out.startswith("3 files, ")
    assert json.loads(run("status", "--json").out)["pending"] == 0
    (best,) = json.loads(run("search", "revoke", "-k", "1", "--keyword", "--json").out)["passages"]
    assert (best["path"], best["first_line"], best["last_line"]) == ("security/keys.md", 10, 12)
    assert "ranked by " in run("search", "revoke", "--explain").out
    assert run("read", "billing.txt:2").out == "2  Payment is due in 30 days.\n"


@pytest.mark.parametrize("command", ["search", "ask"])
def test_a_path_filter_holds(run, command):
    found = json.loads(run(command, "days", "--path", "operations/**", "--json").out)
    paths = {passage["path"] for passage in found.get("passages") or found["evidence"]}
    assert paths == {"operations/backups.md"}


def test_status_names_what_is_not_searched(run, write_docs):
    write_docs({"broken.pdf": b"%PDF-1.4", "node_modules/a.md": "x"})
    run("index")
    assert re.search(
        r"Skipped: .+\n  broken.pdf\n\nLeft out: .+\n  node_modules/", run("status").out
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", "Why?", "--docs", "nowhere"], "nowhere"),
        (["ask", "Why?", "--docs", "empty"], "no readable documents"),
        (["index", "--docs", "empty"], "no readable documents"),
        (["ask", "  "], "The question is empty"),
        (["ask", "why " * 5000], "the limit is 10,000"),
        (["ask"], "required: QUESTION"),
        (["ask", "Why?", "--model", "nonsense"], "Unknown model 'nonsense'"),
        (["ask", "Why?", "--model", "nonsense:model"], "Unknown model 'nonsense:model'"),
        (["ask", "Why?", "--model", "anthropic:"], "has no name"),
        (["ask", "Why?", "--model", "groq:any"], "langchain-groq"),
        (["ask", "Why?", "--model", SONNET], "ANTHROPIC_API_KEY is not set"),
        (["ask", "Why?", "--model", "claude-sonnet-5-5"], "ANTHROPIC_API_KEY is not set"),
        (["ask", "Why?", "--model", "openai:gpt-5.5"], "OPENAI_API_KEY is not set"),
        (["ask", "Why?", "--fanout", "9"], "from 1 to 6"),
        (["ask", "Why?", "--mode", "direct"], "needs a model"),
        (["ask", "Why?", "--path", "nothing/**"], "No document matches"),
        (["search", "keys", "-k", "0"], "at least 1"),
        (["read", "billing.txt:9"], "has lines 1 to 2"),
        (["read", "../x.md"], "Can't read"),
        (["dance"], "invalid choice"),
    ],
)
def test_bad_usage_gets_one_clear_line(run, arguments, message):
    Path("empty").mkdir()
    output = run(*arguments, expect=2)
    assert output.out == ""
    assert re.fullmatch(r"error: .+\n", output.err)
    assert message in output.err


def test_a_wrong_key_is_a_failure(run, provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
    said = run("ask", QUESTION, "--model", SONNET, expect=1).err
    assert re.fullmatch(r"error: .+rejected the key.+\n", said)


def test_a_terminal_gets_live_work_and_links_but_nothing_from_a_document(write_docs, provider):
    hostile = "Gizmos spin \x1b]0;title\x07 [red]fast[/red] &#27;[5m <your-key> \x9b5m on each day."
    docs = write_docs({"gizmo\x1b[5m.md": f"# [blink]Gizmo\x1b[5m\n\n{hostile}\n"})
    provider.latency = 0.4
    options = "--docs", docs, "--effort", "high", "--model", QUICK_TO_IMPORT
    asked = on_a_terminal("ask", "Do gizmos spin?", *options)
    assert re.search(r"searcher 1 +\S*Do gizmos spin\?", asked)
    assert re.search(r"\x1b\]8;[^;]*;file://\S+\.md#3", asked)
    assert "<your-key>" in asked
    for shown in (asked, on_a_terminal("search", "gizmos", "--docs", docs)):
        assert "[red]fast[/red]" in shown
        assert not re.search("\x1b\\[5m|\x1b\\]0|\x9b|\x07", shown)


@pytest.mark.parametrize(
    "command",
    [
        ("ask", QUESTION, "--effort", "high", "--model", SONNET),
        ("augment", "--concurrency", "1", "--model", QUICK_TO_IMPORT),
    ],
)
@pytest.mark.slow
def test_ctrl_c_ends_a_hanging_call_cleanly(docs, provider, command):
    def hang(request):
        reached.set()
        return Reply("NONE", delay=600)

    reached = threading.Event()
    provider.script = by_role(searcher=hang, describer=hang)
    arguments = [*command, "--docs", docs]
    process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True)
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    said = re.sub(r"\Aestimate: .*\n", "", process.communicate(timeout=60)[1])
    assert (said, process.returncode) == ("citescout: Interrupted.\n", 130)


def test_watch_keeps_up(docs):
    arguments = ["index", "--watch", "--docs", docs]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("3 files")
            (docs / "billing.txt").unlink()
            assert process.stdout.readline().endswith("1 removed)\n")
        finally:
            process.kill()


def test_a_question_with_no_model_imports_no_providers_client(docs):
    arguments = ["-X", "importtime", *COMMAND[1:], "ask", QUESTION, "--docs", docs]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert "24 hours" in done.stdout
    assert not re.search(r"\| +(anthropic|openai|onnxruntime)\n", done.stderr)


def test_keyword_search_imports_nothing_heavy(docs):
    arguments = ["-X", "importtime", *COMMAND[1:], "search", "keys", "--keyword", "--docs", docs]
    imports = subprocess.run([sys.executable, *arguments], capture_output=True, text=True).stderr
    assert "tantivy" in imports
    assert not re.search(
        r"\| +(langchain\w*|numpy|onnxruntime|opensearchpy|rich|pydantic)\n", imports
    )
