"""Each hook of `Scout`, through the public API."""

import asyncio
import json
from dataclasses import dataclass
from typing import Annotated

import pytest
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    PIIMiddleware,
    TodoListMiddleware,
    ToolCallLimitMiddleware,
    after_agent,
    before_model,
)
from langchain.tools import InjectedToolCallId, ToolRuntime
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool, Tool, create_retriever_tool, tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.runtime import get_runtime
from langgraph.types import Command

from citescout import Scout, UsageError
from tests.support.checks import QUESTION, WAYS, ask_by, assert_true_citations
from tests.support.script import Reply, by_role, cooperative, picking, tasks
from tests.test_scope import spans

MODES = ["fanout", "direct", "rag", "files"]
GATEWAY = "How many requests does the gateway accept per minute?"
FACT = "The gateway accepts 600 requests per minute from each client."
PAGE = Document(FACT, metadata={"source": "https://wiki.example.org/gateway"})


class Wiki(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [PAGE]


def sent(model):
    return "\n".join(part for request in model.requests() for part in request.parts)


@pytest.mark.parametrize("mode", MODES)
def test_instructions_and_a_system_message_reach_the_model_that_answers(docs, model, mode):
    graph = Scout(docs, model, instructions="Be {formal}.").graph(mode)
    state = graph.invoke({"messages": [("system", "Use British spelling."), ("user", QUESTION)]})
    assert model.requests()[-1].system.endswith("Be {formal}.\n\nUse British spelling.")
    assert state["answer"]["status"] == "answered"


def test_a_prompt_is_replaced_by_its_name(docs, model):
    prompts = {"searcher": "Pick {wisely}.", "coordinator": "Send {most} at most."}
    Scout(docs, model, prompts=prompts, effort="high").ask(QUESTION)
    systems = [request.system for request in model.requests()]
    assert systems[0].startswith("Send 5 at most. Answer briefly")
    assert "Pick {wisely}." in systems


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prompts": {"serch": "x"}}, "no prompt 'serch'. Use coordinator"),
        ({"instructions": ["a", "b"]}, "instructions must be a string"),
        ({"middleware": TodoListMiddleware()}, "middleware must be a list"),
        ({"retrievers": ["wiki"]}, "retrievers must be a list .*, not a list of str"),
        ({"url_template": "https://x.org/{page}"}, "may hold {path}, {stem} and {anchor}"),
    ],
)
def test_a_wrong_extension_is_refused_at_once(docs, given, message):
    with pytest.raises(UsageError, match=message):
        Scout(docs, **given)


@pytest.mark.parametrize("way", WAYS)
def test_config_reaches_every_run(docs, model, way):
    runs = []

    class Watcher(BaseCallbackHandler):
        def on_chain_start(self, serialized, inputs, *, name, **kwargs):
            runs.append(name)

        def on_chat_model_start(self, serialized, messages, *, tags, metadata, **kwargs):
            runs.append(("desk" in tags, metadata["ticket"]))

    config = {"callbacks": [Watcher()], "tags": ["desk"], "metadata": {"ticket": 7}}
    ask_by(way, Scout(docs, model), QUESTION, thread="t", config=config | {"run_name": "help"})
    assert runs[0] == "help"
    assert runs.count((True, 7)) == len(model.requests())


@dataclass
class Grace:
    hours: int


def formatting(*replies):
    return by_role(formatter=[Reply(calls=[("Grace", {"hours": hours})]) for hours in replies])


@pytest.mark.parametrize("way", ["ask", "astream"])
def test_a_structured_answer_keeps_its_citations_and_its_ledger(docs, model, way):
    model.script = formatting("many", 24)
    answer = ask_by(way, Scout(docs, model), QUESTION, thread="t", response_format=Grace)
    assert (answer.status, answer.structured) == ("answered", Grace(24))
    assert answer.to_dict()["structured"] == {"hours": 24}
    assert_true_citations(answer, docs)
    assert answer.usage.total_tokens == model.billed()
    assert "formatter" in [node.name for node in answer.usage.nodes]


def test_a_structured_answer_that_cannot_be_had_is_said_to_be_missing(docs, model):
    model.script = formatting("many", "more", "most")
    answer = Scout(docs, model).ask(QUESTION, response_format=Grace)
    assert (answer.status, answer.structured) == ("partial", None)
    assert "no structured answer" in answer.warnings[0]
    tight = Scout(docs, model).ask(QUESTION, "rag", response_format=Grace, max_tokens=750)
    assert "the budget of 750 tokens" in tight.warnings[-1]
    with pytest.raises(UsageError, match="response_format needs a model"):
        Scout(docs).ask(QUESTION, response_format=Grace)


@pytest.mark.parametrize("mode", ["fanout", "direct", "rag"])
def test_pii_middleware_keeps_addresses_from_the_model(write_docs, model, mode):
    docs = write_docs({"a.md": "For a refund of an invoice, write to desk@example.org today."})
    pii = [PIIMiddleware("email", apply_to_tool_results=True)]
    scout = Scout(docs, model, middleware=pii, searcher_middleware=pii, effort="high")
    answer = scout.ask("How does me@example.org get a refund of an invoice?", mode)
    assert "@example.org" not in sent(model)
    assert "[REDACTED_EMAIL]" in sent(model)
    assert answer.citations


