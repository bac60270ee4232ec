"""examples/docs_assistant.py, on the real `langgraph dev`."""

import json
import re
import shutil

import pytest
from langgraph_sdk import get_sync_client

from tests.support.checks import SONNET
from tests.support.studio import ROOT, langgraph_dev

pytestmark = pytest.mark.services

VPN, BACKUPS = "How long does a VPN session last?", "How long are backups kept?"


@pytest.fixture
def client_of(docs, provider, tmp_path):
    for name in ("docs_assistant.py", "per_user_scopes.py"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    shown = re.search(
        r"^    \{$.*^    \}$", (tmp_path / "docs_assistant.py").read_text(), re.S | re.M
    )
    (tmp_path / "langgraph.json").write_text(json.dumps(json.loads(shown[0])))
    tokens = {"SUPPORT_TOKEN": "support", "SECURITY_TOKEN": "security"}
    with langgraph_dev(tmp_path, CITESCOUT_MODEL=SONNET, **tokens) as anonymous:
        url = str(anonymous.http.client.base_url)
        yield lambda team: get_sync_client(
            url=url, api_key=None, headers={"Authorization": f"Bearer {team}"}
        )


def test_each_user_has_the_scouts_middleware_and_retrievers_within_their_scope(client_of, provider):
    def ask(team, question, thread=None, **context):
        asked = {"input": {"messages": [question]}, "context": context}
        return client_of(team).runs.wait(thread, "assistant", **asked)

    thread = client_of("security").threads.create()["thread_id"]
    state = ask("security", f"I am me@example.org. {VPN}", thread, language="Welsh")
    assert state.keys() == {"messages", "answer", "usage"}
    assert state["answer"]["citations"][0]["url"] == "https://wiki.example.org/pages/7"
    assert provider.requests("coordinator")[-1].system.endswith("Answer in Welsh.")
    assert "me@example.org" not in repr(provider.requests())
    assert "35 days" not in repr(ask("security", BACKUPS, thread))
    assert "12 hours" not in repr(ask("support", VPN))
    assert "35 days" in ask("support", BACKUPS)["answer"]["text"]

    client = client_of("support")
    [assistant] = client.assistants.search()
    schemas = client.assistants.get_schemas(assistant["assistant_id"])
    assert list(schemas["context_schema"]["properties"]) == ["language"]
