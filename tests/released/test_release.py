"""What was released keeps working. Release 8fb3d95 itself wrote `surface.txt` and `stored/`.

Only `threads-2.sqlite.xz`, in format 2, is from release 3515fc6.
"""

import json
import lzma
import shutil
import sqlite3
from dataclasses import asdict
from hashlib import sha1
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from citescout import Scout
from citescout.cli.main import main
from citescout.evaluation.records import Journal
from citescout.evaluation.sets.layout import read_set
from citescout.threads.sqlite import open_threads
from citescout.threads.traces import read_trace
from tests.released.surface import surface
from tests.support.checks import QUESTION, SONNET, assert_true_citations
from tests.support.script import by_role, picking
from tests.support.site import Page

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def threads(tmp_path, request):
    name = getattr(request, "param", "threads")
    file = tmp_path / "home/data/threads.sqlite"
    file.parent.mkdir(parents=True)
    file.write_bytes(lzma.decompress((STORED / f"{name}.sqlite.xz").read_bytes()))
    return file


def rows_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def holds(new, old):
    """Whether nothing of `old` is lost. A later release may add fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_released_surface_stands_and_nothing_new_is_required():
    released, now = set(STORED.with_name("surface.txt").read_text().splitlines()), set(surface())
    assert released - now == set()
    old = {line.split()[1] for line in released if line.startswith("method")}
    old_commands = {line.split()[2] for line in released if line.startswith("command")}
    added = [line.split() for line in now - released if line.endswith("required")]
    assert [w for w in added if (w[2] in old_commands if w[0] == "command" else w[1] in old)] == []


def test_a_thread_opens_whole_and_takes_another_turn(docs, threads, provider):
    before = read_trace(open_threads(), "two")
    assert [q.text for q in before.questions] == [QUESTION, "How long are backups kept?"]
    cited = [question.answer.citations[0].reference for question in before.questions]
    assert cited == ["[1] security/keys.md:7-8", "[1] operations/backups.md:9-9"]
    answer = Scout(docs, SONNET).ask("When are invoices sent?", thread="two")
    assert_true_citations(answer, docs)
    assert "35 days" in provider.requests()[0].messages[3][1]
    assert answer.usage.thread.total_tokens == before.usage.total_tokens + provider.billed()
    assert read_trace(open_threads(), "two").questions[:2] == before.questions


def test_a_summarised_thread_goes_on_from_its_summary(docs, threads, provider):
    before = read_trace(open_threads(), "summarised")
    assert [question.status for question in before.questions] == ["answered"] * 3
    assert "summariser" in [node.name for node in before.usage.nodes]
    answer = Scout(docs, SONNET).ask("When are invoices sent?", thread="summarised")
    assert_true_citations(answer, docs)
    sent = provider.requests()[0].messages
    assert sent[0][1].endswith("The user asked about the handbook.")
    assert not any(QUESTION in text for _, text in sent)
    assert provider.requests("summariser") == []


@pytest.mark.parametrize("threads", ["threads-2"], indirect=True)
def test_a_thread_of_format_2_is_archived_and_stays_whole(docs, threads, model):
    before = read_trace(open_threads(), "long").questions
    assert len(before) == 14
    for _ in range(2):
        answer = Scout(docs, model, context_window=200_000).ask(QUESTION, "rag", thread="long")
    summary, *asked = [text for role, text in model.requests()[-1].messages if role == "user"]
    assert summary.startswith("Here is a summary")
    assert [text for text in asked if "(" in text] == [question.text for question in before[10:]]
    assert open_threads().latest("long").checkpoint["channel_values"]["archive"]["messages"] == 10
    after = read_trace(open_threads(), "long")
    assert after.questions[:14] == before
    assert after.usage.total_tokens == answer.usage.thread.total_tokens == model.billed()


def test_a_run_that_was_paused_for_approval_resumes(docs, threads, provider, site):
    site.pages["/limits"] = Page("<p>The gateway accepts 600 requests per minute at most.</p>")
    provider.script = by_role(searcher=picking)
    saver = SqliteSaver(sqlite3.connect(threads, check_same_thread=False))
    graph = Scout(docs, SONNET, web=True, allow_private=True).graph(checkpointer=saver)
    config = {"configurable": {"thread_id": "paused"}}
    waiting = graph.get_state(config).interrupts
    assert len(waiting) == 3
    edit = {"name": "fetch_url", "args": {"url": f"{site.url}/limits"}}
    replies = {
        each.id: {"decisions": [{"type": "edit", "edited_action": edit}]} for each in waiting
    }
    answer = graph.invoke(Command(resume=replies), config)["answer"]
    assert answer["citations"][0]["url"] == f"{site.url}/limits"
    assert [q.status for q in read_trace(open_threads(), "paused").questions] == ["answered"] * 2


def test_a_paused_thread_takes_another_question(docs, threads, provider):
    assert_true_citations(Scout(docs, SONNET).ask("When are invoices sent?", thread="paused"), docs)
    statuses = [question.status for question in read_trace(open_threads(), "paused").questions]
    assert statuses == ["answered", "unfinished", "answered"]


def test_metadata_is_still_searched_and_not_made_again(docs, provider, tmp_path):
    name = sha1(json.dumps([str(docs.resolve())]).encode()).hexdigest()[:16]
    (tmp_path / "home/data/metadata").mkdir(parents=True)
    shutil.copy(STORED / "metadata.jsonl", tmp_path / f"home/data/metadata/{name}.jsonl")
    assert [passage.path for passage in Scout(docs).search("remittances")] == ["billing.txt"]
    assert main(["augment", "--docs", "docs"]) == 0
    assert provider.requests() == []


def test_an_eval_set_opens_whole():
    questions = read_set(STORED / "set")
    assert questions.labels == "model-labelled"
    rows = json.loads(json.dumps([question.to_row() for question in questions.questions]))
    assert holds(rows, rows_of(STORED / "set/questions.jsonl"))


@pytest.mark.parametrize("arm", ["keyword", "fanout"])
def test_eval_records_open_whole(arm, tmp_path):
    shutil.copytree(STORED / "run", tmp_path / "run")
    header, *records = rows_of(next(STORED.glob(f"run/{arm}-*.jsonl")))
    conditions = {name: value for name, value in header.items() if name not in ("version", "arm")}
    journal = Journal(tmp_path / "run", arm, conditions)
    assert (journal.damaged, len(records)) == (0, 2)
    assert all(holds(asdict(journal.get(record["key"])), record) for record in records)
