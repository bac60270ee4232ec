import pytest

from citescout import Scout
from tests.support.checks import QUESTION, ask_by


@pytest.mark.parametrize("way", ["ask", "aask"])
def test_a_clients_timeout_is_retried_and_not_blamed_on_the_deadline(docs, model, way):
    model.script = lambda request: TimeoutError("no bytes for 5 s")
    answer = ask_by(way, Scout(docs, model), QUESTION, "rag", deadline=600)
    (warning,) = answer.warnings
    assert warning.endswith("failed (TimeoutError: no bytes for 5 s).")
    assert len(model.requests()) == 3


def test_a_failure_is_a_value_in_the_state(docs, model):
    model.script = lambda request: ValueError("bad request")
    state = Scout(docs, model).graph("rag").invoke({"messages": [QUESTION]})
    assert list(state["failures"]) == ["rag"]
    assert [entry["failed"] for entry in state["ledger"].values() if entry["calls"]] == [True]
