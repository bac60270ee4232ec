import asyncio
import json
import os
import re
import subprocess
import sys
import threading

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from citescout import Scout, UsageError
from citescout.cli.main import main
from citescout.core.errors import EncoderError
from citescout.serving.http import check_exposure, listen
from citescout.serving.mcp import http
from citescout.serving.mcp.tools import create_server
from tests.support.script import Reply

COMMAND = ["-m", "citescout", "mcp", "--docs", "docs"]
TOKEN = "a-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


async def text_of(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


def test_a_client_searches_reads_and_asks_over_stdio(docs, write_docs, caplog):
    write_docs({"broken.pdf": b"not a PDF"})  # its warning must stay off standard output

    async def session():
        server = StdioServerParameters(command=sys.executable, args=COMMAND, env=dict(os.environ))
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == [
                "search_docs",
                "read_docs",
                "ask",
                "check",
                "survey",
            ]
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert len(json.dumps([tool.model_dump(exclude_none=True) for tool in tools])) < 2000
            found = await text_of(client, "search_docs", queries=["backups kept"])
            assert "35 days" in await text_of(client, "read_docs", ids=[found.split()[0]])
            answer = await text_of(client, "ask", question="How long are backups kept?")
            assert "[1] operations/backups.md:9-9" in answer

    asyncio.run(session())
    assert [record for record in caplog.records if record.name.startswith("mcp")] == []


def test_mistakes_come_back_as_errors_that_say_why(docs, tmp_path):
    (tmp_path / "secret.md").write_text("hunter2")

    async def session():
        async with Client(create_server(Scout(docs))) as client:
            assert "empty" in await text_of(client, "ask", question=" ", fails=True)
            refusal = await text_of(client, "read_docs", ids=["../secret.md"], fails=True)
            assert "Can't read ../secret.md" in refusal

    asyncio.run(session())


def test_a_client_with_the_token_is_served_over_http(docs):
    async def session(url):
        async with (
            httpx2.AsyncClient(headers=BEARER, trust_env=False) as connection,
            Client(streamable_http_client(url, http_client=connection)) as client,
        ):
            return await text_of(client, "search_docs", queries=["invoices"])

    command = [sys.executable, *COMMAND, "--http", "--port", "0"]
    environment = os.environ | {http.TOKEN: TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/mcp", process.stderr.readline())[0]
            assert "billing.txt" in asyncio.run(session(url))
            assert httpx2.post(url, json={}, trust_env=False).status_code == 401
        finally:
            process.terminate()


def test_host_origin_and_token_are_checked(docs):
    server = http.create_http(create_server(Scout(docs)), ["docs.test"], TOKEN)
    accept = {"Accept": "application/json, text/event-stream"}
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    with listen("127.0.0.1", 0) as listener, httpx2.Client(trust_env=False) as client:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()

        def status(**headers):
            return client.post(url, json=ping, headers=accept | BEARER | headers).status_code

        try:
            assert status() == status(Host="docs.test") == 200
            assert status(Host="other.test") == 421
            assert status(Origin="https://other.test") == 403
            assert status(Authorization="Bearer wrong") == 401
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize(
    ("host", "names", "token"),
    [("0.0.0.0", [], ""), ("::", [], ""), ("::1", ["docs.test"], ""), ("0.0.0.0", [], "short")],
)
def test_any_other_address_needs_a_good_token(host, names, token):
    with pytest.raises(UsageError, match=http.TOKEN):
        check_exposure([host, *names], token, http.TOKEN)


def test_a_busy_port_is_one_line(docs, site, capsys):
    assert main(["mcp", "--docs", "docs", "--http", "--port", str(site.port)]) == 1
    assert "Choose another --host or --port" in capsys.readouterr().err


def test_a_client_checks_a_text_and_sees_an_answers_verdicts(docs, model):
    wrong = "Backups are kept for 90 days"
    model.script = lambda request: Reply(f"{wrong} [1].")

    async def session():
        async with Client(create_server(Scout(docs, model, mode="rag"))) as client:
            checked = await text_of(client, "check", text=f"{wrong}.")
            return checked, await text_of(client, "ask", question="How long are backups kept?")

    for text in asyncio.run(session()):
        assert re.search(rf"^contradicted: {wrong}\. \(.*35.*\)", text, re.MULTILINE)
        assert "claims: 1 contradicted" in text.split("\n")


def test_every_tool_gives_its_citations_as_data_beside_the_text(docs):
    calls = {
        "search_docs": {"queries": ["backups kept"]},
        "read_docs": {"ids": ["operations/backups.md:9"]},
        "ask": {"question": "How long are backups kept?"},
        "check": {"text": "Backups are kept for 35 days."},
    }

    async def session():
        scout = Scout(docs, url_template="https://example.org/{stem}/#{anchor}")
        async with Client(create_server(scout)) as client:
            return [await client.call_tool(*call) for call in calls.items()]

    for result in asyncio.run(session()):
        data = result.structured_content
        cited = data.get("claims", [data])[0]["citations"][0]
        assert data["text"] == result.content[0].text
        assert cited["first_line"] <= 9 <= cited["last_line"]
        assert cited["url"] == "https://example.org/operations/backups/#retention"


def test_check_judges_by_the_passages_that_it_is_given(docs):
    async def session(passages):
        async with Client(create_server(Scout(docs))) as client:
            return await text_of(client, "check", text=claim, passages=passages)

    claim = "Backups are kept for 90 days."
    assert asyncio.run(session(["Hello.", claim])).startswith(f"supported: {claim} passage 2:1-1")
    assert asyncio.run(session([])).startswith("contradicted")


def test_each_check_tries_for_the_entailment_model_and_fails_without_it(docs, monkeypatch):
    causes = iter(["No network.", "No room."])

    def fail(progress):
        raise EncoderError(next(causes))

    async def session():
        async with Client(create_server(Scout(docs, entailment=True))) as client:
            text = "Old backups go away."
            return [await text_of(client, "check", text=text, fails=True) for _ in range(2)]

    monkeypatch.setattr("citescout.ranking.encoders.local.entailment", fail)
    first, second = asyncio.run(session())
    assert "not judged. No network." in first
    assert "not judged. No room." in second
