"""A scope fails closed."""

import threading
from dataclasses import asdict, make_dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph

from citescout import Activity, Scout, UsageError
from tests.support.model import ScriptedModel
from tests.support.script import Reply, by_role, cooperative

MARKS = {
    "public/a.md": "aardwolf",
    "public/deep/b.md": "bandicoot",
    "Public/c.md": "capybara",
    "staff/public/d.md": "dugong",
    "e.md": "echidna",
}
SCOPES = {
    "public/**": {"public/a.md", "public/deep/b.md"},
    "public": {"public/a.md", "public/deep/b.md"},
    "public/*": {"public/a.md"},
    "*": {"e.md"},
    "*.md": {"e.md"},
    "staff/**": {"staff/public/d.md"},
    "**/{b,c}.md": {"public/deep/b.md", "Public/c.md"},
    "nowhere/**": set(),
}
QUESTION = "What is the quota for each team?"
globs = st.none() | st.lists(st.sampled_from(sorted(SCOPES)), max_size=2)


@pytest.fixture
def docs(write_docs):
    include = '\n\n--8<-- "e.md"\n'
    pages = {
        p: f"# Quota {m}\n\nThe quota for each team is one {m} a day.{include}"
        for p, m in MARKS.items()
    }
    return write_docs(pages | {"staff/wombat.pdf": b"not a PDF"})


def seen_by(scope):
    return set(MARKS) if scope is None else {path for glob in scope for path in SCOPES[glob]}


def prying(request):
    """Tries every tool on every file, and then answers."""
    if request.results or not {"read_docs", "read_file"} & set(request.tools):
        return cooperative(request)
    paths = [*MARKS, *(f"./{path}" for path in MARKS), "public/../e.md"]
    if "ls" in request.tools:
        reads = [("read_file", {"path": path}) for path in MARKS]
        return Reply(calls=[*reads, ("grep", {"text": "quota"}), ("glob", {"pattern": "*"})])
    searches = [("grep_docs", {"text": "quota"}), ("search_docs", {"queries": ["quota", "team"]})]
    return Reply(calls=[("read_docs", {"ids": paths, "neighbours": 1}), *searches])


def spans(run):
    yield repr((run.name, run.inputs, run.outputs))
    for child in run.child_runs:
        yield from spans(child)


@settings(max_examples=20, deadline=None, suppress_health_check=list(HealthCheck))
@given(own=globs, asked=globs, mode=st.sampled_from(["fanout", "direct", "rag", "files", None]))
def test_no_text_from_outside_reaches_a_model_an_answer_an_event_or_a_trace(docs, own, asked, mode):
    model, trace = ScriptedModel(script=prying), RunCollectorCallbackHandler()
    scout = Scout(docs, model if mode else "none", scope=own, effort="high", fanout=2)
    events = list(scout.stream(QUESTION, mode, scope=asked, config={"callbacks": [trace]}))
    everything = repr(
        ([asdict(e) for e in events], model.requests(), *map(list, map(spans, trace.traced_runs)))
    )
    allowed = seen_by(own) & seen_by(asked)
    assert {path for path, mark in MARKS.items() if mark in everything} <= allowed
    assert bool(events[-1].evidence) == bool(allowed)
    assert "wombat" not in everything or all(s is None or "staff/**" in s for s in (own, asked))


def test_an_empty_scope_finds_nothing(docs, monkeypatch):
    scout = Scout(docs, scope=[])
    assert (scout.search("quota"), scout.ask(QUESTION).status) == ([], "not_found")
    assert Scout(docs).ask(QUESTION, scope=[]).evidence == []
    assert scout.check("The quota for each team is one dugong a day.")[0].citations == []
    monkeypatch.setenv("CITESCOUT_SCOPE", "")
    assert Scout(docs).search("quota") == []


