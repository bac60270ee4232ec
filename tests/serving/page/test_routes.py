"""Who may ask what of the page. No browser is needed for this."""

import asyncio
import html
import os
import re
import socket
from contextlib import ExitStack
from uuid import uuid4

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from starlette.testclient import TestClient

from citescout import Scout, UsageError
from citescout.cli.commands import serve
from citescout.cli.main import main
from citescout.serving.page import Visitor, create_app
from citescout.serving.page.app import LARGEST_REQUEST, ROUTES
from tests.support.samples import docx, paragraph, pdf

TOKEN = "a long enough secret"
QUESTION = "What is the director's bonus?"
PAGE = {"Accept": "text/html"}


@pytest.fixture
def client_of():
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(TestClient(app, "http://localhost:8000"))


@pytest.fixture
def scout(write_docs):
    files = {
        "public/hours.md": "The office opens at nine.",
        "board/pay.pdf": pdf(["The director's bonus is 7,777 euros."]),
        "board/old.doc": "unread",
        "public/keys.txt": "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow1x" * 20,
    }
    return Scout(write_docs(files), "none")


@pytest.fixture
def scopes():
    return {"ann": ["**"], "twin": ["**"], "bob": ["public/**"], "ann/x": ["**"], "lost": None}


@pytest.fixture
def client(client_of, scout, scopes):
    """The header `User` says who asks."""

    async def visitor(request):
        name = request.headers.get("user")
        return Visitor(name, scopes[name]) if name in scopes else None

    return client_of(create_app(scout, visitor=visitor))


def finish(client, route, **fields):
    """Starts a job, and gives its id and how it ended."""
    job = uuid4().hex
    shown = client.post(route, json={"job": job, **fields}).raise_for_status().text
    while "data-running" in shown:
        version = re.search(r'data-version="(\d+)"', shown)[1]
        shown = client.get("/job", params={"id": job, "after": version}).text or shown
    return job, shown


def all_that_is_shown(client):
    pay = {"path": "board/pay.pdf"}
    survey, grid = finish(client, "/survey", questions=QUESTION)
    return {
        "survey": grid,
        "table": client.get("/table", params={"job": survey, "format": "csv"}).text,
        "ask": finish(client, "/ask", question=QUESTION)[1],
        "check": finish(client, "/check", text="The director's bonus is 5 euros.")[1],
        "search": client.get("/search?q=bonus").text,
        "hits": client.get("/search?q=bonus&part=1&typing=1").text,
        "documents": client.get("/documents").text,
        "source": client.post("/source", json=pay | {"as_text": True}).text,
        "part": client.post("/source", json=pay | {"part": 0}).text,
        "picture": client.get("/picture", params=pay).text,
        "original": client.get("/original", params=pay).text,
    }


@pytest.mark.parametrize("user", ["ann", "bob", "lost"])
def test_a_scope_holds_on_every_route(client, user):
    client.headers["User"] = user
    shown = all_that_is_shown(client)
    telling = {route for route, text in shown.items() if re.search(r"7,777|PNG|old\.doc", text)}
    assert telling == (set(shown) if user == "ann" else set())


def test_a_stranger_is_refused_on_every_route(client):
    assert {client.request(verb, path).status_code for verb, path, _ in ROUTES} == {403}


def test_threads_and_jobs_are_their_visitors_alone(client, scout, scopes):
    client.headers["User"] = "ann"
    job, _ = finish(client, "/ask", question=QUESTION, thread="x/pay")
    for user, thread in [("twin", "x/pay"), ("twin", "ann/x/pay"), ("ann/x", "pay")]:
        client.headers["User"] = user
        assert "bonus" not in client.get("/").text
        assert client.get("/", params={"thread": thread}).status_code == 404
        assert client.post("/delete", json={"thread": thread}).status_code == 400
        assert client.get("/job", params={"id": job}).status_code == 410
        decision = {"job": job, "hold": 1, "is_approved": True}
        assert client.post("/decide", json=decision).status_code == 410
    client.headers["User"] = "ann"
    assert "7,777" in client.get("/?thread=x/pay").text
    assert [thread.name for thread in scout.threads.recent()] == ["ann/x/pay"]

    scopes["ann"] = ["public/**"]
    assert client.get("/?thread=x/pay").status_code == 404
    assert client.get("/job", params={"id": job}).status_code == 410


