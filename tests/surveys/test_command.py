import asyncio
import io
import json
import os
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from mcp import Client

from citescout import Scout
from citescout.cli.main import main
from citescout.serving.mcp.tools import create_server
from tests.support.checks import QUICK_TO_IMPORT, SONNET
from tests.support.langsmith import Receiver
from tests.surveys.leases import ASSIGNED, LAW, path_in, reader


@pytest.fixture
def run(leases, provider, capsys):
    provider.script = reader

    def run(*arguments, expect=0):
        status = main(["survey", *arguments, "--docs", "docs", "--model", SONNET])
        output = capsys.readouterr()
        assert status == expect, output.err
        return output

    return run


def test_it_estimates_shows_rows_as_they_come_and_prints_the_table(run, write_docs):
    write_docs({"odd.txt": "[bold]Greek law governs this lease\x1b[2J.\n"})
    out, err = run(LAW, ASSIGNED, "--out", "Leases.XLSX")
    assert "4 documents. About 4 calls" in err and "dock.md: Dutch law | yes" in err
    for shown in "Dutch law", "doesn't say", "line 5", "[bold]Greek", "5 answered, 3 not said":
        assert shown in out
    assert "\x1b" not in out + err
    assert openpyxl.load_workbook(io.BytesIO(Path("Leases.XLSX").read_bytes())).active.max_row == 5
    out, err = run(LAW, "--json")
    assert json.loads(out)["rows"][0]["cells"][0]["value"] == "Dutch law"
    assert "4 of them answered before. No model will be called." in err


def test_nothing_is_spent_on_a_dry_run_a_refusal_or_bad_usage(run, provider, monkeypatch):
    assert json.loads(run(LAW, "--dry-run", "--json").out)["calls"] == 3
    assert ".csv or .xlsx" in run(LAW, "--out", "a.pdf", expect=2).err
    assert "Can't write" in run(LAW, "--out", "nowhere/a.csv", expect=2).err
    assert "one of the documents" in run(LAW, "--out", "docs/a.csv", expect=2).err
    assert "in quotes" in run(*LAW.split(), expect=2).err
    monkeypatch.setattr("sys.stdin", type("Tty", (io.StringIO,), {"isatty": lambda _: True})("n\n"))
    dear = "--price", f"{SONNET}=9000,9000"
    assert "Go on?" in run(LAW, *dear, expect=1).err
    assert provider.billed() == 0
    assert "Go on?" not in run(LAW, *dear, "--yes").err


def test_killed_halfway_it_repeats_only_the_calls_in_flight(write_docs, provider):
    docs = write_docs({f"{n}.md": f"Unit {n}. Dutch law governs this lease.\n" for n in range(20)})
    asked, halfway, killed = [], threading.Event(), threading.Event()

    def script(request):
        asked.append(path_in(request))
        if len(asked) > 10:
            halfway.set()
            killed.wait(60)
        return reader(request)

    provider.script = script
    arguments = ["survey", LAW, "--docs", str(docs), "--concurrency", "2"]
    arguments += ["--model", QUICK_TO_IMPORT]
    with subprocess.Popen(
        [sys.executable, "-m", "citescout", *arguments], env=os.environ
    ) as process:
        assert halfway.wait(60)
        process.kill()
    killed.set()
    assert main(arguments) == 0
    assert len(Counter(asked)) == 20 and len(asked) <= 22


def test_mcp_offers_it_and_asks_first_if_it_is_large(leases, model):
    async def session():
        async with Client(create_server(Scout(leases, model, prices="script=9000,9000"))) as client:
            refused = await client.call_tool("survey", {"questions": [LAW]})
            assert refused.is_error and "About 3 calls" in refused.content[0].text
            assert model.requests() == []
            return await client.call_tool("survey", {"questions": [LAW], "confirm": True})

    result = asyncio.run(session())
    assert "dock.md:\n1. answered: Dutch law" in result.content[0].text
    assert result.structured_content["rows"][0]["cells"][0]["citations"][0]["first_line"] == 5


def test_a_trace_has_a_searcher_for_each_document_with_its_tokens(leases, provider):
    provider.script = reader
    with Receiver() as receiver:
        environment = os.environ | receiver.environment | {"LANGSMITH_TRACING": "true"}
        command = [sys.executable, "-m", "citescout", "survey", LAW, "--docs", "docs"]
        subprocess.run([*command, "--model", QUICK_TO_IMPORT], env=environment, check=True)
    runs = {run["name"]: run for run in receiver.runs.values() if run["run_type"] == "chain"}
    searchers = ["searcher 1: dock.md", "searcher 2: mill.md", "searcher 3: old/yard.txt"]
    assert sorted(runs) == [*searchers, "survey"]
    assert runs[searchers[0]]["outputs"]["cells"][0]["value"] == "Dutch law"
    assert sum(runs["survey"]["extra"]["metadata"]["tokens"].values()) == provider.billed()
