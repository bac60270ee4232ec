from citescout import Scout
from tests.support.checks import QUESTION


def test_rag_searches_once_and_sends_one_plain_message(docs, model):
    answer = Scout(docs, model).ask(QUESTION, "rag")
    (request,) = model.requests()
    assert (request.role, request.tools, answer.queries) == ("writer", {}, [QUESTION])
    bodies = [passage.text.partition("\n\n")[2] for passage in answer.evidence]
    assert list(request.passages.values()) == bodies


def test_nothing_is_spent_when_nothing_is_found(docs, model):
    assert Scout(docs, model).ask("Xylophones?", "rag").status == "not_found"
    assert model.requests() == []
