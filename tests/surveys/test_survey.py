import asyncio
import json
import threading

import pytest
from langchain.agents.middleware import PIIMiddleware

from citescout import CitescoutError, Estimate, Row, Scout, Survey, UsageError
from tests.support.checks import SONNET
from tests.support.script import Fault, Reply
from tests.surveys.leases import ASSIGNED, LAW, LEASES, calls, long_lease, path_in, reader

MANY = {f"lease-{n:02}.md": f"Unit {n}. Dutch law governs this lease.\n" for n in range(30)}


def values(survey):
    return {row.path: [cell.value for cell in row.cells] for row in survey.rows}


def test_each_document_gets_one_call_and_a_row_of_checked_quotes(leases, model):
    survey = Scout(leases, model).survey([LAW, ASSIGNED])
    assert values(survey) == {
        "dock.md": ["Dutch law", "yes"],
        "mill.md": [None, "no"],
        "old/yard.txt": ["French law", None],
    }
    silent, denied = survey.rows[1].cells
    assert (silent.status, silent.short, silent.citations) == ("not_found", "doesn't say", [])
    assert (denied.status, denied.text) == ("answered", "Mill lease: The tenant may not assign it.")
    (cited,) = denied.citations
    assert (cited.reference, cited.quote) == ("[1] mill.md:3-3", "The tenant may not assign it.")
    assert [(node.name, node.calls) for node in survey.usage.nodes] == [
        (f"searcher {n}", 1) for n in (1, 2, 3)
    ]
    assert survey.usage.total_tokens == model.billed()
    assert Survey.from_dict(json.loads(json.dumps(survey.to_dict()))) == survey


def test_the_async_form_gives_the_same_rows(leases, model):
    scout = Scout(leases, model)
    assert asyncio.run(scout.asurvey(LAW)).rows == scout.survey(LAW, fresh=True).rows
    assert len(calls(model)) == 6


def test_with_no_model_a_cell_is_the_best_sentence(leases, ranking):
    dock, mill, _ = (r.cells[0] for r in Scout(leases, "none", ranking=ranking).survey(LAW).rows)
    assert (dock.value, dock.citations[0].quote) == (None, "Dutch law governs this lease.")
    assert (mill.status, mill.citations) == ("not_found", [])


def test_a_long_document_is_searched_and_silence_says_how_much_was_read(write_docs, model):
    docs = write_docs({"a.md": long_lease("Swiss law governs this lease.")})
    law, assigned = Scout(docs, model).survey([LAW, ASSIGNED]).rows[0].cells
    (request,) = calls(model)
    assert law.value == "Swiss law"
    assert len("".join(request.passages.values())) < 8000
    assert f"{len(request.passages)} of 101" in request.turn[0][1]
    assert f"{len(request.passages)} of 101" in assigned.text
    assert (assigned.sampled, assigned.short) == (True, "not in the parts read")


def test_a_searcher_may_read_further_once_and_that_too_is_resumed(write_docs, model):
    docs = write_docs({"a.md": long_lease("Jurisdiction: as in Annex Z.", "Annex Z: Utah.")})
    model.script = lambda r: [Reply("1 | SEARCH | Annex Z"), ValueError("no")][len(calls(model))]
    assert Scout(docs, model).survey("Which jurisdiction?").rows[0].error
    model.script = lambda request: Reply("1 | Utah | Annex Z: Utah")
    (cell,) = Scout(docs, model).survey("Which jurisdiction?").rows[0].cells
    first, _, further = (request.turn[0][1] for request in calls(model))
    assert (cell.value, cell.status) == ("Utah", "answered")
    assert ("SEARCH" in first, "Utah" in first) == (True, False)
    assert ("SEARCH" in further, "Jurisdiction: as in" in further) == (False, True)
    before, _, after = ({*request.passages.values()} for request in calls(model))
    assert before < after