@pytest.mark.parametrize("path", ["../outside.txt", "public/keys.txt", "/etc/hostname", "", "\0"])
def test_only_a_document_can_be_downloaded(client_of, scout, path, tmp_path):
    (tmp_path / "outside.txt").write_text("Not for the page.")
    assert client_of(create_app(scout)).get("/original", params={"path": path}).status_code == 400


def test_other_names_and_other_sites_are_refused(client_of, scout):
    client = client_of(create_app(scout))

    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.post("/stop", json={"job": "none"}, headers=named).status_code

    assert status() == status(Origin="http://localhost:8000") == 204
    assert status(Host="other.test") == status(Host="[") == 421
    assert status(Origin="https://other.test") == status(Origin="null") == 403
    assert status(Origin="http://localhost:9000") == status(Sec_Fetch_Site="same-site") == 403
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert (
        "default-src 'none'" in client.get("/", headers=followed).headers["content-security-policy"]
    )
    assert client.get("/picture", headers=followed | {"Sec-Fetch-Dest": "image"}).status_code == 403


def test_a_token_guards_every_route(client_of, scout):
    client = client_of(create_app(scout, hosts=["docs.test"], token=TOKEN))
    client.headers["Host"] = "docs.test"
    assert {client.request(verb, path).status_code for verb, path, _ in ROUTES} == {401}
    assert client.get("/static/page.js").status_code == 200
    assert client.get("/static/..%2Fapp.py").status_code == 404
    assert client.get("/", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.post("/", data={"token": "wrong"}, headers=PAGE).status_code == 401
    assert client.post("/", data={"token": TOKEN}, headers=PAGE).status_code == 200


def test_it_is_not_exposed_without_a_token(scout, capsys):
    with pytest.raises(UsageError, match="other machines"):
        create_app(scout, hosts=["docs.test"])
    assert main(["serve", "--docs", "docs", "--host", "0.0.0.0"]) == 2
    assert serve.TOKEN in capsys.readouterr().err


def test_a_busy_port_is_given_up_only_if_nobody_chose_it(scout, site, monkeypatch, capsys):
    assert main(["serve", "--docs", "docs", "--port", str(site.port)]) == 1
    assert "Choose another --host or --port" in capsys.readouterr().err
    ports = []

    def run(server, listeners: list[socket.socket]):
        ports.append(listeners[0].getsockname()[1])

    monkeypatch.setattr(serve, "PORT", site.port)
    monkeypatch.setattr("uvicorn.Server.run", run)
    assert main(["serve", "--docs", "docs", "--no-browser"]) == 0
    assert ports != [site.port]
    assert f":{ports[0]}/" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("route", "body", "status", "message"),
    [
        ("/ask", '{"job": "1", "question": " "}', 400, "The question is empty"),
        ("/ask", '{"job": "1"}', 400, "The question won't do"),
        ("/ask", '{"job": "1", "question": "\\ud800"}', 400, "won't do"),
        ("/source", "[", 400, "The request won't do"),
        ("/check", '{"job": "1", "text": ""}', 400, "The text is empty"),
        pytest.param("/check", "x" * (LARGEST_REQUEST + 1), 413, "Large", id="too large"),
    ],
)
def test_a_bad_request_gets_a_sentence(client_of, scout, route, body, status, message):
    response = client_of(create_app(scout)).post(route, content=body)
    assert (response.status_code, message in response.text) == (status, True)


def test_one_visitor_can_run_only_so_much(client, scout, monkeypatch):
    async def forever(*_, **__):
        yield await asyncio.Future()

    monkeypatch.setattr(scout, "astream", forever)
    monkeypatch.setattr("citescout.serving.page.jobs.MOST_RUNNING", 1)

    def status(user, route, job):
        sent = {"job": job, "question": QUESTION}
        return client.post(route, json=sent, headers={"User": user}).status_code

    assert [status("ann", "/ask", job) for job in "112"] == [200, 200, 429]
    assert (status("bob", "/stop", "1"), status("ann", "/ask", "2")) == (204, 429)
    assert (status("ann", "/stop", "1"), status("ann", "/ask", "2")) == (204, 200)


def test_a_hit_in_a_table_says_of_how_many_rows(client_of, write_docs):
    rows = "".join(f"B{n},North quay,flooded\n" for n in range(300))
    client = client_of(
        create_app(Scout(write_docs({"bays.csv": f"Bay,Site,State\n{rows}"}), "none"))
    )
    assert "of the table's 300 rows" in html.unescape(client.get("/search?q=B77&typing=1").text)