@pytest.mark.parametrize("scope", [["public/*", "staff/**"], "public/*", []])
def test_each_method_takes_a_scope_that_narrows_the_scouts_own(docs, scope):
    scout = Scout(docs, "none", scope=["public/**", "e.md"])
    search, read, grep = scout.as_tools(scope=scope)
    claims = " ".join(f"The quota for each team is one {mark} a day." for mark in MARKS.values())
    shown = [
        scout.search("quota", scope=scope),
        [claim.citations for claim in scout.check(claims, scope=scope)],
        search.invoke({"queries": ["quota"]}),
        read.invoke({"ids": list(MARKS)}),
        grep.invoke({"text": "quota"}),
        scout.as_retriever(scope=scope).invoke("quota"),
        scout.as_subagent(scope=scope)["runnable"].invoke({"messages": [QUESTION]}),
    ]
    for each in shown:
        assert [mark for mark in MARKS.values() if mark in str(each)] == ["aardwolf"] * bool(scope)
    assert "echidna" in scout.read("e.md").text
    with pytest.raises(UsageError, match="not one of the documents"):
        scout.read("e.md", scope=scope)


def test_a_file_outside_looks_as_if_it_did_not_exist(docs):
    scout = Scout(docs, scope=["public/**"])

    def complaint(use, path):
        with pytest.raises(UsageError) as error:
            use(path)
        return str(error.value).replace(path, "X")

    for use in (scout.read, lambda path: scout.search("quota", paths=path)):
        assert complaint(use, "e.md") == complaint(use, "absent.md")
    assert "echidna" not in repr(scout.ask("Is the quota one echidma or zebra?", effort="high"))


def test_a_scope_that_could_fail_open_is_refused(docs):
    with pytest.raises(UsageError, match="none with a leading !"):
        Scout(docs, scope=["**", "!staff/**"])


def test_a_follow_up_keeps_the_scope_and_sees_no_answer_from_another(docs, model):
    scout = Scout(docs, model, context_window=2000)
    for _ in range(3):
        scout.ask(QUESTION + " a" * 700, "rag", "t", scope=["staff/**"])
    model.exchanges.clear()
    model.script = by_role(summariser=Reply("It is one dugong."))
    answers = [
        scout.ask(QUESTION, thread="t", scope=["public/**"]),
        scout.ask(QUESTION, thread="t"),
    ]
    assert "dugong" not in repr((model.requests(), answers))
    assert {passage.path for passage in answers[1].evidence} == SCOPES["public/**"]


def test_a_link_does_not_give_away_its_target(docs):
    (docs / "public/link.md").symlink_to(docs / "e.md")
    scout = Scout(docs, scope=["public/**"])
    assert "Not searched: public/link.md (can't be read)." in scout.ask(QUESTION).warnings
    with pytest.raises(UsageError, match="not one of the documents"):
        scout.read("public/link.md")


@pytest.mark.parametrize("given", ["context", "configurable", "with_config", "ask", "outer run"])
def test_the_graph_obeys_a_runs_scope(docs, given):
    scout, asked = Scout(docs, "none", scope=["public/**", "e.md"]), {"messages": [QUESTION]}
    context = {"scope": ["public/*", "staff/**"]}
    config = {"configurable": context}
    outer = StateGraph(MessagesState).add_node("docs", scout.graph()).set_entry_point("docs")
    run = {
        "context": lambda: scout.graph().invoke(asked, context=context),
        "configurable": lambda: scout.graph().invoke(asked, config),
        "with_config": lambda: scout.graph().with_config(config).invoke(asked),
        "ask": lambda: scout.ask(QUESTION, config=config),
        "outer run": lambda: outer.compile().invoke(asked, context=context),
    }
    shown = str(run[given]())
    assert [mark for mark in MARKS.values() if mark in shown] == ["aardwolf"]