def test_human_in_the_loop_can_edit_and_reject_searches(docs, model):
    model.script = by_role(coordinator=[tasks("backups", "vault")])
    scout = Scout(docs, model, middleware=[HumanInTheLoopMiddleware({"task": True})])
    edits = {"backups": {"description": "invoices", "subagent_type": "searcher"}, "vault": False}
    answer = scout.ask(
        QUESTION, approve=lambda call: edits.get(call.arguments["description"], True)
    )
    assert answer.queries == [QUESTION, "invoices"]
    assert_true_citations(answer, docs)
    with pytest.raises(UsageError, match="paused by an interrupt"):
        scout.ask(QUESTION, thread="t")


def test_call_limits_hold_and_the_answer_says_so(docs, model):
    answer = Scout(docs, model, middleware=[ModelCallLimitMiddleware(run_limit=1)]).ask(QUESTION)
    assert (answer.status, answer.claims) == ("partial", [])
    assert "run limit (1/1)" in answer.text
    assert len(model.requests("coordinator")) == 1
    limit = ToolCallLimitMiddleware(tool_name="task", run_limit=1)
    answer = Scout(docs, model, middleware=[limit]).ask(QUESTION)
    assert (answer.queries, answer.status) == ([QUESTION], "answered")


def test_a_tool_that_middleware_brings_can_be_called(docs, model):
    todos = [{"content": "Look it up", "status": "pending"}]
    plan = [Reply(calls=[("write_todos", {"todos": todos})]), tasks("key rotation grace")]
    model.script = by_role(coordinator=plan)
    state = (
        Scout(docs, model, middleware=[TodoListMiddleware()])
        .graph()
        .invoke({"messages": [QUESTION]})
    )
    assert (state["todos"], state["answer"]["status"]) == (todos, "answered")


@pytest.mark.parametrize("mode", ["fanout", "direct", "rag", "none"])
def test_a_retrievers_document_is_cited_as_what_it_returned(docs, model, mode):
    scout = Scout(docs, "none" if mode == "none" else model, retrievers=[Wiki()])
    cited = scout.ask(GATEWAY, None if mode == "none" else mode).citations[0]
    assert (cited.quote, cited.url, cited.origin) == (FACT, PAGE.metadata["source"], "Wiki")
    assert cited.reference.endswith("(as returned by Wiki)")


def test_a_retrievers_document_outside_the_scope_is_left_out(docs):
    assert Scout(docs, retrievers=[Wiki()], scope=["security/**"]).ask(GATEWAY).citations == []


def wiki(query: str) -> str:
    """Look something up in the wiki."""
    return FACT


@tool("wiki")
def wiki_documents(query: str) -> list[Document]:
    """Look something up in the wiki."""
    return [PAGE]


BARE = Tool("wiki", wiki, "The wiki.")
SCORED = StructuredTool.from_function(lambda query: [(PAGE, 0.9)], name="wiki", description="Wiki.")
ARTIFACTS = create_retriever_tool(
    Wiki(), "wiki", "The wiki.", response_format="content_and_artifact"
)


@pytest.mark.parametrize("theirs", [wiki, wiki_documents, ARTIFACTS, BARE, SCORED])
def test_what_a_searchers_tool_returns_can_be_cited_and_a_scope_holds_for_it(docs, model, theirs):
    def searcher(request):
        (name,) = json.loads(request.tools["wiki"])["parameters"]["required"]
        return picking(request) if request.results else Reply(calls=[("wiki", {name: "rate"})])

    model.script, trace = by_role(searcher=searcher), RunCollectorCallbackHandler()
    scoped = Scout(docs, model, tools=[theirs], scope=["security/**"])
    scoped.ask(GATEWAY, config={"callbacks": [trace]})
    assert model.requests("searcher")[-1].results == ["No matches."]
    assert FACT not in "".join(spans(trace.traced_runs[0]))
    scout = Scout(docs, model, tools=[theirs])
    for answer in (scout.ask(GATEWAY), asyncio.run(scout.aask(GATEWAY))):
        assert (answer.citations[0].quote, answer.citations[0].origin) == (FACT, "wiki")


@pytest.mark.parametrize("way", WAYS)
def test_the_context_reaches_middleware_tools_and_retrievers(docs, model, way):
    seen = {}

    def noting(name):
        return before_model(name=name)(lambda state, runtime: seen.update({name: runtime.context}))

    def lookup(query: str, runtime: ToolRuntime[dict]) -> list[Document]:
        """Look something up in the wiki."""
        seen["tool"] = runtime.context
        return [PAGE]

    def searcher(request):
        assert "runtime" not in request.tools["lookup"]
        return picking(request) if request.results else Reply(calls=[("lookup", {"query": "rate"})])

    model.script = by_role(searcher=searcher)
    scout = Scout(
        docs,
        model,
        middleware=[noting("coordinator")],
        searcher_middleware=[noting("searcher")],
        tools=[lookup],
        retrievers=[RunnableLambda(lambda _: seen.update(retriever=get_runtime().context) or [])],
    )
    answer = ask_by(way, scout, GATEWAY, context={"user": "u7"}, thread=7)
    assert seen == {
        name: {"user": "u7"} for name in ("coordinator", "searcher", "tool", "retriever")
    }
    assert answer.citations[0].quote == FACT