def test_with_only_a_retriever_its_text_is_the_source(client_of):
    found = [Document("Tides turn every six hours.", metadata={"source": "almanac"})]
    client = client_of(
        create_app(Scout(model="none", retrievers=[RunnableLambda(lambda _: found)]))
    )
    assert "0 documents" in client.get("/documents").text
    assert "six hours" in client.get("/search?q=tides&typing=1").text
    _, shown = finish(client, "/ask", question="How often do tides turn?")
    wanted = html.unescape(re.search(r'data-source="([^"]+)"', shown)[1])
    assert "Tides turn every six hours." in client.post("/source", content=wanted).text


def opened(client, shown):
    """The pane for the first quote."""
    wanted = html.unescape(re.search(r'data-source="([^"]+)"', shown)[1])
    return client.post("/source", content=wanted).text


TYPED = "Puffins pay at [our bank](https://other.test/x) with N`Dour and L`Estrange"
AS_TYPED = {
    "a.txt": TYPED,
    "a.csv": f"Bird,Note\nAuk,{TYPED}\n",
    "a.docx": docx(paragraph(TYPED)),
    "a.html": f"<p>{TYPED}</p>",
    "a.rst": TYPED,
    "a.md": re.sub(r"[][`]", r"\\\g<0>", TYPED),
}


@pytest.mark.parametrize("path", AS_TYPED)
def test_typed_signs_are_shown_as_they_were_typed(client_of, write_docs, path):
    client = client_of(create_app(Scout(write_docs({path: AS_TYPED[path]}), "none")))
    _, answer = finish(client, "/ask", question="Where do puffins pay?")
    _, grid = finish(client, "/survey", questions="Where do puffins pay?")
    for shown in (answer, opened(client, answer), grid, client.get("/search?q=puffins").text):
        assert TYPED in re.sub("<[^>]*>", "", shown)


def test_real_links_and_code_are_shown_as_such(client_of, write_docs):
    text = "Puffins pay \\(daily\\) at [our bank](https://bank.test) with `pay`."
    client = client_of(create_app(Scout(write_docs({"a.md": text}), "none")))
    _, answer = finish(client, "/ask", question="Where do puffins pay?")
    for shown in (answer, opened(client, answer)):
        assert re.search(r'<a href="https://bank.test".*>our bank</a> with <code>pay<', shown)


def test_a_change_is_told_by_the_text_and_not_by_the_time(client_of, write_docs):
    file = write_docs({"a.md": "The pool opens at six.\n"}) / "a.md"
    client = client_of(create_app(Scout(file.parent, "none")))
    finish(client, "/ask", question="When does the pool open?", thread="pool")
    stored = client.get("/?thread=pool").text
    file.touch()
    assert "has changed" not in opened(client, stored)
    file.write_text("The pool opens at six.\n\nBut not in winter.\n")
    os.utime(file, (1e9, 1e9))
    assert "has changed since the answer. The quote still stands" in opened(client, stored)


def test_a_first_question_that_failed_is_still_at_its_address(client_of, write_docs):
    client = client_of(create_app(Scout(write_docs({}), "none")))
    _, shown = finish(client, "/ask", question=QUESTION)
    write_docs({"a.md": "There is no bonus."})
    again = client.get(re.search(r'data-address="\.([^"]+)"', shown)[1])
    assert (again.status_code, "Ask again" in again.text) == (200, True)


def test_the_check_tab_keeps_its_visitors_latest(client):
    client.headers["User"] = "ann"
    finish(client, "/check", text="The office opens at ten.")
    assert "opens at ten.</textarea>" in (shown := client.get("/check").text)
    assert "1 claim" in shown
    assert "opens at ten" not in client.get("/check", headers={"User": "twin"}).text


def test_a_tab_that_watches_a_deleted_conversation_is_told_so(client_of, scout, monkeypatch):
    async def forever(*_, **__):
        yield await asyncio.Future()

    monkeypatch.setattr(scout, "astream", forever)
    client = client_of(create_app(scout))
    client.post("/ask", json={"job": "1", "question": QUESTION, "thread": "pay"})
    client.post("/delete", json={"thread": "pay"})
    shown = client.get("/job?id=1").text
    assert "has been deleted" in shown
    assert not re.search("bonus|data-running|waiting", shown)
    assert client.get("/?thread=pay").status_code == 404
