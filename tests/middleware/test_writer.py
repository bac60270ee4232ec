import pytest
from langchain.agents.middleware import after_model
from langgraph.checkpoint.memory import InMemorySaver

from citescout import Scout
from citescout.answers.checker import Checker
from tests.support.checks import QUESTION, assert_true_citations
from tests.support.script import Reply, by_role, cooperative


@pytest.mark.parametrize("mode", ["fanout", "direct"])
@pytest.mark.parametrize("always", [False, True])
def test_a_model_that_repeats_the_passages_is_asked_again(docs, model, mode, always):
    def parrot(request):
        if request.passages and (always or request.role != "writer"):
            return Reply(f"<tool_response>{request.turn[-1][1]}")
        return cooperative(request)

    model.script = parrot
    answer = Scout(docs, model, mode=mode).ask(QUESTION)
    assert "24 hours" in answer.text
    assert "<" not in answer.text
    assert answer.extractive == always


WRONG = Reply("The old key keeps working for 48 hours after a rotation [1].")
RIGHT = Reply("The old key keeps working for 24 hours after a rotation [1].")


@pytest.mark.parametrize("mode", ["fanout", "direct", "rag"])
def test_a_flagged_claim_is_mended_once_from_the_passages_that_it_cites(docs, model, mode):
    def script(request):
        if "these claims failed" in request.turn[-1][1]:
            return RIGHT
        return WRONG if request.passages else cooperative(request)

    model.script = script
    answer = Scout(docs, model).ask(QUESTION, mode)
    assert (answer.status, answer.text) == ("answered", RIGHT.text)
    assert len(model.requests()[-1].passages) == 1
    assert answer.usage.total_tokens == model.billed()


@pytest.mark.parametrize("second", [WRONG, Reply("Sorry."), ValueError("down")])
def test_a_second_answer_that_is_no_better_is_not_taken(docs, model, second):
    model.script = by_role(writer=[WRONG, second])
    answer = Scout(docs, model).ask(QUESTION, "rag")
    assert [claim.verdict for claim in answer.claims] == ["contradicted"]
    assert (answer.status, len(model.requests())) == ("partial", 2)


def test_nothing_is_mended_without_budget(docs, model):
    model.script = by_role(writer=[WRONG, RIGHT])
    answer = Scout(docs, model).ask(QUESTION, "rag", max_tokens=750)
    assert (len(model.requests()), answer.claims[0].verdict) == (1, "contradicted")


@pytest.mark.parametrize(
    ("mode", "checks"), [("fanout", 1), ("direct", 1), ("rag", 1), ("none", 0)]
)
def test_the_claims_are_checked_once(docs, model, monkeypatch, mode, checks):
    cite, checked = Checker.cite, []
    monkeypatch.setattr(Checker, "cite", lambda *given: checked.append(given) or cite(*given))
    scout = Scout(docs) if mode == "none" else Scout(docs, model, mode=mode)
    assert (scout.ask(QUESTION).status, len(checked)) == ("answered", checks)


def editing(change):
    @after_model
    def edit(state, runtime):
        last = state["messages"][-1]
        return {"messages": [last.model_copy(update={"content": change(last.text)})]}

    return [edit]


def test_a_reply_that_middleware_edits_is_checked_as_edited(docs, model):
    model.script = by_role(writer=RIGHT)
    scout = Scout(docs, model, middleware=editing(lambda text: text.replace("24", "48")))
    assert [claim.verdict for claim in scout.ask(QUESTION, "rag").claims] == ["contradicted"]


def test_middleware_reads_and_edits_quotations_as_it_would_a_reply(docs):
    scout = Scout(docs, middleware=editing(lambda text: text.replace("24", "XX")))
    answer = scout.ask(QUESTION, "rag")
    assert (answer.status, answer.extractive, "XX hours" in answer.text) == ("answered", True, True)
    assert_true_citations(answer, docs)
    refused = Scout(docs, middleware=editing(lambda text: "Not allowed.")).ask(QUESTION, "rag")
    assert (refused.status, refused.text, refused.citations) == ("partial", "Not allowed.", [])


@pytest.mark.parametrize("has_model", [True, False])
def test_a_scope_that_narrows_once_the_answer_is_written_still_holds(docs, model, has_model):
    graph = Scout(docs, model if has_model else "none").graph("rag", checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": [QUESTION]}, config, interrupt_after=["model"])
    config["configurable"]["scope"] = ["operations/**"]
    answer = graph.invoke(None, config)["answer"]
    assert "24 hours" not in answer["text"]
    assert "security/keys.md" not in [each["path"] for each in answer["citations"]]


REFUSAL = "The documents give no price for a rotation."
TRUE, FALSE = (reply.text.removesuffix(" [1].") for reply in (RIGHT, WRONG))


@pytest.mark.parametrize(
    ("written", "shown", "verdicts"),
    [
        (f"{TRUE} [1].", f"{TRUE} [1].", ["supported"]),
        (f"{FALSE} [1].", f"{FALSE} [contradicted].", ["contradicted"]),
        ("Penguins waddle on Baffin Island [1].", "Penguins waddle on Baffin Island.", []),
    ],
)
def test_a_refusal_keeps_only_the_citations_that_pass(docs, model, written, shown, verdicts):
    model.script = by_role(writer=Reply(f"NOT FOUND: {REFUSAL} {written}"))
    answer = Scout(docs, model).ask(
        QUESTION, "rag", response_format={"title": "T", "type": "object"}
    )
    own, _, places = answer.text.partition("\n\nThe closest places are:")
    assert (answer.status, own) == ("not_found", f"{REFUSAL} {shown}")
    assert bool(places) == ("supported" not in verdicts)
    assert [claim.verdict for claim in answer.claims] == verdicts
    assert sum(len(claim.citations) for claim in answer.claims) == verdicts.count("supported")
    assert len(answer.warnings) == verdicts.count("contradicted")
    assert len(model.requests()) == 1, "it is neither mended nor put into the schema"
