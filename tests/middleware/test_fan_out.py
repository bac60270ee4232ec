import json
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from citescout import Part, Scout
from citescout.middleware import search
from tests.support.checks import QUESTION, assert_true_citations
from tests.support.script import Reply, by_role, tasks


def test_evidence_is_shown_once_and_never_retold(docs, model):
    model.script = by_role(searcher=Reply("I read that keys last a fortnight."))
    answer = Scout(docs, model, effort="high").ask(QUESTION)
    sent = "\n".join(model.requests("coordinator")[-1].parts)
    assert "fortnight" not in sent
    assert all(sent.count(passage.text.split("\n")[-1]) == 1 for passage in answer.evidence)
    assert "24 hours" in answer.evidence[0].text, "a searcher's poor pick loses nothing"


def test_near_copies_are_dropped_and_the_question_is_always_searched(docs, model):
    plan = tasks("revoking keys", "revoke a key", "keys, revoked", QUESTION.lower())
    model.script = by_role(coordinator=[plan])
    assert Scout(docs, model).ask(QUESTION).queries == [QUESTION, "revoking keys"]


def test_too_many_tasks_are_cut_to_the_fan_out(docs, model):
    model.script = by_role(coordinator=[tasks("backups", "invoices", "vault", "storage plans")])
    assert Scout(docs, model, fanout=3).ask(QUESTION).queries == [QUESTION, "backups", "invoices"]


def test_the_model_may_send_two_more_rounds_and_no_fourth(docs, model):
    plans = [None, tasks("invoices"), tasks("backups"), tasks("plans")]
    model.script = by_role(coordinator=plans)
    answer = Scout(docs, model).ask(QUESTION)
    assert answer.queries[3:] == ["invoices", "backups"]
    assert [len(model.requests(role)) for role in ("coordinator", "writer")] == [3, 1]
    assert answer.status == "answered"
    assert_true_citations(answer, docs)


def test_a_later_query_may_differ_from_the_question_by_one_new_name(docs, model):
    model.script = by_role(coordinator=[None, tasks(f"{QUESTION} vault", QUESTION.upper())])
    assert Scout(docs, model).ask(QUESTION).queries[3:] == [f"{QUESTION} vault"]


def test_a_model_that_ignores_tools_and_marks_still_searches_and_cites(docs, model):
    model.script = by_role(
        coordinator=Reply("From memory, a fortnight."),
        writer=Reply("The old key keeps working for 24 hours."),
    )
    answer = Scout(docs, model).ask(QUESTION)
    assert answer.text == "The old key keeps working for 24 hours [1]."
    assert answer.queries == [QUESTION]
    assert [request.role for request in model.requests()] == ["coordinator", "writer"]
    assert not any("fortnight" in part for part in model.requests("writer")[0].parts)
    assert_true_citations(answer, docs)


LATER = ["invoices", "backups", "plans"]


def test_high_effort_allows_more_rounds(docs, model):
    model.script = by_role(coordinator=[None, *map(tasks, LATER)])
    assert Scout(docs, model, effort="high").ask(QUESTION).queries[3:] == LATER


