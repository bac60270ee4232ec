import pytest

from citescout import Scout, UsageError

QUESTION = "When is payment due?"


def test_threads_about_these_documents_are_listed_read_and_deleted(docs):
    scout = Scout(docs)
    Scout(docs / "billing.txt").ask(QUESTION, thread="elsewhere")
    answers = {name: scout.ask(QUESTION, thread=name) for name in ("a/1", "b/1", "a/2")}
    assert [thread.name for thread in scout.threads.recent("a/")] == ["a/2", "a/1"]
    (exchange,) = scout.threads.get("b/1").exchanges
    assert (exchange.question, exchange.answer.citations) == (QUESTION, answers["b/1"].citations)
    scout.threads.delete("b/1")
    assert [thread.name for thread in scout.threads.recent()] == ["a/2", "a/1"]
    with pytest.raises(UsageError, match="no thread 'elsewhere'"):
        scout.threads.delete("elsewhere")


def test_a_thread_is_seen_only_by_a_scope_that_holds_all_of_its_answers(docs):
    scout = Scout(docs)
    scout.ask(QUESTION, thread="t", scope=["billing.txt"])
    scout.ask(QUESTION, thread="t", scope=["security/**"])
    assert scout.threads.get("t", scope=["security/**", "billing.txt", "operations/**"])
    assert scout.threads.get("t", scope=["security/**"]) is None
    assert scout.threads.get("t", scope=[]) is None
    assert Scout(docs, scope=["security/**"]).threads.get("t") is None