@pytest.mark.parametrize("saver", [InMemorySaver(), None, True])
def test_a_question_keeps_its_scope_and_hands_it_to_a_follow_up_that_names_none(docs, saver):
    graph = Scout(docs, "none").graph(checkpointer=saver)
    graph = graph.copy({"interrupt_before_nodes": ["QuestionMiddleware.before_agent"]})
    if saver in (None, True):
        outer = StateGraph(MessagesState).add_node("docs", graph).set_entry_point("docs")
        graph = outer.compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "t"}}
    turns = [(["public/*"], "aardwolf"), (["staff/**"], "dugong"), (None, "dugong")]
    for scope, seen in turns if saver else turns[:2]:  # with none, it remembers no question
        graph.invoke({"messages": [QUESTION]}, thread, context={"scope": scope})
        answer = graph.invoke(None, thread)["messages"][-1].text
        assert [mark for mark in MARKS.values() if mark in answer] == [seen]


def test_everything_that_a_node_calls_obeys_its_run(docs):
    scout, shown = Scout(docs, "none"), []

    def node(state):
        shown.extend([scout.search("quota"), scout.check("The quota for each team is one dugong.")])
        with pytest.raises(UsageError):
            scout.read("e.md")

    context = make_dataclass("Context", ["scope", "lock"])(["public/*"], threading.Lock())
    outer = StateGraph(MessagesState).add_node("own", node).add_node("docs", scout.graph())
    outer = outer.set_entry_point("own").add_edge("own", "docs").compile()
    shown.append(outer.invoke({"messages": [QUESTION]}, context=context))
    shown.append(scout.as_retriever().invoke("quota", {"configurable": {"scope": ["public/*"]}}))
    for each in shown:
        assert [path for path in MARKS if f"'{path}'" in str(each)] == ["public/a.md"]


def test_where_a_server_authenticates_a_call_outside_any_run_sees_nothing(docs, monkeypatch):
    monkeypatch.setenv("LANGGRAPH_AUTH", '{"path": "users.py:auth"}')
    scout = Scout(docs, "none")
    answer = scout.ask(QUESTION)
    assert (answer.evidence, "docs_scope" in answer.text) == ([], True)
    with pytest.raises(UsageError, match="docs_scope"):
        scout.search("quota")


@pytest.mark.parametrize("part", ["graph", "subagent"])
def test_no_draft_is_streamed_by_a_graph_around_ours(docs, model, part):
    model.script = by_role(coordinator=[None, Reply("The quota is 53 a day [1].")])
    scout = Scout(docs, model, effort="high")
    node = scout.graph() if part == "graph" else scout.as_subagent()["runnable"]
    outer = StateGraph(MessagesState).add_node("docs", node).set_entry_point("docs").compile()
    parts = list(outer.stream({"messages": [QUESTION]}, stream_mode="messages", subgraphs=True))
    [said] = [message.text for _, (message, _) in parts if message.type != "tool" and message.text]
    assert "status: " in said
    assert list(scout.graph().stream({"messages": [QUESTION]}, stream_mode=("updates", "messages")))


def test_a_stopped_question_is_no_more_seen_than_an_answered_one(docs):
    scout = Scout(docs, "none")
    events = scout.stream(QUESTION, thread="t", scope=["public/**"])
    next(event for event in events if isinstance(event, Activity))
    events.close()
    assert scout.threads.get("t", scope=["staff/**"]) is None
    assert scout.threads.get("t", scope=["public/**"]).exchanges[0].answer is None


@pytest.mark.parametrize("order", [1, -1])
def test_a_follow_up_may_name_its_scope_in_another_way(docs, order):
    scout = Scout(docs, "none")
    first, second = [lambda s: {"scope": s}, lambda s: {"context": {"scope": s}}][::order]
    scout.ask(QUESTION, thread="t", **first(["public/**"]))
    assert "dugong" in scout.ask(QUESTION, thread="t", **second([Path("staff")])).text
    cited = scout.ask(QUESTION, thread="t").evidence
    assert {passage.path for passage in cited} == {"staff/public/d.md"}
