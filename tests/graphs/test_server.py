import shutil

import pytest

from citescout import Answer
from tests.support.checks import QUESTION, SONNET, assert_true_citations
from tests.support.script import Reply, by_role
from tests.support.studio import langgraph_dev

pytestmark = pytest.mark.services


@pytest.fixture
def client(tmp_path, provider):
    with langgraph_dev(tmp_path) as client:
        yield client


def test_studio_can_draw_configure_and_ask_every_graph(client, provider, tmp_path, request):
    assistants = {found["graph_id"]: found["assistant_id"] for found in client.assistants.search()}
    survey = assistants.pop("survey")
    assert client.assistants.get_schemas(survey)["input_schema"]["required"] == ["questions"]
    assert list(client.assistants.get_subgraphs(survey)) == ["read"]
    assert assistants.keys() == {"coordinator", "searcher", "direct", "rag", "files"}
    for assistant in assistants.values():  # before there is any docs folder
        schemas = client.assistants.get_schemas(assistant)
        assert schemas["input_schema"]["required"] == ["messages"]
        assert {"docs", "model", "fanout"} < schemas["context_schema"]["properties"].keys()
        assert all(f["description"] for f in schemas["context_schema"]["properties"].values())
        assert client.assistants.get_graph(assistant)["nodes"]
    assert list(client.assistants.get_subgraphs(assistants["coordinator"])) == ["tools"]

    for origin, status in ("https://smith.langchain.com", 200), ("https://example.org", 400):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        assert client.http.client.options("/runs/wait", headers=asking).status_code == status

    docs = request.getfixturevalue("docs")
    message = {"messages": [{"role": "user", "content": QUESTION}]}
    bare = Answer.from_dict(client.runs.wait(None, "coordinator", input=message)["answer"])
    assert bare.extractive
    assert_true_citations(bare, docs)

    thread, narrow = client.threads.create()["thread_id"], {"scope": ["security"]}
    for given, count in ({}, 3), (narrow, 1):
        state = client.runs.wait(thread, "survey", input={"questions": [QUESTION]}, context=given)
        rows = state["survey"]["rows"]
        assert (len(rows), "24 hours" in rows[-1]["cells"][0]["text"]) == (count, True)

    other = shutil.move(docs, tmp_path / "other")
    context = {"docs": str(other), "model": SONNET, "fanout": 3, "effort": "high"}
    thread = client.threads.create()["thread_id"]
    for graph in ("coordinator", "direct", "rag", "files"):
        state = client.runs.wait(thread, graph, input=message, context=context)
        assert state.keys() - {"todos"} == {"messages", "answer", "usage"}
        answer = Answer.from_dict(state["answer"])
        assert (answer.status, answer.extractive) == ("answered", False)
        assert graph != "coordinator" or len(answer.queries) == 3
        assert_true_citations(answer, other)
    shown = client.threads.get_state(thread)["values"]
    assert shown["usage"]["thread"]["total_tokens"] == provider.billed()

    thread = client.threads.create()["thread_id"]
    for query, path in [(QUESTION, "security/keys.md"), ("When are invoices sent?", "billing.txt")]:
        state = client.runs.wait(thread, "searcher", input={"messages": [query]}, context=context)
        assert state["findings"]["searcher 1"]["picked"][0]["path"] == path

    provider.script = by_role(writer=Reply("Old keys work for 53 days [1]."))
    for graph, given in [("rag", context), ("coordinator", context), ("rag", {"docs": str(other)})]:
        for modes in ["messages-tuple"], ["messages-tuple", "events"]:
            parts = client.runs.stream(
                None, graph, input=message, context=given, stream_mode=modes, stream_subgraphs=True
            )
            [shown] = [part.data[0] for part in parts if part.event.startswith("messages")]
            answer = shown["response_metadata"]["answer"]
            assert shown["content"].startswith(answer["text"])
            assert "[1] security/keys.md:" in shown["content"]
            assert graph != "rag" or answer["extractive"] or "[contradicted]" in answer["text"]

    fetch = Reply(calls=[("fetch_url", {"url": "https://example.org/"})])
    provider.script = by_role(searcher=fetch)
    for graph in ("searcher", "coordinator"):
        thread = client.threads.create()["thread_id"]
        client.runs.wait(thread, graph, input=message, context=context | {"web": True})
        waiting = client.threads.get_state(thread)["interrupts"]
        assert waiting[0]["value"]["action_requests"][0]["name"] == "fetch_url"
