"""Every way in which a run starts or goes on, for two users of the real `langgraph dev`."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import httpx
import pytest

from citescout.agents.access import UNKNOWN_USER
from tests.support.checks import SONNET
from tests.support.script import Reply, by_role
from tests.support.studio import ROOT, langgraph_dev

pytestmark = pytest.mark.services

MARKS = {"billing.txt": "aardwolf", "operations/a.md": "bandicoot", "security/b.md": "capybara"}
SEES = {"support": {"aardwolf", "bandicoot"}, "security": {"capybara"}}
QUESTION = "What is the quota for each team?"
ASKED = {"assistant_id": "rag", "input": {"messages": [QUESTION]}}
PAUSED = {**ASKED, "interrupt_before": ["QuestionMiddleware.before_agent"]}

OWN_GRAPHS = """
from langgraph.graph import MessagesState, StateGraph
from citescout import Scout

scout = Scout("docs")
as_graph = scout.graph()

def around(node):
    return StateGraph(MessagesState).add_node("docs", node).set_entry_point("docs").compile()

def giving(find):
    return around(lambda state: {"messages": [str(find(state["messages"][-1].text))]})

subgraph = around(as_graph)
subagent = around(scout.as_subagent()["runnable"])
tool = giving(lambda question: scout.as_tools()[0].invoke({"queries": [question]}))
retriever = giving(scout.as_retriever().invoke)
"""
USERS = """
from langgraph_sdk import Auth

class User:
    identity, permissions, docs_scope = "object", [], ["security/**"]

auth = Auth()

@auth.authenticate
async def authenticate(authorization: str | None):
    fields = {"all": {"docs_scope": ["**"]}, "missed": {"docs_scope": None}, "unknown": {}}
    name = authorization.removeprefix("Bearer ")
    return User() if name == "object" else {"identity": name, **fields[name]}
"""


class User:
    def __init__(self, client, token):
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        self.http = httpx.Client(base_url=client.http.client.base_url, headers=headers, timeout=90)

    def post(self, path, body=None):
        return self.http.post(path, json=body or {}).raise_for_status()

    def thread(self, run=None):
        thread = f"/threads/{self.post('/threads').json()['thread_id']}"
        if run:
            self.post(f"{thread}/runs/wait", run)
        return thread

    def outcome(self, thread, runs=1):
        for _ in range(300):
            listed = self.http.get(f"{thread}/runs").json()
            if sum(run["status"] in ("success", "error") for run in listed) >= runs:
                return self.http.get(f"{thread}/state").text
            time.sleep(0.2)
        raise AssertionError(f"No run of {thread} has ended.")

    def waited(self, graph="rag", **fields):
        return self.post("/runs/wait", {**ASKED, "assistant_id": graph, **fields}).text

    def streamed(self):
        return self.post("/runs/stream", {**ASKED, "stream_mode": ["events", "values"]}).text

    def in_background(self, **fields):
        self.post(f"{(thread := self.thread())}/runs", ASKED | fields)
        return self.outcome(thread)

    def in_a_batch(self):
        [run] = self.post("/runs/batch", [{**ASKED, "on_completion": "keep"}]).json()
        return self.outcome(f"/threads/{run['thread_id']}")

    def queued(self):
        thread = self.thread()
        for _ in range(2):
            self.post(f"{thread}/runs", {**ASKED, "multitask_strategy": "enqueue"})
        return self.outcome(thread, 2)

    def by_command(self):
        start = {"id": 1, "method": "run.start", "params": ASKED}
        self.post(f"{(thread := self.thread())}/commands", start)
        return self.outcome(thread)

    def through_mcp(self):
        call = {"name": "rag", "arguments": {"messages": [{"type": "human", "content": QUESTION}]}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return self.post("/mcp", request).text

    def through_a2a(self):
        [found] = self.post("/assistants/search", {"graph_id": "rag"}).json()
        parts = [{"kind": "text", "text": QUESTION}]
        message = {"role": "user", "parts": parts, "messageId": str(uuid4())}
        request = {"jsonrpc": "2.0", "id": 1, "method": "message/send"}
        return self.post(
            f"/a2a/{found['assistant_id']}", request | {"params": {"message": message}}
        ).text

    def resumed(self, thread=None, **fields):
        thread = thread or self.thread(PAUSED)
        return self.post(f"{thread}/runs/wait", {"assistant_id": "rag", **fields}).text

    def forked(self, **began):
        thread = self.thread(ASKED | began)
        first = self.post(f"{thread}/history", {"limit": 50}).json()[-2]
        return self.resumed(thread, checkpoint_id=first["checkpoint_id"])

    def edited(self, **began):
        thread = self.thread(PAUSED | began)
        self.post(f"{thread}/state", {"values": {"messages": [QUESTION]}, "as_node": "__start__"})
        return self.resumed(thread)

    def copied(self, **began):
        copy = self.post(f"{self.thread(PAUSED | began)}/copy").json()
        return self.resumed(f"/threads/{copy['thread_id']}")

    def scheduled(self):
        thread = self.thread()
        self.post(f"{thread}/runs/crons", {**ASKED, "schedule": "* * * * * *"})
        return thread


WAYS = {
    "waited for": User.waited,
    "streamed": User.streamed,
    "in the background": User.in_background,
    "delayed": lambda user: user.in_background(after_seconds=1),
    "in a batch": User.in_a_batch,
    "queued": User.queued,
    "by a command": User.by_command,
    "through MCP": User.through_mcp,
    "through A2A": User.through_a2a,
    "resumed": User.resumed,
    "forked": User.forked,
    "edited": User.edited,
    "copied": User.copied,
    "asking for more": lambda user: user.waited(context={"scope": ["**"]}),
    **{
        graph: lambda user, graph=graph: user.waited(graph)
        for graph in ["coordinator", "searcher", "as_graph", "subgraph", "tool", "retriever"]
    },
    "subagent": lambda user: user.waited("subagent"),
}


def marks(text):
    return {mark for mark in MARKS.values() if mark in text}


def at_once(function, items):
    """Most of a run's time is spent waiting for the server to look at its queue."""
    with ThreadPoolExecutor(10) as threads:
        return list(threads.map(function, items))


