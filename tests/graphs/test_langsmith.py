"""Tracing, from a process of its own, since LangSmith reads its variables only once."""

import os
import subprocess
import sys

import pytest

from tests.support.checks import QUESTION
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
    assert sum(run["name"] == "searcher" for run in runs) == 3

    searches = {r["inputs"]["query"]: r for r in runs if r["run_type"] == "retriever"}
    assert len(searches) == 3
    best = searches[QUESTION]["outputs"]["documents"][0]
    assert "24 hours" in best["page_content"]
    assert best["metadata"]["source"] == "security/keys.md"

    calls = [run["extra"]["metadata"] for run in runs if run["run_type"] == "llm"]
    assert {call["lc_agent_name"] for call in calls} == {"coordinator", "searcher"}
    assert sum(call["usage_metadata"]["total_tokens"] for call in calls) == provider.billed()


def test_nothing_is_sent_when_tracing_is_off(ask):
    assert ask().requests == []
