"""Answering from OpenSearch with no copy of the folder."""

import asyncio
import io
import json
import logging
import shutil
import ssl
import subprocess
from base64 import b64encode

import pytest
from mcp import Client

from citescout import Scout
from citescout.core.errors import CitescoutError, ServiceError
from citescout.serving.mcp.tools import create_server
from citescout.stores.opensearch import connection
from tests.support.checks import QUESTION, SONNET
from tests.support.gateway import Gateway
from tests.support.script import Reply, by_role
from tests.support.servers import PREFIX
from tests.surveys.leases import LAW, long_lease, reader

pytestmark = pytest.mark.services


class Thesaurus:
    def __init__(self, *groups):
        self.groups = groups

    def embed_query(self, text):
        return [0.1, *(float(any(word in text for word in group)) for group in self.groups)]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "READER_PATIENCE", 0.1)


def test_every_command_works_once_the_folder_is_gone(index_url, docs, write_docs, run, monkeypatch):
    write_docs({"logo.png": b"\x89PNG", "plans.xlsx": b"PK"})
    shared = "--index-url", index_url
    as_of = json.loads(run("index", "--docs", docs, *shared, "--json").out)["as_of"]
    shutil.rmtree(docs)

    answer = json.loads(run("ask", QUESTION, *shared, "--json").out)
    assert (answer["status"], answer["as_of"]) == ("answered", as_of)
    assert answer["warnings"] == ["Files not searched: 1. `citescout status` lists them."]
    assert f"as of {as_of}" in run("ask", QUESTION, *shared, "--thread", "t").out
    assert "security/keys.md:10-12" in run("search", "revoke", *shared).out
    assert run("read", "billing.txt:2", *shared).out == "2  Payment is due in 30 days.\n"
    assert all(fact in run("status", *shared).out for fact in (as_of, "3 files", "logo.png"))
    monkeypatch.setattr("sys.stdin", io.StringIO("When are invoices sent?\n"))
    assert "first of each month" in run("chat", "--continue", *shared).out
    assert "Give --docs" in run("index", *shared, expect=2).err
    assert "with --docs" in run("trace", "--export", "set", expect=2).err

    async def over_mcp():
        async with Client(create_server(Scout(index_url=index_url))) as client:
            return (await client.call_tool("ask", {"question": QUESTION})).content[0].text

    assert f"as of: {as_of}" in asyncio.run(over_mcp())


def test_a_replica_surveys_each_file_alone_and_queries_a_table(index_url, write_docs, model):
    laws = {"a [1].md": "Swiss", "old/a [1].md": "Dutch"}
    files = {path: long_lease(f"{law} law governs this lease.") for path, law in laws.items()}
    docs = write_docs(files | {"rents.csv": "Unit,Rent\nDock,120\nMill,305\n", "b.xlsx": b"PK"})
    Scout(docs, index_url=index_url).index()
    shutil.rmtree(docs)
    scout, model.script = Scout(index_url=index_url, model=model), reader
    survey = scout.survey(LAW)
    assert [row.cells[0].short for row in survey.rows] == ["Swiss law", "Dutch law", "doesn't say"]
    assert survey.warnings == ["Files not searched: 1. `citescout status` lists them."]
    query = Reply(calls=[("query_table", {"sql": "SELECT SUM(rent) FROM rents"})])
    model.script = by_role(coordinator=[None, query, lambda r: Reply(f"425 [{max(r.passages)}].")])
    assert scout.ask("What is the total rent of each unit?").citations[0].table.rows == 2


def test_a_question_never_writes(index_url, docs, write_docs):
    Scout(docs, index_url=index_url).index()
    assert Scout(write_docs({"new.md": "A walrus."}), index_url=index_url).search("walrus") == []


def test_a_question_lists_no_files(gateway, gateway_url, write_docs):
    docs = write_docs({f"pages/{n}.md": f"Word{n}." for n in range(200)} | {"a.md": "A walrus."})
    Scout(docs, index_url=gateway_url).index()
    replies = []
    gateway.intercept = lambda *request: replies.append(gateway.forward(*request)) or replies[-1]
    scout = Scout(model="none", index_url=gateway_url, paths="*.md")
    assert scout.ask("walrus").citations
    assert "a.md" in scout.as_tools()[2].invoke({"text": "walrus"})
    assert "pages/" not in json.dumps(replies)


