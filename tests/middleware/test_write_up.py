import pytest

from citescout import Scout
from tests.support.checks import QUESTION
from tests.support.script import Reply, cooperative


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
