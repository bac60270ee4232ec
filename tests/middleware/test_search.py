import pytest

from citescout import Scout
from citescout.core.errors import CitescoutError
from citescout.middleware import search
from tests.support.checks import QUESTION, assert_true_citations
from tests.support.script import Reply, by_role, ids_in, picking, tasks


def test_a_searcher_starts_with_its_first_search_run(docs, model):
    Scout(docs, model, effort="high").ask(QUESTION)
    assert all(ids_in(request.turn[0][1]) for request in model.requests("searcher"))


def test_what_a_searcher_finds_with_its_tools_reaches_the_evidence(docs, model):
    def searcher(request):
        if not request.results:
            return Reply(calls=[("grep_docs", {"text": "Payment is due"})])
        return Reply(ids_in(request.results[0])[0])

    model.script = by_role(searcher=searcher)
    answer = Scout(docs, model, effort="high").ask(QUESTION)
    assert "billing.txt" in {passage.path for passage in answer.evidence}


@pytest.mark.parametrize(
    ("effort", "sure", "calls"),
    [("low", False, 0), ("medium", True, 0), ("medium", False, 2), ("high", True, 3)],
)
def test_effort_decides_when_searchers_call_the_model(
    docs, model, monkeypatch, effort, sure, calls
):
    monkeypatch.setattr("citescout.evidence.judge.Judge.probability", float(sure))
    Scout(docs, model, effort=effort).ask(QUESTION)
    assert len(model.requests("searcher")) == calls


def test_a_search_that_breaks_loses_no_other_and_all_breaking_is_an_error(docs, monkeypatch):
    working, works = search.first_search, {QUESTION}

    def breaking(library, question, query):
        if query not in works:
            raise OSError("the disk is on fire")
        return working(library, question, query)

    monkeypatch.setattr(search, "first_search", breaking)
    answer = Scout(docs, effort="high").ask(QUESTION)
    assert answer.status == "partial"
    assert "The search of searcher 2 failed (OSError: the disk is on fire)." in answer.warnings
    assert_true_citations(answer, docs)
    works.clear()
    with pytest.raises(CitescoutError, match=r"Every search failed.*on fire"):
        Scout(docs, effort="high").ask(QUESTION)


@pytest.mark.parametrize(
    ("question", "effort", "consulted"),
    [
        ("How long are backups kept?", "medium", False),
        ("How long are backups kept?", "high", True),
        ("My key leaked. What now?", "medium", True),
        ("My key leaked. What now?", "low", False),
    ],
)
@pytest.mark.usefixtures("encoders")
def test_searchers_consult_the_model_only_when_it_may_help(
    docs, model, question, effort, consulted
):
    answer = Scout(docs, model, ranking="hybrid", effort=effort).ask(question)
    assert len(answer.queries) == 3
    assert bool(model.requests("searcher")) == consulted


LEAKED = "My secret leaked from the vault. What now?"


def test_a_searchers_none_reaches_the_coordinator(docs, model):
    plan = tasks("revoke a key", "encrypted backups offsite")
    model.script = by_role(coordinator=[plan], searcher=Reply("NONE"))
    answer = Scout(docs, model).ask("How do I revoke a key, and are backups encrypted offsite?")
    assert len(model.requests("searcher")) == 1, "only for the part that was left open"
    assert [part.found for part in answer.parts] == [True, False]
    assert "This search found no answer." in model.requests("coordinator")[-1].results[-1]


def test_a_searcher_on_its_last_call_is_told_to_pick_and_its_pick_counts(docs, model):
    def searcher(request):
        if "No more tools" in request.turn[-1][1]:
            return picking(request)
        return Reply(calls=[("grep_docs", {"text": "Payment is due"})])

    model.script = by_role(coordinator=[tasks(LEAKED)], searcher=searcher)
    answer = Scout(docs, model).ask(LEAKED)
    assert len(model.requests("searcher")) == 3
    assert answer.evidence[0].path == "billing.txt"
    assert not any("stopped" in warning for warning in answer.warnings)