@pytest.mark.parametrize(("scope", "result"), [(None, "Noted."), (["security"], "No matches.")])
def test_a_tool_may_change_the_state_if_the_scope_names_it(docs, model, scope, result):
    def note(call: Annotated[str, InjectedToolCallId]) -> Command:
        """Make a note."""
        return Command(update={"messages": [ToolMessage("Noted.", tool_call_id=call)]})

    model.script = by_role(
        searcher=lambda r: picking(r) if r.results else Reply(calls=[("note", {})])
    )
    Scout(docs, model, tools=[note], scope=scope).ask(GATEWAY)
    assert model.requests("searcher")[-1].results == [result]


def test_a_tool_cannot_take_the_name_of_one_of_ours(docs, model):
    with pytest.raises(UsageError, match="tool called grep_docs already"):
        Scout(docs, model, tools=[tool("grep_docs")(wiki)]).ask(QUESTION)


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [("## Old keys, & after", "#old-keys-after"), ("## Old keys {#grace}", "#grace"), ("", "")],
)
def test_a_citation_links_to_its_heading_on_the_site(write_docs, heading, anchor):
    docs = write_docs({"how to/keys.v2.md": f"{heading}\n\nAn old key works for 24 hours.\n"})
    scout = Scout(docs, url_template="https://docs.example.org/{stem}/#{anchor}")
    url = f"https://docs.example.org/how%20to/keys.v2/{anchor}"
    assert scout.ask("How long does an old key work?").citations[0].url == url
    assert scout.check("An old key works for 24 hours.")[0].citations[0].url == url


@pytest.mark.parametrize(
    ("paths", "template", "url"),
    [
        (["cli/index.md"], "{stem}/#{anchor}", "cli/#keys"),
        (["index.md"], "{stem}/#{anchor}", "#keys"),
        (["cli/_index.md"], "{stem}", "cli/"),
        (["cli/README.md"], "{stem}/index.html", "cli/index.html"),
        (["cli/README.md", "cli/index.md"], "{stem}/", "cli/README/"),
        (["cli/index.md"], "{stem}.html", "cli/index.html"),
        (["cli/index.md"], "blob/main/{path}", "blob/main/cli/index.md"),
        (["reindex.md"], "{stem}/", "reindex/"),
    ],
)
def test_an_index_page_is_linked_as_its_folder(write_docs, paths, template, url):
    pages = dict.fromkeys(paths, "Welcome.") | {paths[0]: "# Keys\n\nAn old key works for a day."}
    scout = Scout(write_docs(pages), url_template=f"https://example.org/{template}")
    [found] = scout.as_retriever().invoke("old key")
    cited = scout.ask("How long does an old key work?").citations[0]
    assert cited.url == found.metadata["url"] == f"https://example.org/{url}"


def test_the_messages_read_as_a_conversation(docs, model):
    model.script = cooperative
    *steps, last = Scout(docs, model).graph().invoke({"messages": [QUESTION]})["messages"]
    assert max(len(message.text) for message in steps) <= 200
    assert "status: answered" in last.text.split("\n")


@pytest.mark.parametrize("mode", ["fanout", "direct", "rag"])
def test_a_retriever_that_is_down_loses_nothing_from_the_folder(docs, model, mode):
    class Down(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            raise ConnectionError("refused")

    answer = Scout(docs, model, retrievers=[Down()]).ask(QUESTION, mode)
    assert answer.warnings == ["The retriever Down failed (ConnectionError: refused)."]
    assert (answer.status, answer.citations[0].path) == ("partial", "security/keys.md")


@pytest.mark.parametrize("mode", ["fanout", "rag"])
def test_a_guardrails_refusal_is_not_undone_by_quotations(docs, model, mode):
    @after_agent
    def guardrail(state, runtime):
        return {"messages": [state["messages"][-1].model_copy(update={"content": "Not allowed."})]}

    answer = Scout(docs, model, middleware=[guardrail]).ask(QUESTION, mode)
    assert (answer.status, answer.text, answer.citations) == ("partial", "Not allowed.", [])


def test_quotations_are_redacted_as_an_answer_would_be(write_docs):
    docs = write_docs({"a.md": "For a refund of an invoice, write to desk@example.org today."})
    scout = Scout(docs, middleware=[PIIMiddleware("email", apply_to_output=True)])
    assert "write to [REDACTED_EMAIL] today" in scout.ask("refund of an invoice").text


def test_a_thread_can_be_named_in_the_config(docs, model):
    scout, config = Scout(docs, model), {"configurable": {"thread_id": "t"}}
    first, second = (scout.ask(QUESTION, "rag", config=config).usage for _ in range(2))
    assert second.thread.total_tokens == first.total_tokens + second.total_tokens