def test_paths_and_scopes_hold_even_for_rows_that_are_saved(leases, model):
    scout = Scout(leases, model)
    scout.survey(LAW)
    assert [*values(scout.survey(LAW, paths="old/**"))] == ["old/yard.txt"]
    assert [*values(scout.survey(LAW, scope=["dock.md"]))] == ["dock.md"]
    assert [*values(Scout(leases, model, scope=["old"]).survey(LAW, scope=["**"]))] == [
        "old/yard.txt"
    ]
    nothing = scout.survey(LAW, scope=[])
    assert (nothing.rows, "scope" in nothing.warnings[0]) == ([], True)
    with pytest.raises(UsageError, match="No document matches"):
        scout.survey(LAW, paths="new/**")


def test_the_estimate_comes_before_anything_is_spent(leases, model):
    scout = Scout(leases, model, prices="script=3,15")
    events = scout.stream_survey([LAW, ASSIGNED])
    estimate = next(event for event in events if isinstance(event, Estimate))
    events.close()
    assert (estimate.documents, estimate.calls, estimate.is_large, calls(model)) == (
        3,
        3,
        False,
        [],
    )
    *events, survey = scout.stream_survey([LAW, ASSIGNED])
    assert sorted(event.path for event in events if isinstance(event, Row)) == sorted(LEASES)
    assert 0.5 < estimate.tokens / survey.usage.total_tokens < 2


def test_a_later_survey_asks_only_what_is_new(leases, write_docs, model):
    first = Scout(leases, model).survey(LAW)
    again = Scout(leases, model).survey(LAW)
    assert (again.rows, again.usage.total_tokens) == (first.rows, 0)
    write_docs({"mill.md": "Irish law governs this lease.\n"})
    assert values(Scout(leases, model).survey(LAW))["mill.md"] == ["Irish law"]
    assert list(map(path_in, calls(model)[3:])) == ["mill.md"]
    Scout(leases, model).survey([LAW, ASSIGNED])
    assert not any(LAW in request.turn[0][1] for request in calls(model)[4:])
    Scout(leases, model, instructions="Answer in Dutch.").survey(LAW)
    assert len(calls(model)) == 10


@pytest.mark.parametrize("limit", [{"max_tokens": 2500}, {"max_cost": 0.01}])
def test_a_spent_budget_stops_it_and_the_same_call_goes_on(write_docs, model, limit):
    scout = Scout(write_docs(MANY), model, prices="script=3,15", **limit)
    surveys = [scout.survey(LAW)]
    assert "The survey stopped because the budget" in surveys[0].warnings[0]
    while any(row.error for row in surveys[-1].rows):
        surveys.append(scout.survey(LAW))
        assert len(surveys) < 10
    for usage in (survey.usage for survey in surveys):
        assert usage.total_tokens <= 2500 if "max_tokens" in limit else usage.cost <= 0.01
    assert sorted(map(path_in, calls(model))) == sorted(MANY)


def test_a_fresh_survey_that_stops_is_finished_by_a_plain_one(write_docs, model):
    scout = Scout(write_docs(MANY), model)
    scout.survey(LAW)
    assert "Without --fresh" in scout.survey(LAW, fresh=True, max_tokens=2500).warnings[0]
    scout.survey(LAW)
    assert sorted(map(path_in, calls(model))) == sorted([*MANY, *MANY])


def test_a_passed_deadline_stops_it(leases, model):
    for chosen in model, "none":
        survey = Scout(leases, chosen).survey(LAW, deadline=0)
        assert all("deadline" in row.error for row in survey.rows)
    assert calls(model) == []


@pytest.mark.parametrize("is_async", [False, True])
def test_so_many_documents_are_read_at_once_and_no_more(write_docs, model, is_async):
    together, running, most = threading.Barrier(3, timeout=30), [], []

    def script(request):
        running.append(1)
        most.append(len(running))
        together.wait()
        running.pop()
        return reader(request)

    model.script = script
    scout = Scout(write_docs(dict(list(MANY.items())[:12])), model, concurrency=3)
    survey = asyncio.run(scout.asurvey(LAW)) if is_async else scout.survey(LAW)
    assert (max(most), survey.warnings) == (3, [])


