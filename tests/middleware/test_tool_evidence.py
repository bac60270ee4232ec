from langchain.agents.middleware import AgentMiddleware

from citescout import Scout
from citescout.agents.tools import as_tool
from citescout.core.passage import Passage
from citescout.evidence.previews import tagged
from citescout.middleware.state import artifact
from tests.support.checks import QUESTION
from tests.support.script import Reply, by_role

ROTA = Passage("rota", 1, 1, "", "Imke is on call during the first week of March.", origin="rota")
CALL = Reply(calls=[("rota", {})])


def rota():
    """Who is on call."""
    return tagged(ROTA, ROTA.text), artifact(read=[ROTA])


class Rota(AgentMiddleware):
    tools = (as_tool(rota),)


def citing_the_rota(request):
    (number,) = [n for n, text in request.passages.items() if text == ROTA.text]
    return Reply(f"{ROTA.text} [{number}]")


def test_a_tool_that_is_called_first_gives_the_writer_its_evidence(docs, model):
    model.script = by_role(coordinator=[CALL], writer=citing_the_rota)
    answer = Scout(docs, model, middleware=[Rota()]).ask("Who is on call?")
    assert (answer.status, answer.evidence, answer.queries) == ("answered", [ROTA], [])
    assert [citation.quote for citation in answer.citations] == [ROTA.text]


def test_after_a_search_its_passages_take_the_next_numbers(docs, model):
    model.script = by_role(coordinator=[None, CALL, citing_the_rota])
    answer = Scout(docs, model, middleware=[Rota()]).ask(QUESTION)
    shown = model.requests("coordinator")[-1].passages
    assert len(shown) > 1 and shown[len(shown)] == ROTA.text
    assert answer.evidence[0] == ROTA and answer.citations[0].path == "rota"
