import pytest

from citescout import Citation, Passage
from citescout.documents.folder import Folder
from citescout.evaluation.arms.grep import Grep
from citescout.evaluation.arms.outcome import ArmReply, ArmResult
from citescout.evaluation.metrics import estimate, paired
from citescout.evaluation.scoring import Scorer, ranking_scores
from citescout.evaluation.sets.question import Gold, Question
from citescout.library import Library


def test_ranks_are_of_distinct_files():
    question = Question("", "", (Gold("b"), Gold("d"), Gold("z")))
    scores = ranking_scores(question, [Passage(path, 1, 1, "", "") for path in "aabcd"])
    expected = {"hit@1": 0, "recall@5": 2 / 3, "mrr": 1 / 2, "map": 1 / 3, "ndcg@10": 0.4982}
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_adaptive_recall_makes_room_for_all_the_gold():
    gold = tuple(Gold(str(n)) for n in range(20))
    scores = ranking_scores(Question("", "", gold), [Passage(g.path, 1, 1, "", "") for g in gold])
    assert (scores["recall@10"], scores["adaptive_recall"]) == (0.5, 1)


def test_evidence_stops_at_the_budget_and_quotes_are_checked(write_docs):
    reader = Library(Folder([write_docs({"a.md": "aaaa\nbbbb\n3 cc\n"})])).reader
    question = Question("", "", (Gold("a.md", (2, 3)),), answer="3")
    cited = [Citation(1, "a.md", 1, 1, "bbbb"), Citation(3, "a.md", 2, 2, "bbbb")]
    outcome = ArmResult([reader.lines("a.md")], ArmReply("answered", "No idea [3].", cited))
    scores = Scorer(reader, question, 12).score(outcome, retrieves=True, answers=True)
    names = ("evidence", "citation_validity", "citation_precision", "answer_match")
    assert [scores[name] for name in names] == [0.5, 0.5, 0.5, 0]


def test_pairing_cancels_how_hard_a_question_is():
    theirs = {str(n): (n % 2 * 0.9, 1) for n in range(100)}
    ours = {name: (score + 0.05, 1) for name, (score, _) in theirs.items()}
    assert estimate(theirs).low == pytest.approx(0.45 - 1.96 * 0.045, abs=0.015)
    assert estimate(paired(ours, theirs)).low == pytest.approx(0.05)


def test_grep_prefers_rare_words_in_any_form(write_docs):
    common = {f"{n}.md": "server server server catalogue" for n in range(3)}
    library = Library(Folder([write_docs(common | {"z.md": "Retry Policies", "y.md": "a cat"})]))
    library.index.refresh()
    assert Grep(library).search("What is the server's policy?", 1)[0].path == "z.md"
    assert [found.path for found in Grep(library).search("cats", 5)] == ["y.md"]


@pytest.mark.parametrize(
    ("status", "lines", "expected"),
    [
        ("answered", [(2, 3)], [1, 1, 1, 1]),
        ("partial", [(3, 3)], [1, 0.25, 0, None]),
        ("answered", [(1, 1)], [0, 0, 1, 0]),
        ("answered", [(1, 3)], [1, 0, 1, 1]),
        ("not_found", [(2, 3)], [0, 0, 0, None]),
    ],
    ids=["whole", "a part", "the wrong lines", "buried", "only pointed at"],
)
def test_an_answer_is_scored_by_what_a_reader_takes_in(write_docs, status, lines, expected):
    reader = Library(Folder([write_docs({"a.md": "filler " * 300 + "\nbbb\nc\n"})])).reader
    cited = [Citation(1, "a.md", *span, reader.lines("a.md", *span).text) for span in lines]
    scorer = Scorer(reader, Question("", "", (Gold("a.md", (2, 3)),)), 8000)
    scores = scorer.score(ArmResult([], ArmReply(status, "", cited)), retrieves=True, answers=True)
    assert (
        list(map(scores.get, ("gold_cited", "gold_quoted", "sure", "sure_and_right"))) == expected
    )


def test_a_sure_answer_to_an_unanswerable_question_is_wrong(docs):
    scorer = Scorer(Library(Folder([docs])).reader, Question("", "", answerable=False), 8000)
    scores = scorer.score(ArmResult([], ArmReply("answered", "Yes.")), retrieves=True, answers=True)
    assert (scores["sure_and_right"], scores.get("sure")) == (0, None)