def test_a_failed_document_is_a_failed_row_and_is_tried_again(leases, write_docs, model):
    write_docs({"scan.pdf": b"not a PDF", "logo.png": b"\x89PNG"})
    model.script = lambda r: ValueError("too odd") if path_in(r) == "mill.md" else reader(r)
    survey = Scout(leases, model).survey(LAW)
    errors = {row.path: row.error for row in survey.rows if row.cells[0].status == "failed"}
    assert [*errors] == ["mill.md", "scan.pdf"]
    assert "too odd" in errors["mill.md"] and "can't be read" in errors["scan.pdf"]
    assert survey.warnings[0].startswith("2 of 4 rows failed")
    model.script = reader
    assert Scout(leases, model).survey(LAW).rows[1].cells[0].status == "not_found"


def test_a_file_that_changes_while_it_is_read_is_not_cited(leases, write_docs, model):
    def script(request):
        write_docs({"dock.md": "Nothing is agreed.\n"})
        return reader(request)

    model.script = script
    (row,) = Scout(leases, model).survey(LAW, paths="dock.md").rows
    assert ("changed" in row.error, row.cells[0].citations) == (True, [])


def test_a_provider_is_retried_and_one_that_stays_down_is_not_asked_of_all(write_docs, provider):
    scout, faults = Scout(write_docs(MANY), SONNET, concurrency=2), [Fault(529)]
    provider.script = lambda request: faults.pop() if faults else reader(request)
    assert not any(row.error for row in scout.survey(LAW, paths="lease-00.md").rows)
    provider.script = lambda request: Fault(503)
    survey = scout.survey(LAW)
    assert sum(node.calls for node in survey.usage.nodes) == 4 * 3
    assert sum(bool(row.error) for row in survey.rows) == 29
    provider.script = lambda request: Fault(401)
    with pytest.raises(CitescoutError, match="key"):
        scout.survey(LAW)


def test_redaction_holds_for_what_is_sent_and_shown(write_docs, model):
    docs = write_docs({"a.md": "Dutch law governs this lease, says legal@example.org.\n"})
    rule = PIIMiddleware("email", apply_to_tool_results=True, apply_to_output=True)
    (cell,) = Scout(docs, model, middleware=[rule]).survey(LAW).rows[0].cells
    assert cell.value == "Dutch law"
    assert "@" not in cell.text + calls(model)[0].turn[0][1]


@pytest.mark.parametrize("questions", [[], [" "], [f"Q{n}?" for n in range(31)], [3]])
def test_bad_questions_are_refused(leases, questions):
    with pytest.raises(UsageError):
        Scout(leases, "none").survey(questions)


def test_documents_that_always_fail_keep_none_from_being_read(write_docs, provider):
    provider.script = lambda r: Fault(400) if path_in(r) < "lease-04" else reader(r)
    survey = Scout(write_docs(MANY), SONNET, concurrency=4).survey(LAW, paths="lease-0*")
    assert [bool(row.error) for row in survey.rows] == [True] * 4 + [False] * 6


def test_a_match_at_the_end_of_a_passage_brings_what_follows(write_docs, model):
    before = "The fixtures are listed in the schedule. " * 23
    clause = f"{before}\n\n14. Arbitration.\n\n{'A panel of three in Oslo decides. ' * 20}"
    Scout(write_docs({"a.md": long_lease("", clause)}), model).survey("Is there arbitration?")
    shown = [*calls(model)[0].passages.values()]
    assert shown[-2].endswith("Arbitration.") and "Oslo" in shown[-1]


def test_quotations_chosen_without_the_ranking_are_not_saved(leases, encoders):
    class Down:
        def score(self, pairs):
            raise ConnectionError

    scout = Scout(leases, "none", ranking="hybrid", reranker=Down())
    assert "without your reranker" in scout.survey(LAW).warnings[0]
    assert next(e for e in scout.stream_survey(LAW) if isinstance(e, Estimate)).saved == 0
