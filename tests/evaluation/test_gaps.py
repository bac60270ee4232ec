import json
from pathlib import Path

import pytest

from citescout import Scout
from tests.support.checks import QUESTION

ZEBRA = "Which zebra juggles?"


def gaps(cli, *arguments):
    return json.loads(cli("gaps", *arguments, "--json").out)["gaps"]


@pytest.mark.parametrize(("name", "header"), [("q.txt", ""), ("q.csv", "Question\r\n")])
def test_bare_questions_are_asked_and_repeats_are_counted(cli, docs, name, header):
    questions = ["Do otters yodel?", QUESTION, ZEBRA, "", "which zebra juggles"]
    Path(name).write_bytes((header + "\r\n".join(questions)).encode("utf-8-sig"))
    assert cli("gaps", name, "--docs", docs).out.splitlines() == [
        "Of 4 questions, 3 got no answer or a doubtful one.",
        "",
        "Not answered",
        "  which zebra juggles (asked 2 times)",
        "  Do otters yodel?",
    ]


def test_a_question_with_gold_is_not_blamed_on_the_docs(cli, write_rows):
    write_rows([{"question": ZEBRA, "gold": "billing.txt:2"}])
    printed = cli("gaps", "q.jsonl", "--docs", "docs").out
    assert "but the set has an answer at: billing.txt:2-2" in printed


def test_threads_give_their_gaps_until_the_docs_fill_them(cli, docs, write_docs, tmp_path):
    scout = Scout(docs)
    scout.ask(QUESTION, thread="a")
    scout.ask(ZEBRA, thread="a")
    [gap] = gaps(cli, "--docs", docs)
    assert (gap["question"], gap["after"], gap["sources"]) == (ZEBRA, QUESTION, ["a"])
    (tmp_path / "other").mkdir()
    assert "about these documents" in cli("gaps", "--docs", "other", expect=2).err

    write_docs({"zoo.md": "The zebra called Zed juggles."})
    scout.ask(ZEBRA, thread="b")
    assert gaps(cli) == []
    assert len(gaps(cli, "--thread", "a")) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "No saved thread"),
        (["--thread", "x"], "There is no thread 'x'"),
        (["q.jsonl"], "--docs DIR"),
        (["q.jsonl", "--thread", "x"], "not both"),
    ],
)
def test_what_is_missing_is_said(cli, write_rows, arguments, message):
    assert message in cli("gaps", *arguments, expect=2).err
