import threading

import pytest

from citescout import Part, Scout
from tests.support.checks import MODELS, QUESTION, SONNET, WAYS, ask_by, assert_true_citations
from tests.support.script import by_role, tasks


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("model", MODELS)
def test_a_cited_answer_whose_ledger_matches_the_bill(docs, provider, model, way):
    answer = ask_by(way, Scout(docs, model, effort="high"), QUESTION)
    assert (answer.status, answer.extractive, answer.warnings) == ("answered", False, [])
    assert answer.model == model
    assert "The old key keeps working for 24 hours after a rotation." in answer.citations[0].quote
    assert_true_citations(answer, docs)
    calls = {node.name: node.calls for node in answer.usage.nodes}
    assert calls == {"coordinator": 2, "searcher 1": 1, "searcher 2": 1, "searcher 3": 1}
    assert answer.usage.total_tokens == provider.billed() > 0
    assert not answer.usage.estimated


@pytest.mark.parametrize("way", WAYS)
def test_without_a_model_the_answer_is_quotations(docs, way):
    answer = ask_by(way, Scout(docs), QUESTION)
    assert (answer.status, answer.model, answer.extractive) == ("answered", "none", True)
    assert "24 hours" in answer.text
    assert_true_citations(answer, docs)
    assert (answer.queries, answer.parts) == ([QUESTION], [Part(QUESTION, True)])
    assert (answer.usage.total_tokens, answer.usage.cost, answer.warnings) == (0, 0, [])


@pytest.mark.parametrize("way", ["ask", "aask"])
@pytest.mark.parametrize("fanout", [2, 6])
def test_searchers_run_at_the_same_time(docs, provider, way, fanout):
    barrier = threading.Barrier(fanout, timeout=20)
    provider.script = by_role(
        coordinator=[tasks("backups", "invoices", "vault", "plans", "payment")],
        searcher=lambda request: barrier.wait() and None,
    )
    answer = ask_by(way, Scout(docs, SONNET, effort="high", fanout=fanout), QUESTION)
    assert not barrier.broken
    assert len(provider.requests("searcher")) == len(answer.queries) == fanout
    assert provider.serial_calls() == 3


def test_only_task_is_offered_to_the_coordinator_and_never_to_a_searcher(docs, model):
    Scout(docs, model, effort="high").ask(QUESTION)
    first = model.requests("coordinator")[0]
    assert list(first.tools) == ["task"]
    assert len(first.system) + len(first.tools["task"]) < 1500
    assert list(model.requests("searcher")[0].tools) == ["search_docs", "read_docs", "grep_docs"]


def test_searchers_can_use_a_cheaper_model(docs, provider):
    haiku = "anthropic:claude-haiku-5-5"
    answer = Scout(docs, SONNET, searcher_model=haiku, effort="high").ask(QUESTION)
    assert [node.model for node in answer.usage.nodes] == [SONNET, haiku, haiku, haiku]
    assert {request.body["model"] for request in provider.requests("searcher")} == {haiku[10:]}


def test_the_searchers_are_drawn_inside_the_coordinator(docs, model):
    graph = Scout(docs, model).graph()
    assert [name for name, _ in graph.get_subgraphs()] == ["tools"]
    assert "tools:SearchMiddleware.before_agent" in graph.get_graph(xray=True).nodes
