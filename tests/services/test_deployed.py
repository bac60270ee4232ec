"""LangGraph's real server as a replica, with callers limited as they are in a deployment."""

import shutil

import pytest

from citescout import Scout
from tests.support.checks import QUESTION, SONNET
from tests.support.studio import langgraph_dev

pytestmark = pytest.mark.services


def test_callers_get_what_the_operator_set_up_and_no_more(index_url, docs, provider, tmp_path):
    as_of = Scout(docs, index_url=index_url).index().as_of
    private = shutil.move(docs, tmp_path / "private")
    operator = {"CITESCOUT_INDEX_URL": index_url, "CITESCOUT_SERVER_CALLERS": "limited"}
    message = {"messages": [{"role": "user", "content": QUESTION}]}
    with langgraph_dev(tmp_path, **operator) as client:

        def ask(**request):
            return client.runs.wait(None, "coordinator", input=message, **request)["answer"]

        answer = ask(context={"fanout": 2, "index_url": f"{index_url}&nonsense"})
        assert (answer["status"], answer["as_of"]) == ("answered", as_of)
        for beyond in ({"docs": str(private)}, {"model": SONNET}, {"web": True}):
            for request in ({"context": beyond}, {"config": {"configurable": beyond}}):
                with pytest.raises(Exception, match="operator doesn't allow"):
                    ask(**request)
    assert provider.billed() == 0
