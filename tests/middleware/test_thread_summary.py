import pytest
from langchain_core.messages import AIMessage

from citescout import Scout
from tests.support.checks import QUESTION, SONNET, ask_by, assert_true_citations
from tests.support.script import Reply, by_role

FOLLOW_UPS = [
    ("How long are database backups kept?", "operations/backups.md"),
    ("When are invoices sent each month?", "billing.txt"),
    (QUESTION, "security/keys.md"),
]


@pytest.mark.parametrize(
    ("mode", "way"),
    [("fanout", "ask"), ("fanout", "astream"), ("direct", "aask"), ("files", "stream")],
)
def test_a_long_thread_is_summarised_accounted_for_and_still_cites(docs, provider, mode, way):
    scout = Scout(docs, SONNET, mode=mode, context_window=2000)
    padding = " I ask as" + " a" * 300
    spent = 0
    for question, path in FOLLOW_UPS * 3:
        answer = ask_by(way, scout, question + padding, thread="long")
        assert (answer.citations[0].path, answer.extractive) == (path, False)
        assert_true_citations(answer, docs)
        spent += answer.usage.total_tokens
    assert spent == answer.usage.thread.total_tokens == provider.billed()
    summariser = next(node for node in answer.usage.thread.nodes if node.name == "summariser")
    assert summariser.input_tokens == provider.billed("input", "summariser") > 0
    last = provider.requests()[-1].messages
    assert last[0][1].endswith("The user asked about the handbook.")
    assert sum(role == "user" for role, _ in last) < 7


def test_earlier_turns_are_sent_without_their_evidence_or_marks(docs, model):
    scout = Scout(docs, model)
    scout.ask(QUESTION, thread="t")
    scout.ask("When are invoices sent each month?", thread="t")
    sent = model.requests("coordinator")[-2].messages
    assert [role for role, _ in sent] == ["user", "assistant", "user"]
    assert sent[1][1].startswith("The old key keeps working for 24 hours after a rotation. ")


def test_a_failed_summary_loses_neither_the_answer_nor_the_thread(docs, model):
    model.script = by_role(summariser=Reply(stop="refusal"))
    scout = Scout(docs, model, context_window=2000)
    answers = [scout.ask(QUESTION + " a" * 700, thread="t") for _ in range(4)]
    assert any("cut, not summarised" in warning for a in answers for warning in a.warnings)
    assert all(answer.status == "answered" for answer in answers)


def test_the_summary_points_at_no_file_and_the_last_two_questions_stay(docs, model):
    scout = Scout(docs, model, context_window=2000)
    for number in range(4):
        scout.ask(f"{QUESTION} ({number})" + " a" * 700, thread="t")
    summary, *asked = [text for role, text in model.requests()[-1].messages if role == "user"]
    assert summary.partition("\n\n")[2] == "The user asked about the handbook."
    assert [text[len(QUESTION) :][:4] for text in asked] == [" (2)", " (3)"]


def test_calls_that_an_interrupted_question_left_unanswered_are_not_sent(docs, model):
    dangling = AIMessage("", tool_calls=[{"name": "task", "args": {}, "id": "1"}])
    Scout(docs, model).graph().invoke({"messages": ["Backups?", dangling, QUESTION]})
    assert model.requests()[0].messages == [("user", "Backups?"), ("user", QUESTION)]
