"""The real `langgraph dev` server, with its checks for blocking calls left on."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from citescout import Answer
from tests.support.checks import QUESTION, SONNET, assert_true_citations

ROOT = Path(__file__).parents[2]


@pytest.fixture
def client(tmp_path, provider):
    shutil.copy(ROOT / "langgraph.json", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "server.log"
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "--port", str(port)],
            env=os.environ | quiet | {"CITESCOUT_MODEL": "none"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        for _ in range(600):
            assert server.poll() is None, log.read_text()
            try:
                httpx.get(f"{url}/ok").raise_for_status()
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield get_sync_client(url=url, api_key=None)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def test_studio_can_draw_configure_and_ask_every_graph(client, provider, tmp_path, request):
    assistants = {found["graph_id"]: found["assistant_id"] for found in client.assistants.search()}
    assert assistants.keys() == {"coordinator", "searcher", "direct", "rag", "files"}
    for assistant in assistants.values():  # before there is any docs folder
        schemas = client.assistants.get_schemas(assistant)
        assert schemas["input_schema"]["required"] == ["messages"]
        assert {"docs", "model", "fanout"} < schemas["context_schema"]["properties"].keys()
        assert client.assistants.get_graph(assistant)["nodes"]

    docs = request.getfixturevalue("docs")
    message = {"messages": [{"role": "user", "content": QUESTION}]}
    bare = Answer.from_dict(client.runs.wait(None, "coordinator", input=message)["answer"])
    assert bare.extractive
    assert_true_citations(bare, docs)

    other = shutil.move(docs, tmp_path / "other")
    context = {"docs": str(other), "model": SONNET, "fanout": 4, "effort": "high"}
    thread = client.threads.create()["thread_id"]
    for graph in ("coordinator", "direct", "rag", "files"):
        state = client.runs.wait(thread, graph, input=message, context=context)
        answer = Answer.from_dict(state["answer"])
        assert (answer.status, answer.extractive) == ("answered", False)
        assert graph != "coordinator" or len(answer.queries) == 4
        assert_true_citations(answer, other)
    shown = client.threads.get_state(thread)["values"]
    assert shown["usage"]["thread"]["total_tokens"] == provider.billed()

    thread = client.threads.create()["thread_id"]
    for query, path in [(QUESTION, "security/keys.md"), ("When are invoices sent?", "billing.txt")]:
        state = client.runs.wait(thread, "searcher", input={"messages": [query]}, context=context)
        assert state["findings"]["searcher 1"]["picked"][0]["path"] == path
