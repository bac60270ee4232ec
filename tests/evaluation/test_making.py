import json
import subprocess
from pathlib import Path

from citescout.evaluation.localisation import widest
from citescout.evaluation.sets.layout import read_set
from citescout.evaluation.sets.question import Question
from citescout.evaluation.sets.scrubbing import scrub
from tests.support.script import Reply, question_writer


def test_make_writes_every_kind_with_the_lines_that_were_quoted(cli, docs, provider):
    provider.script = question_writer
    made = json.loads(cli("make", "--docs", docs, "--out", "s", "--count", "4", "--json").out)
    written = read_set(Path("s"))
    assert (written.labels, made["tokens"]) == ("model-labelled", provider.billed())
    sizes = {question.kind: len(question.gold) for question in written.questions}
    assert sizes == {"single_hop": 1, "multi_hop": 2, "ambiguous": 2, "unanswerable": 0}
    quoted = " ".join(question_writer(request).text for request in provider.requests())
    for gold in (gold for question in written.questions for gold in question.gold):
        line = (written.corpus / gold.path).read_text().split("\n")[gold.lines[0] - 1]
        assert f"Quote: {line}" in quoted


def test_make_drops_an_invented_quote(cli, docs, provider):
    provider.script = lambda request: Reply("Question: Why?\nAnswer: So\nQuote: Zebras juggle.")
    output = cli("make", "--docs", docs, "--out", "s", "--count", "1", expect=1)
    assert "3: its quote was not in the passage" in output.err
    assert not Path("s").exists()


def test_make_takes_a_reply_without_labels_or_quote(cli, write_docs, provider):
    docs = write_docs({"a.md": "# Otters\n\nOtters eat sea urchins on most days of the week.\n"})
    provider.script = lambda request: Reply("What do otters eat?\nAnswer: Otters eat sea urchins.")
    cli("make", "--docs", docs, "--out", "s", "--count", "1")
    [made] = read_set(Path("s")).questions
    assert (made.question, str(made.gold[0])) == ("What do otters eat?", "a.md:3-3")


def test_from_git_gives_each_task_its_parent_and_nothing_later(cli, write_docs):
    def commit(message, files):
        git = ["git", "-C", write_docs(files), "-c", "user.name=t", "-c", "user.email=t@t.invalid"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", message]):
            subprocess.run([*git, *command], check=True, capture_output=True)

    commit("Start", {"net.py": "# waits between attempts", "ui.py": "# draws red buttons"})
    commit("Wait longer between attempts in net.py", {"net.py": "# naps", "new.py": "# later"})
    commit("Draw the buttons in green", {"ui.py": "# green"})
    commit("Fix", {"ui.py": "# blue"})
    assert "1: said too little" in cli("from-git", "docs", "--out", "s").out
    made = read_set(Path("s"))
    task = made.questions[1]
    assert (task.question, task.gold_files) == ("Wait longer between attempts in …", {"net.py"})
    assert {file.name for file in (made.corpus / task.snapshot).iterdir()} == {"net.py", "ui.py"}
    for arm in json.loads(cli("s", "--arms", "grep,keyword", "--json").out)["arms"]:
        assert arm["metrics"]["hit@1"]["mean"] == 1


def test_scrubbing_leaves_meaning_and_no_names():
    message = "Ledger: stop `x y`, max_age and a/b making settle slow\n\nSigned-off-by: T"
    assert scrub(message, ["src/ledger.py"], "+def settle():") == "…: stop … and … making … slow"
    message, patch = "Raise MAXDELAY for the token bucket", "+const MAXDELAY = 9"
    assert scrub(message, ["token-bucket.js"], patch) == "Raise … for the …"


def test_only_tasks_where_meaning_wins_are_kept():
    tasks, gaps = [Question(name, "") for name in "abc"], {"a": 0.1, "b": 0.0, "c": 0.5}
    assert widest(tasks, gaps, 1) == tasks[2:]
    assert widest(tasks, gaps, 3) == tasks[::2]
