import json
from pathlib import Path

import pytest

from citescout import UsageError
from citescout.evaluation.sets.layout import read_set, write_set
from citescout.evaluation.sets.question import Gold, HistoryTurn, Question


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('question,gold\n"Où, là?",a.md:3-5;b/c.md\n', "utf-8-sig"),
        ('Questions;\r\n;\r\n Question ;Gold\r\nOù, là?;"a.md:3–5\nb\\c.md"\r\n;\r\n', "cp1252"),
        ("gold\tquestion\tanswerable\ra.md:3-5|./b/c.md\tOù, là?\tWAHR\r", "utf-16"),
    ],
)
def test_reads_what_spreadsheets_save(text, encoding):
    Path("q.csv").write_bytes(text.encode(encoding))
    [question] = read_set(Path("q.csv")).questions
    assert (question.question, question.gold) == ("Où, là?", (Gold("a.md", (3, 5)), Gold("b/c.md")))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", 'question,gold\n"a\nb",x.md\nc,\n', "line 4: there is no gold"),
        ("q.csv", "question,gold\na, b,x.md\n", "line 2: there are more cells"),
        ("q.csv", 'question,gold\n"a,x.md\nb,y.md\n', "line 2: a double quote"),
        ("q.csv", "question,file,lines\na,x.md,03-May\n", "line 2: lines must be a range"),
        ("q.csv", "id,question,gold\n1,a,x.md\n1,b,x.md\n", "line 3: the id '1' is taken"),
        ("q.jsonl", '{"question": "a", "answer": "b"}\n\n{"question"\n', "line 3: not valid JSON"),
        ("q.jsonl", '{"question": "a", "gold": "x.md:5-3"}', "line 1: lines 5 to 3"),
    ],
)
def test_a_bad_row_is_named_by_line(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(UsageError, match=message):
        read_set(Path(name))


def test_reads_line_numbers_as_data_frames_write_them():
    Path("q.jsonl").write_text('{"question": "a", "gold": [{"path": "x", "lines": [3.0, "5"]}]}')
    assert read_set(Path("q.jsonl")).questions[0].gold == (Gold("x", (3, 5)),)


def test_a_written_set_reads_back_unless_it_is_from_a_later_version():
    asked = Question(
        "1", "And?", (Gold("a.md", (1, 2), 2),), "So", history=(HistoryTurn("user", "Hi"),)
    )
    write_set(Path("set"), [asked], labels="mine")
    assert read_set(Path("set")).questions == (asked,)
    with pytest.raises(UsageError, match="already holds a set"):
        write_set(Path("set"), [], labels="")
    Path("set/set.json").write_text('{"version": 2}')
    with pytest.raises(UsageError, match=r"version 2.*Upgrade"):
        read_set(Path("set"))


def test_beir_grades_count_in_ndcg(cli):
    Path("beir/qrels").mkdir(parents=True)
    texts = {"../a": "otters eat urchins", "b": "kelp", "c": "sand"}
    rows = (json.dumps({"_id": name, "text": text}) for name, text in texts.items())
    Path("beir/corpus.jsonl").write_text("\n".join(rows))
    Path("beir/queries.jsonl").write_text('{"_id": 1, "text": "otters"}\n{"_id": 2, "text": "x"}')
    Path("beir/qrels/test.tsv").write_text("q\td\tscore\n1\t../a\t1\n1\tb\t2\n1\tc\t0\n")
    [arm] = json.loads(cli("beir", "--arms", "keyword", "--json").out)["arms"]
    assert (arm["questions"], arm["metrics"]["recall@5"]["mean"]) == (1, 0.5)
    assert arm["metrics"]["ndcg@10"]["mean"] == pytest.approx(1 / 2.6309, abs=1e-4)


def test_the_shipped_set_has_every_kind_and_says_who_labelled_it(request):
    shipped = read_set(request.config.rootpath / "evalsets/quillfeed")
    kinds = {question.kind for question in shipped.questions}
    assert kinds == {"single_hop", "multi_hop", "ambiguous", "unanswerable"}
    assert (len(shipped.questions) >= 50, shipped.labels) == (True, "model-labelled")
