import pytest

from citescout import Scout
from tests.support.checks import QUESTION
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
