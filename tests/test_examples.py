"""Each file in examples/ runs. Those for LangGraph's server are tested on it, in graphs/."""

import json
import re
import runpy
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from tests.support.script import Reply, cooperative

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_no_example_is_left_untested():
    tests = "".join(file.read_text("utf-8") for file in Path(__file__).parent.rglob("test_*.py"))
    assert [file.name for file in EXAMPLES.glob("*.py") if f'{file.name}"' not in tests] == []


def test_the_endpoint_streams_deltas_and_then_the_answer(docs, provider):
    app = runpy.run_path(EXAMPLES / "streaming_endpoint.py")["app"]
    with TestClient(app) as client:
        stream = client.get("/ask", params={"q": "How long are backups kept?"}).text
        assert client.get("/ask").text.startswith("event: Error")
    events = [
        (kind, json.loads(data)) for kind, data in re.findall(r"event: (.*)\ndata: (.*)", stream)
    ]
    drafts = [data for kind, data in events if kind == "Draft"]
    assert len(drafts) > 3
    assert "".join(draft["delta"] for draft in drafts) == drafts[-1]["text"]
    assert {"Activity", "Usage"} < {kind for kind, _ in events}
    assert (events[-1][0], events[-1][1]["status"]) == ("Answer", "answered")


@pytest.mark.parametrize("question", ["How long are backups kept?", ""])
def test_an_event_source_that_connects_again_is_told_to_stop(docs, question):
    with TestClient(runpy.run_path(EXAMPLES / "streaming_endpoint.py")["app"]) as client:
        first = client.get("/ask", params={"q": question})
        last_id = re.findall(r"^id: (.+)", first.text, re.MULTILINE)[-1]
        assert client.get(first.url, headers={"Last-Event-ID": last_id}).status_code == 204


def test_structured_output(docs, provider, capsys):
    provider.script = lambda r: Reply('{"days": 35}') if r.role == "formatter" else cooperative(r)
    runpy.run_path(EXAMPLES / "structured_output.py")
    assert capsys.readouterr().out.startswith("answered days=35\n[1] operations/backups.md")


@pytest.mark.parametrize("said", ["y", "n"])
def test_the_coding_agent_asks_the_docs_and_acts_only_with_approval(
    docs, provider, monkeypatch, said
):
    def coder(request):
        if "execute" not in request.tools:
            return cooperative(request)
        if not request.results:
            task = {"description": "How long are backups kept?", "subagent_type": "docs"}
            return Reply(calls=[("task", task)])
        if len(request.results) > 1:
            return Reply("Done.")
        write = {"file_path": "/RETENTION.md", "content": request.results[0]}
        return Reply(calls=[("write_file", write), ("execute", {"command": "echo > ran"})])

    provider.script, asked = coder, []
    monkeypatch.setattr("sys.argv", ["coding_agent.py", "Write it down"])
    monkeypatch.setattr("builtins.input", lambda prompt: asked.append(prompt.split()[0]) or said)
    runpy.run_path(EXAMPLES / "coding_agent.py")
    assert asked == ["write_file", "execute"]
    assert Path("ran").exists() == Path("RETENTION.md").exists() == (said == "y")
    assert said == "n" or "35 days" in Path("RETENTION.md").read_text()