def test_without_the_plug_in_it_says_so_and_still_reranks(index_url, docs, run, encoders):
    hybrid = "--index-url", index_url, "--ranking", "hybrid"
    assert "no k-NN plug-in" in run("index", "--docs", docs, *hybrid).err
    output = run("search", "revoke", "--explain", "--json", *hybrid)
    assert "no k-NN plug-in" in output.err
    assert json.loads(output.out)["passages"][0]["ranks"].keys() == {"keywords", "file", "rerank"}


def test_with_a_mock_of_the_plug_in_vectors_are_used(gateway, gateway_url, write_docs):
    gateway.play_knn()
    docs = write_docs({"cars.md": "An automobile needs fuel.", "pets.md": "A hound needs walks."})
    model = Thesaurus(("automobile", "car"), ("hound", "dog"))
    options = {"index_url": gateway_url, "ranking": "vector"}
    assert Scout(docs, embeddings=model, **options).index().notices == ()
    replica = Scout(embeddings=model, **options)
    assert [p.path for p in replica.search("my dog")] == ["pets.md", "cars.md"]
    assert [p.path for p in replica.search("my dog", paths="c*")] == ["cars.md"]
    assert replica._backend.library.coverage() == (2, 2)
    assert Scout(index_url=gateway_url).search("fuel")  # the words have survived the embedding

    with pytest.raises(CitescoutError, match="another embedding model"):
        Scout(embeddings=Thesaurus(("dog",)), **options).search("my dog")
    Scout(write_docs({"new.md": "A car."}), index_url=gateway_url).index()
    with pytest.raises(CitescoutError, match="have no vector yet"):
        replica.search("my dog")
    Scout(docs, embeddings=model, **options).index()
    assert replica.search("my dog")[0].path == "pets.md"


@pytest.mark.parametrize(("mode", "role"), [("direct", "direct"), ("fanout", "coordinator")])
def test_an_outage_mid_question_is_an_error(gateway, gateway_url, docs, provider, mode, role):
    Scout(docs, index_url=gateway_url).index()

    def go_down(request):
        gateway.intercept = lambda *request: (503, {"error": "no nodes"})

    provider.script = by_role(**{role: go_down})
    with pytest.raises(CitescoutError, match=r"is unavailable \(no nodes\)"):
        Scout(model=SONNET, index_url=gateway_url, effort="high").ask(QUESTION, mode)


def test_a_missing_shard_is_an_error(gateway, gateway_url, docs):
    Scout(docs, index_url=gateway_url).index()

    def lose_a_shard(method, path, body):
        status, reply = gateway.forward(method, path, body)
        if "hits" in reply:
            reply["_shards"]["total"] += 1
        return status, reply

    gateway.intercept = lose_a_shard
    with pytest.raises(ServiceError, match="1 of 2 shards answered"):
        Scout(index_url=gateway_url).search("keys")


def test_an_index_that_was_never_made_is_an_error(index_url, run):
    assert "fill it with" in run("ask", QUESTION, "--index-url", index_url, expect=1).err


def test_tls_is_verified_and_the_password_is_kept_nowhere(
    opensearch, index_name, docs, run, tmp_path, monkeypatch, caplog
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = [PREFIX / "env/bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, *names, "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    caplog.set_level(logging.DEBUG)
    with Gateway(opensearch.url, tls) as gateway:
        gateway.authorisation = f"Basic {b64encode(b'me:hunter2/!').decode()}"
        bare = f"{gateway.url}/{index_name}"
        secret = "--index-url", bare.replace("://", "://me:hunter2%2F!@")
        outputs = [run("status", *secret, expect=1)]
        assert "OPENSEARCH_CA_CERTS" in outputs[0].err
        monkeypatch.setenv("OPENSEARCH_CA_CERTS", str(certificate))
        assert "OPENSEARCH_PASSWORD" in run("status", "--index-url", bare, expect=1).err
        outputs += [
            run("index", "--docs", docs, *secret, "--json"),
            run("status", *secret, "--json"),
            run("ask", QUESTION, "--thread", "t", *secret, "--json"),
            run("trace", "--json"),
        ]
        monkeypatch.setenv("OPENSEARCH_USERNAME", "me")
        monkeypatch.setenv("OPENSEARCH_PASSWORD", "hunter2/!")
        outputs.append(run("search", "keys", "--index-url", bare))
    kept = [file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file()]
    assert bare in outputs[4].out
    assert "hunter2" not in f"{outputs}{caplog.text}{kept}"
