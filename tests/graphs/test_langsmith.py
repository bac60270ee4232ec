"""Tracing, from a process of its own, since LangSmith reads its variables only once."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest
from langchain.agents.middleware import PIIDetectionError, PIIMiddleware
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langsmith import Client, tracing_context

from citescout import Scout
from tests.support.checks import QUESTION, QUICK_TO_IMPORT, SONNET, WAYS, ask_by
from tests.support.langsmith import Receiver


@pytest.fixture
def ask(docs, provider):
    def ask(**variables):
        with Receiver() as receiver:
            command = ["-m", "citescout", "ask", QUESTION, "--docs", docs, "--effort", "high"]
            environment = os.environ | receiver.environment | variables
            subprocess.run([sys.executable, *command], env=environment, check=True)
        return receiver

    return ask


def test_a_trace_names_roles_and_carries_documents_and_usage(ask, provider):
    runs = list(ask(LANGSMITH_TRACING="true").runs.values())
    (root,) = [run for run in runs if not run.get("parent_run_id")]
    assert root["name"] == "coordinator"
    assert root["outputs"]["usage"]["total_tokens"] == provider.billed()
    assert f"searcher 1: {QUESTION}" in [run["name"] for run in runs]
    assert sum(run["name"].startswith("searcher ") for run in runs) == 3
    assert len(runs) <= 25
    assert {run.get("parent_run_id") for run in runs} - {None} <= {run["id"] for run in runs}
    assert all(run["dotted_order"].count(".") <= 2 and run["end_time"] for run in runs)
    about = root["extra"]["metadata"]
    assert (about["mode"], about["model"], about["status"]) == ("fanout", SONNET, "answered")
    assert sum(about["tokens"].values()) == provider.billed()
    assert sum(about["verdicts"].values()) == len(root["outputs"]["answer"]["claims"]) > 0

    searches = {r["inputs"]["query"]: r for r in runs if r["run_type"] == "retriever"}
    assert len(searches) == 3
    best = searches[QUESTION]["outputs"]["documents"][0]
    assert "24 hours" in best["page_content"]
    assert best["metadata"]["source"] == "security/keys.md"

    calls = [run["extra"]["metadata"] for run in runs if run["run_type"] == "llm"]
    assert {call["lc_agent_name"] for call in calls} == {"coordinator", "searcher"}
    assert sum(call["usage_metadata"]["total_tokens"] for call in calls) == provider.billed()


@pytest.mark.parametrize("way", ["ask", "astream", "graph", "blocked"])
def test_what_pii_middleware_would_redact_is_in_no_span(write_docs, model, way):
    docs = write_docs({"a.md": "For a refund of an invoice, write to desk@example.org today."})
    pii = PIIMiddleware("email", strategy="block" if way == "blocked" else "redact")
    scout = Scout(docs, model, middleware=[pii], effort="high")
    question = "How does me@example.org get a refund of an invoice?"
    with Receiver() as receiver:
        client = Client(receiver.environment["LANGSMITH_ENDPOINT"], api_key="test-key")
        with tracing_context(enabled=True, client=client), suppress(PIIDetectionError):
            if way in WAYS:
                ask_by(way, scout, question)
            else:
                scout.graph().invoke({"messages": [question]})
        client.flush()
    (root,) = [run for run in receiver.runs.values() if not run.get("parent_run_id")]
    assert "How does [REDACTED_EMAIL] get" in repr(root["inputs"])
    assert root["end_time"]
    assert "@example.org" not in repr(receiver.runs)


def test_nor_is_it_in_metadata_or_in_the_span_of_a_retriever(write_docs):
    docs = write_docs({"a.md": "For a refund of an invoice, write to desk@example.org today."})
    wiki = RunnableLambda(lambda query: [Document("Refunds: ask wiki@example.org.")], name="wiki")
    scout = Scout(docs, "none", middleware=[PIIMiddleware("email")], retrievers=[wiki])
    query = "refund for me@example.org"
    with Receiver() as receiver:
        client = Client(receiver.environment["LANGSMITH_ENDPOINT"], api_key="test-key")
        with tracing_context(enabled=True, client=client):
            scout.search(query)
            scout.as_retriever().invoke(query)
            scout.ask("Refunds?", thread="me@example.org", config={"tags": ["me@example.org"]})
        client.flush()
    assert {run["name"] for run in receiver.runs.values()} > {"PassageRetriever", "wiki"}
    assert "@example.org" not in repr(receiver.runs)


def test_nothing_is_sent_when_tracing_is_off(ask):
    assert ask(CITESCOUT_MODEL=QUICK_TO_IMPORT).requests == []