@pytest.fixture
def serve(write_docs, tmp_path):
    write_docs({p: f"# Quota {m}\n\nThe quota for each team is a {m}." for p, m in MARKS.items()})
    shutil.copy(ROOT / "examples/per_user_scopes.py", tmp_path)
    (tmp_path / "own.py").write_text(OWN_GRAPHS)
    (tmp_path / "users.py").write_text(USERS)

    def serve(auth, **environment):
        config = json.loads((ROOT / "langgraph.json").read_text()) | {"auth": {"path": auth}}
        own = ["as_graph", "subgraph", "subagent", "tool", "retriever"]
        config["graphs"] |= {name: f"./own.py:{name}" for name in own}
        (tmp_path / "langgraph.json").write_text(json.dumps(config))
        return langgraph_dev(tmp_path, **environment)

    return serve


def test_each_user_sees_their_own_part_however_a_run_starts(serve):
    tokens = {"SUPPORT_TOKEN": "support", "SECURITY_TOKEN": "security"}
    with serve("per_user_scopes.py:auth", **tokens) as client:
        support, security = users = [User(client, name) for name in SEES]
        schedules = [user.scheduled() for user in users]
        for user, thread in zip(users, schedules, strict=True):
            shown = user.outcome(thread)
            assert (marks(shown), UNKNOWN_USER[:60] in shown) == (set(), True)
            [own] = user.post("/runs/crons/search").json()
            other = security if user is support else support
            assert other.http.delete(f"/runs/crons/{own['cron_id']}").is_client_error
            assert other.http.get(f"{thread}/state").is_client_error
            user.http.delete(f"/runs/crons/{own['cron_id']}").raise_for_status()

        seen = at_once(lambda start: [marks(start(user)) for user in users], WAYS.values())
        assert dict(zip(WAYS, seen, strict=True)) == {way: list(SEES.values()) for way in WAYS}

        narrow = {"context": {"scope": ["billing.txt", "security/**"]}}
        went_on = [
            support.waited(**narrow),
            support.waited(config={"configurable": narrow["context"]}),
            support.resumed(support.thread(PAUSED | narrow)),
            support.resumed(support.thread(PAUSED | narrow), context={"scope": ["**"]}),
            *(way(support, **narrow) for way in (User.forked, User.edited, User.copied)),
        ]
        assert list(map(marks, went_on)) == [{"aardwolf"}] * len(went_on)

        assert "operator doesn't allow" in support.waited(context={"docs": "."})
        [shared] = support.post("/assistants/search", {"graph_id": "rag"}).json()
        refused = [
            support.http.delete(f"/assistants/{shared['assistant_id']}"),
            support.http.post("/assistants", json={"graph_id": "rag"}),
            support.http.put("/store/items", json={"namespace": ["a"], "key": "b", "value": {}}),
            support.http.post("/threads/search", json={}, headers={"x-auth-scheme": "langsmith"}),
        ]
        assert [reply.status_code for reply in refused] == [403] * len(refused)


def test_a_user_whose_scope_is_unknown_sees_nothing_and_a_pause_changes_nothing(serve, provider):
    with serve("users.py:auth", CITESCOUT_SERVER_CALLERS="trusted") as client:
        users = {name: User(client, name) for name in ("all", "object", "missed", "unknown")}
        users["studio"] = User(client, "all")
        users["studio"].http.headers["x-auth-scheme"] = "langsmith"
        for graph in "coordinator", "searcher", "subagent", "tool":
            replies = at_once(partial(User.waited, graph=graph), users.values())
            assert [(marks(reply), UNKNOWN_USER[:60] in reply) for reply in replies] == [
                (set(MARKS.values()), False),
                ({"capybara"}, False),
                (set(), False),
                (set(), True),
                (set(), True),
            ]

        user, fetch = users["all"], Reply(calls=[("fetch_url", {"url": f"{provider.url}/page"})])
        provider.script = by_role(searcher=[fetch])
        context = {"scope": ["billing.txt"], "model": SONNET, "web": True}
        thread = user.thread({**ASKED, "assistant_id": "coordinator", "context": context})
        assert user.http.get(f"{thread}/state").json()["interrupts"]
        refusal = {"resume": {"decisions": [{"type": "reject"}]}}
        reply = user.resumed(thread, assistant_id="coordinator", command=refusal)
        assert (marks(reply), json.loads(reply)["answer"]["model"]) == ({"aardwolf"}, SONNET)
