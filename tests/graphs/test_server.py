import json
import shutil

import httpx
import pytest

from citescout import Answer
from citescout.cli.main import main
from tests.support.checks import QUESTION, SONNET, assert_true_citations
from tests.support.script import Reply, by_role
from tests.support.studio import ROOT, langgraph_dev


@pytest.fixture
def client(tmp_path, provider):
    with langgraph_dev(tmp_path) as client:
        yield client


def test_studio_can_draw_configure_and_ask_every_graph(client, provider, tmp_path, request):
    assistants = {found["graph_id"]: found["assistant_id"] for found in client.assistants.search()}
    assert assistants.keys() == {"coordinator", "searcher", "direct", "rag", "files"}
    for assistant in assistants.values():  # before there is any docs folder
        schemas = client.assistants.get_schemas(assistant)
        assert schemas["input_schema"]["required"] == ["messages"]
        assert {"docs", "model", "fanout"} < schemas["context_schema"]["properties"].keys()
        assert all(f["description"] for f in schemas["context_schema"]["properties"].values())
        assert client.assistants.get_graph(assistant)["nodes"]
    assert list(client.assistants.get_subgraphs(assistants["coordinator"])) == ["tools"]

    docs = request.getfixturevalue("docs")
    message = {"messages": [{"role": "user", "content": QUESTION}]}
    bare = Answer.from_dict(client.runs.wait(None, "coordinator", input=message)["answer"])
    assert bare.extractive
    assert_true_citations(bare, docs)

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

    fetch = Reply(calls=[("fetch_url", {"url": "https://example.org/"})])
    provider.script = by_role(searcher=fetch)
    for graph in ("searcher", "coordinator"):
        thread = client.threads.create()["thread_id"]
        client.runs.wait(thread, graph, input=message, context=context | {"web": True})
        waiting = client.threads.get_state(thread)["interrupts"]
        assert waiting[0]["value"]["action_requests"][0]["name"] == "fetch_url"


def test_each_user_has_a_scope_that_a_caller_can_narrow_and_never_widen(docs, tmp_path):
    assert main(["init"]) == 0
    shutil.copy(ROOT / "examples/per_user_scopes.py", tmp_path)
    config = json.loads((tmp_path / "langgraph.json").read_text())
    config["auth"] = {"path": "per_user_scopes.py:auth"}
    (tmp_path / "langgraph.json").write_text(json.dumps(config))
    message = {"messages": ["When do keys rotate, backups run, and invoices go out?"]}

    with langgraph_dev(tmp_path, SUPPORT_TOKEN="s3", SECURITY_TOKEN="k3") as client:

        def seen(token, thread=None, **context):
            headers = {"Authorization": f"Bearer {token}"}
            state = client.runs.wait(thread, "rag", input=message, context=context, headers=headers)
            return {passage["path"] for passage in state["answer"]["evidence"]}

        assert seen("k3") == seen("k3", scope=["**"]) == {"security/keys.md"}
        assert seen("s3") == {"operations/backups.md", "billing.txt"}
        assert seen("s3", scope=["billing.txt"]) == seen("s3", paths=["*.txt"]) == {"billing.txt"}
        assert seen("s3", scope=["security/**"]) == seen("s3", scope=[]) == set()
        thread = client.threads.create(headers={"Authorization": "Bearer k3"})["thread_id"]
        with pytest.raises(httpx.HTTPStatusError, match=r"(?i)not found"):
            seen("s3", thread)
