from uuid import uuid4

import pytest
from langsmith import utils

from tests.support.checks import SONNET
from tests.support.langsmith import Receiver


class Workspace(Receiver):
    def __init__(self):
        super().__init__()
        self.datasets, self.examples, self.sessions, self.feedback = [], [], [], []

    def respond(self, method, path, parts):
        made = {"id": str(uuid4()), "tenant_id": str(uuid4()), "created_at": "2026-01-01T00:00:00"}
        match method, path.partition("?")[0]:
            case "POST", "/datasets" | "/sessions" as kind:
                getattr(self, kind[1:]).append(made | parts)
                return made | parts
            case "GET", "/datasets" | "/examples" | "/sessions" as kind:
                return getattr(self, kind[1:])
            case "POST", "/examples/bulk":
                self.examples += [made | example for example in parts]
                return self.examples
            case "POST", "/feedback":
                self.feedback.append(parts)
            case "POST", "/runs/multipart":
                self.feedback += [parts.pop(n) for n in list(parts) if n.startswith("feedback.")]
        return super().respond(method, path, parts)


@pytest.fixture
def workspace(monkeypatch):
    with Workspace() as workspace:
        for name, value in (workspace.environment | {"LANGSMITH_TRACING": "true"}).items():
            monkeypatch.setenv(name, value)
        utils.get_env_var.cache_clear()
        yield workspace
    utils.get_env_var.cache_clear()


def test_nothing_is_sent_without_the_flag(evaluate, workspace):
    from langchain_core.tracers.langchain import wait_for_all_tracers

    evaluate("keyword,fanout")
    wait_for_all_tracers()
    assert workspace.requests == []


def test_an_experiments_traces_leave_out_the_plumbing(evaluate, workspace, provider):
    evaluate("fanout,direct,closed-book", "--langsmith", "--model", SONNET)
    runs = list(workspace.runs.values())
    assert [run["name"] for run in runs if "Middleware" in run["name"]] == []
    assert {run.get("parent_run_id") for run in runs} - {None} <= {run["id"] for run in runs}
    assert sum(run["run_type"] == "llm" for run in runs) == len(provider.requests())
    assert all(run["session_name"].count("-") for run in runs)


def test_each_arm_is_an_experiment_on_one_dataset(evaluate, workspace):
    evaluate("keyword,rag", "--langsmith")
    assert [session["name"].split("-")[0] for session in workspace.sessions] == ["keyword", "rag"]
    roots = [run for run in workspace.runs.values() if not run.get("parent_run_id")]
    assert len(roots) == 2 + 3 < len(workspace.runs)
    assert {run["reference_example_id"] for run in roots} == {e["id"] for e in workspace.examples}
    assert [given["score"] for given in workspace.feedback if given["key"] == "mrr"] == [1] * 4
    evaluate("keyword", "--langsmith")
    assert (len(workspace.datasets), len(workspace.examples)) == (1, 3)