def test_a_query_that_is_edited_at_an_interrupt_is_the_one_searched(docs, model):
    graph = Scout(docs, model).graph(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    plan = graph.invoke({"messages": [QUESTION]}, config, interrupt_before=["tools"])["messages"][
        -1
    ]
    plan.tool_calls[-1]["args"]["description"] = "when invoices are sent"
    graph.update_state(config, {"messages": [plan]})
    answer = graph.invoke(None, config)["answer"]
    assert answer["queries"][-1] == "when invoices are sent"
    assert "billing.txt" in [passage["path"] for passage in answer["evidence"]]


SEVERAL = "How do I revoke a key, when are invoices sent, and is there a zeppelin hangar?"
PARTS = ["revoke a key", "when invoices are sent", "zeppelin hangar"]


def test_the_writer_is_told_of_a_missing_part_and_the_answer_names_it(docs, model):
    written = Reply("Run `acme keys revoke` to disable a key at once [1].")
    model.script = by_role(coordinator=[tasks(*PARTS), written])
    answer = Scout(docs, model).ask(SEVERAL)
    assert answer.parts == [Part(query, query != "zeppelin hangar") for query in PARTS]
    assert (
        model.requests()[-1].results[-1].endswith("No search found an answer to: zeppelin hangar")
    )
    assert answer.status == "partial"
    assert answer.text.endswith("Not found in the documents: zeppelin hangar.")


def test_without_a_model_code_splits_the_question_and_names_what_is_missing(docs):
    answer = Scout(docs).ask(SEVERAL)
    assert [part.found for part in answer.parts] == [True, True, False]
    assert (answer.status, len(answer.queries)) == ("partial", 4)
    assert "zeppelin" in answer.text.rpartition("\n")[2]
    assert 0 < answer.overlap < 1


def test_a_later_round_evicts_nothing_and_repeats_nothing(docs, model):
    model.script = by_role(coordinator=[tasks("revoking keys"), tasks("invoices and keys")])
    answer = Scout(docs, model, effort="high", evidence_chars=500).ask(QUESTION)
    _, second, third = model.requests("coordinator")
    kept = "\n".join(passage.text for passage in answer.evidence)
    assert all(text in kept for text in second.passages.values())
    assert second.passages.items() < third.passages.items()
    assert len(set(third.passages.values())) == len(third.passages)


def test_a_plain_question_takes_two_calls_and_no_searchers_model(docs, model):
    model.script = by_role(coordinator=[tasks("backup retention period")])
    answer = Scout(docs, model).ask("How long are backups kept?")
    assert [request.role for request in model.requests()] == ["coordinator"] * 2
    assert answer.status == "answered"


def test_the_model_is_told_of_the_collection_and_asked_for_a_query_alone(docs, model):
    Scout(docs, model).ask(QUESTION)
    first = model.requests()[0]
    assert "The documents are 3 files in operations/, security/" in first.system
    assert json.loads(first.tools["task"])["parameters"]["required"] == ["description"]


def test_the_model_sees_only_the_calls_that_it_made(docs, model):
    model.script = by_role(coordinator=[tasks("revoking keys", "revoke a key")])
    Scout(docs, model).ask(QUESTION)
    last = model.requests()[-1]
    calls = [json.loads(text)[1]["description"] for role, text in last.turn if role == "assistant"]
    assert calls == ["revoking keys", "revoke a key"]
    assert last.results[1].startswith('Searched as "revoking keys".')
    assert any("24 hours" in text for text in last.passages.values())


THREE = "How long are backups kept? What is the refund policy? How are keys rotated?"


@pytest.mark.parametrize("fanout", [2, 6])
def test_no_part_is_lost_for_being_short_or_for_want_of_width(docs, fanout):
    assert [part.found for part in Scout(docs, fanout=fanout).ask(THREE).parts] == [
        True,
        False,
        True,
    ]


def test_a_question_that_the_model_forgot_is_searched_and_named(docs, model):
    model.script = by_role(coordinator=[tasks("how long backups are kept", "rotating keys")])
    assert Scout(docs, model).ask(THREE).parts[-1].query == "What is the refund policy?"


@pytest.mark.parametrize(
    ("plan", "told"),
    [
        (tasks(QUESTION.lower()), f'Searched as "{QUESTION}".'),
        (tasks("backups", "invoices"), "Not run: the round had no room for it."),
        (tasks("backups", " "), "Not run: `description` must be a query."),
    ],
)
def test_the_model_is_told_what_became_of_a_call_with_no_searcher(docs, model, plan, told):
    model.script = by_role(coordinator=[plan])
    answer = Scout(docs, model, fanout=2).ask(QUESTION)
    assert model.requests("coordinator")[1].results[-1].startswith(told)
    assert answer.status == "answered"


def test_findings_are_in_the_order_sent_whichever_came_back_first(docs, monkeypatch):
    working, last_is_back = search._finish, threading.Event()

    def finish(node, *outcome):
        assert node == "searcher 4" or last_is_back.wait(20)
        last_is_back.set()
        return working(node, *outcome)

    monkeypatch.setattr(search, "_finish", finish)
    state = Scout(docs).graph().invoke({"messages": [SEVERAL]})
    assert list(state["findings"]) == [f"searcher {n}" for n in (1, 2, 3, 4)]
