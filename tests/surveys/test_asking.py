"""A question that starts a survey."""

import asyncio

import pytest

from citescout import Activity, Scout
from tests.support.checks import SONNET
from tests.support.script import Reply, by_role, cooperative, tasks
from tests.surveys.leases import ASSIGNED, LAW, calls, is_surveyor, path_in, reader

WHICH = "Which leases can be assigned?"
LISTED = """\
Can it be assigned?

- yes: `dock.md` [{}]
- no: `mill.md` [{}]
- Not said in 1.

Read 3 of 3 documents."""


def to_each(question):
    return "task", {"description": question, "survey": True}


@pytest.fixture
def surveying(model):
    def surveying(lead="NOT FOUND: Nothing.", *more, questions=(ASSIGNED,)):
        def script(request):
            if is_surveyor(request):
                return reader(request)
            if request.tools and not request.results:
                assert [*request.tools] == ["task"] and "survey" in request.tools["task"]
                return Reply(calls=[*map(to_each, questions), *more])
            return Reply(lead) if request.role == "writer" else cooperative(request)

        model.script = script
        return model

    return surveying


@pytest.mark.parametrize("is_async", [False, True])
def test_the_answer_lists_every_value_and_says_how_much_was_read(leases, surveying, is_async):
    model = surveying("The tenant may assign this lease [2].")
    scout = Scout(leases, model)
    answer = (
        asyncio.run(scout.aask(WHICH, thread="t")) if is_async else scout.ask(WHICH, thread="t")
    )
    assert answer.text == f"The tenant may assign this lease [1].\n\n{LISTED.format(1, 2)}"
    assert [(c.number, c.path) for c in answer.citations] == [(1, "dock.md"), (2, "mill.md")]
    assert (answer.status, answer.warnings) == ("answered", [])
    assert {node.name: node.calls for node in answer.usage.nodes} == {"coordinator": 2, "survey": 3}
    assert answer.usage.total_tokens == model.billed()
    assert "don't say: old/yard.txt" in model.requests("writer")[0].passages[1]


@pytest.mark.parametrize(
    "lead",
    ["In all, 17 leases can be assigned [1].", "3 leases can be assigned [1].", "NOT FOUND: No."],
)
def test_the_list_stands_alone_if_the_model_adds_nothing_true(leases, surveying, lead):
    answer = Scout(leases, surveying(lead)).ask(WHICH)
    assert (answer.text, answer.status, answer.warnings) == (LISTED.format(1, 2), "answered", [])


def test_past_the_limit_it_reads_the_likeliest_and_is_partial(leases, surveying):
    model = surveying(questions=[LAW])
    answer = Scout(leases, model, survey_limit=2).ask("Which law governs each?")
    assert sorted(map(path_in, calls(model))) == ["dock.md", "old/yard.txt"]
    assert (answer.status, "Read 2 of 3 documents." in answer.text) == ("partial", True)


def test_it_keeps_to_the_questions_budget_and_scope(write_docs, surveying):
    files = {f"a/{n}.md": "The tenant may assign this lease.\n" for n in range(40)}
    model = surveying()
    scout = Scout(write_docs(files | {"b.md": "The tenant may assign it."}), model)
    answer = scout.ask(WHICH, max_tokens=4000, scope=["a"])
    assert 0 < len(calls(model)) < 40 and model.billed() <= 4000
    assert f"Read {len(calls(model))} of 40 documents." in answer.text
    assert (answer.status, "b.md" in answer.text) == ("partial", False)


def test_several_calls_make_one_survey_which_can_be_watched(leases, surveying):
    model = surveying("NOT FOUND: No.", to_each(LAW), *tasks("leases").calls)
    *events, answer = Scout(leases, model).stream(WHICH, paths="*.md")
    assert sorted(map(path_in, calls(model))) == ["dock.md", "mill.md"]
    assert "- Dutch law: `dock.md` [3]" in answer.text
    assert Activity("survey", "found", "dock.md: yes; Dutch law") in events


def test_a_wrong_call_falls_back_to_searching(leases, surveying):
    answer = Scout(leases, surveying(questions=[" "])).ask("May the tenant assign the dock?")
    assert answer.citations[0].path in ("dock.md", "mill.md") and answer.queries


def test_an_ordinary_question_pays_under_a_hundred_tokens_for_it(leases, model):
    spent = [Scout(leases, model, survey_limit=n).ask(LAW).usage.total_tokens for n in (0, 100)]
    assert 0 < spent[1] - spent[0] <= 100


def test_a_survey_may_follow_a_search_but_not_another_survey(leases, provider):
    replies = [tasks("assignment"), Reply(calls=[to_each(ASSIGNED)]), Reply(calls=[to_each(LAW)])]
    coordinator = by_role(coordinator=[*replies, Reply("NOT FOUND: No more.")])
    provider.script = lambda r: reader(r) if is_surveyor(r) else coordinator(r)
    answer = Scout(leases, SONNET).ask(WHICH)
    assert answer.text.endswith(LISTED.format(1, 2))
    assert {node.name: node.calls for node in answer.usage.nodes}["survey"] == 3


def test_a_part_that_the_survey_leaves_open_makes_it_partial(leases, surveying):
    model = surveying("PARTIAL: The tenant may assign this lease [2].")
    assert Scout(leases, model).ask(f"{WHICH} And who insures them?").status == "partial"


def test_only_files_are_cited_or_given_as_evidence(leases, surveying):
    lead = "1 of the documents don't say: old/yard.txt [1]. The tenant may not assign it [3]."
    answer = Scout(leases, surveying(lead)).ask(WHICH)
    assert answer.text == (
        "1 of the documents don't say: old/yard.txt. The tenant may not assign it [1].\n\n"
        + LISTED.format(2, 1)
    )
    assert [claim.citations for claim in answer.claims] == [[], answer.citations[:1]]
    assert {each.path for each in (*answer.evidence, *answer.citations)} == {"dock.md", "mill.md"}
