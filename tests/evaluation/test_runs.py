"""The model is scripted, so these show orchestration and bookkeeping, never answer quality."""

import json
from pathlib import Path

import pytest

from citescout.documents import formats
from citescout.documents.formats.kinds import Kind
from citescout.prompts import prompt
from tests.support.checks import SONNET
from tests.support.script import Fault, Reply, by_role, cooperative


def test_every_answering_arm_accounts_for_what_the_provider_billed(evaluate, provider):
    provider.script = lambda request: (
        Reply("24 hours") if request.system == prompt("closed_book") else cooperative(request)
    )
    run = evaluate("rag,fanout,direct,files,oracle,closed-book", "--model", SONNET)
    billed = sum(run[arm["name"]]["tokens"] * 3 for arm in run["arms"])
    assert billed == pytest.approx(provider.billed())
    assert [arm["alarms"] for arm in run["arms"]] == [[]] * 6
    assert run["oracle"]["evidence"] == run["oracle"]["gold_cited"] == 1
    assert (run["closed-book"]["answer_match"], run["closed-book"]["abstention"]) == (0.5, 0.5)
    assert "recall@5" not in run["closed-book"]
    assert 0 < run["fanout"]["tool_share"] < 1
    assert "coordinator" in run["fanout"]["tokens_per_node"]


def test_a_run_resumes_until_its_documents_or_settings_change(evaluate, provider, docs):
    assert evaluate("rag")["rag"]["resumed"] == 0
    calls = len(provider.exchanges)
    assert evaluate("rag")["rag"]["resumed"] == 3
    assert len(provider.exchanges) == calls
    [journal] = Path("home").rglob("rag-*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    assert evaluate("rag")["rag"]["resumed"] == 2
    assert evaluate("rag", "--evidence-chars", "900")["rag"]["resumed"] == 0
    (docs / "billing.txt").write_text("Changed.")
    assert evaluate("rag")["rag"]["resumed"] == 0


def test_errors_fail_a_requirement_and_are_retried(evaluate, provider):
    provider.script = lambda request: Fault(500)
    run = evaluate("rag", "--require", "rag>=0", expect=1)
    assert "DO NOT TRUST: Errors, not answers, made the score of rag" in run["err"]
    provider.script = cooperative
    assert evaluate("rag", "--require", "rag>=0")["rag"]["errors"] == 0


@pytest.mark.parametrize("role", ["coordinator", "searcher"])
def test_a_failure_counts_although_the_model_still_answers(evaluate, provider, role):
    provider.script = lambda request: (
        Fault(400)
        if request.role == role and not request.body["messages"][1:]
        else cooperative(request)
    )
    assert evaluate("fanout", "--effort", "high")["fanout"]["errors"] == 3


def test_a_file_that_failed_to_be_read_is_no_error_of_an_arm(evaluate, write_docs, monkeypatch):
    write_docs({"odd.ipynb": "{}"})
    monkeypatch.setitem(formats._READERS, Kind.NOTEBOOK, "notebook.missing")
    formats.reader_of.cache_clear()
    run = evaluate("fanout", "--model", "none")
    assert "its reader failed (" in run["err"]
    assert run["fanout"]["errors"] == 0


def test_a_model_that_never_calls_the_tool_is_called_out(evaluate, provider):
    provider.script = by_role(direct=Reply("From memory."))
    assert "the model never called search_docs" in evaluate("direct")["err"]


def test_a_requirement_sets_the_exit_status(evaluate):
    assert evaluate("grep,keyword", "--require", "mrr: keyword-grep >= 0")["passed"]
    assert not evaluate("grep,keyword", "--require", "keyword-grep>=0.15", expect=1)["passed"]


def test_the_judge_grades_stored_answers(evaluate, provider):
    evaluate("rag", "--model", "none")
    provider.script = lambda request: Reply("Fine.\n**Correct:** yes\nSupported: no")
    run = evaluate("rag", "--model", "none", "--judge", SONNET)
    assert (run["rag"]["judged_correct"], run["rag"]["judged_supported"]) == (1, 0)
    assert (run["rag"]["resumed"], run["judge_tokens"]) == (3, provider.billed())


def test_history_reaches_the_model(evaluate, write_rows, provider):
    history = [{"role": "user", "text": "Backups?"}, {"role": "assistant", "text": "Nightly."}]
    write_rows([{"question": "Kept how long?", "answer": "35", "history": history}])
    evaluate("rag")
    assert provider.requests()[0].messages[:2] == [("user", "Backups?"), ("assistant", "Nightly.")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--arms", "gerp"], "Did you mean grep"),
        (["--arms", "grep,closed-book"], "closed-book needs a model"),
        (["--arms", "rag", "--judge", "none"], "with --judge"),
        (["--arms", "fanout+web=1"], "can't use the web"),
        (["--arms", "rag+effort=max"], "effort in rag+effort=max must be"),
        (["--arms", "grep", "--require", "rag-grep>=0"], "must name one or two of the arms"),
        (["--arms", "grep", "--exclude", "security"], "line 1: the gold file security/keys.md"),
        (["--arms", "grep", "--records", "later"], "Upgrade citescout"),
    ],
)
def test_what_is_wrong_is_said_before_the_run(cli, write_rows, arguments, message):
    Path("later").mkdir()
    Path("later/run.json").write_text(json.dumps({"version": 99}))
    assert message in cli("q.jsonl", "--docs", "docs", *arguments, expect=2).err


def test_a_short_list_of_results_is_warned_of(evaluate):
    assert any("-k 3 caps" in warning for warning in evaluate("keyword", "-k", "3")["warnings"])


def test_each_bad_row_has_a_line_of_its_own(cli, write_rows):
    write_rows([{"question": ""}, {"question": ""}])
    said = cli("q.jsonl", "--docs", "docs", expect=2).err.splitlines()
    assert [f"line {n}" in line for n, line in enumerate(said, 1)] == [True, True]


def test_a_wrong_key_stops_the_run(cli, write_rows, provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
    output = cli("q.jsonl", "--docs", "docs", "--arms", "closed-book", expect=1)
    assert "rejected the key" in output.err


def test_the_report_leads_with_the_answers_and_a_bare_margin_is_still_recall(cli, write_rows):
    arguments = "--arms", "grep,rag,fanout", "--require", "rag>=0.5", "--report", "r.html"
    printed = cli("q.jsonl", "--docs", "docs", *arguments).out
    titles = "What the reader gets", "differences in gold_cited", "in abstention", "Finding"
    for report in (printed, Path("r.html").read_text(encoding="utf-8")):
        assert sorted(titles, key=report.index) == list(titles)
    assert "rag>=0.5: recall@5 1.000" in printed
