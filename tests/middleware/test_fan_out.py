from langgraph.checkpoint.memory import InMemorySaver

from citescout import Scout
from citescout.evidence.planning import too_alike
from tests.support.checks import QUESTION, assert_true_citations
from tests.support.script import Reply, by_role, tasks


def test_evidence_is_shown_once_and_never_retold(docs, model):
    model.script = by_role(searcher=Reply("I read that keys last a fortnight."))
    answer = Scout(docs, model, effort="high").ask(QUESTION)
    sent = "\n".join(model.requests("coordinator")[-1].parts)
    assert "fortnight" not in sent
    assert all(sent.count(passage.text) == 1 for passage in answer.evidence)
    assert "24 hours" in answer.evidence[0].text, "a searcher's poor pick loses nothing"


def test_near_copies_are_replaced_and_the_question_is_always_searched(docs, model):
    plan = tasks("revoking keys", "revoke a key", "keys, revoked", QUESTION.lower())
    model.script = by_role(coordinator=[plan])
    queries = Scout(docs, model).ask(QUESTION).queries
    assert queries[:2] == [QUESTION, "revoking keys"]
    assert len(queries) == 3
    assert not any(too_alike(queries[2], other) for other in queries[:2])


def test_too_many_tasks_are_cut_to_the_fan_out(docs, model):
    model.script = by_role(coordinator=[tasks("backups", "invoices", "vault", "storage plans")])
    assert Scout(docs, model).ask(QUESTION).queries == [QUESTION, "backups", "invoices"]


def test_the_model_may_send_one_more_round_and_no_third(docs, model):
    model.script = by_role(coordinator=[None, tasks("invoices"), tasks("backups")])
    answer = Scout(docs, model).ask(QUESTION)
    assert answer.queries[3:] == ["invoices"]
    assert [len(model.requests(role)) for role in ("coordinator", "writer")] == [2, 1]
    assert answer.status == "answered"
    assert_true_citations(answer, docs)


def test_a_model_that_ignores_tools_and_marks_still_fans_out_and_cites(docs, model):
    model.script = by_role(
        coordinator=Reply("From memory, a fortnight."),
        writer=Reply("The old key keeps working for 24 hours."),
    )
    answer = Scout(docs, model).ask(QUESTION)
    assert answer.text == "The old key keeps working for 24 hours [1]."
    assert len(answer.queries) >= 3
    assert [request.role for request in model.requests()] == ["coordinator", "writer"]
    assert not any("fortnight" in part for part in model.requests("writer")[0].parts)
    assert_true_citations(answer, docs)


def test_high_effort_allows_more_rounds(docs, model):
    model.script = by_role(coordinator=[None, tasks("invoices"), tasks("backups")])
    assert Scout(docs, model, effort="high").ask(QUESTION).queries[3:] == ["invoices", "backups"]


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
