"""Tools, a subagent and a skill for someone else's agent."""

import asyncio
import operator
import re
import shlex
from pathlib import Path
from typing import Annotated

import pytest
from deepagents import DeepAgentState, create_deep_agent
from deepagents.backends import FilesystemBackend
from deepagents.middleware import SkillsMiddleware
from langchain.agents import create_agent

from citescout import Answer, Scout
from citescout.cli.main import main
from tests.support.checks import SONNET
from tests.support.script import Reply

SKILL = Path(".agents/skills/citescout/SKILL.md")


def test_the_subagent_also_runs_asynchronously(docs):
    runnable = Scout(docs).as_subagent()["runnable"]
    question = {"messages": [("user", "How long are backups kept?")]}
    (reply,) = asyncio.run(runnable.ainvoke(question))["messages"]
    assert re.search(r"35 days.*\[1\] operations/backups.md:9-9.*answered", reply.text, re.DOTALL)


@pytest.mark.parametrize("wants_them", [True, False])
def test_a_deep_agent_is_given_the_subagents_citations_as_data(docs, model, wants_them):
    class State(DeepAgentState):
        citescout_answers: Annotated[list, operator.add]

    def delegating(request):
        task = {"description": request.question, "subagent_type": "docs"}
        return Reply(request.results[0]) if request.results else Reply(calls=[("task", task)])

    model.script, subagents = delegating, [Scout(docs, "none").as_subagent()]
    agent = create_deep_agent(
        model, subagents=subagents, state_schema=State if wants_them else None
    )
    state = agent.invoke({"messages": ["How long are backups kept?"]})
    assert "35 days" in state["messages"][-1].text
    answers = map(Answer.from_dict, state.get("citescout_answers", ()))
    assert [each.citations[0].path for each in answers] == ["operations/backups.md"] * wants_them


def test_tools_see_new_files_and_keep_to_their_paths(docs, write_docs):
    search = Scout(docs, paths="security/**").as_tools()[0]
    assert search.invoke({"queries": ["quokka"]}) == "No matches."
    write_docs({"security/new.md": "A quokka guards it.", "other.md": "A quokka sleeps."})
    assert re.findall(r"\S+\.md", search.invoke({"queries": ["quokka"]})) == ["security/new.md"]


def test_deepagents_loads_the_skill(docs, provider, tmp_path):
    assert main(["skill", "--docs", "docs"]) == 0
    provider.script = lambda request: Reply("Hello")
    backend = FilesystemBackend(root_dir=tmp_path, virtual_mode=True)
    skills = SkillsMiddleware(backend=backend, sources=["/.agents/skills/"])
    create_agent(SONNET, middleware=[skills]).invoke({"messages": [("user", "Hello")]})
    system = provider.requests()[0].system
    assert f"/{SKILL}" in system
    assert "Search this project's documentation" in system


def test_the_commands_that_the_skill_teaches_work(docs, capsys):
    docs.rename("my docs")
    main(["skill", "--docs", "my docs"])
    taught = SKILL.read_text() + Path("AGENTS.md").read_text()
    commands = re.findall(r"citescout ((?:search|read|ask) [^`\n]+)", taught)
    assert len(commands) == 6
    for command in commands:
        command = command.replace("PATH:FIRST-LAST", "billing.txt:1-2")
        assert main(shlex.split(re.sub("QUERY|QUESTION", "invoices", command))) == 0
        assert "Invoices are sent" in capsys.readouterr().out


@pytest.mark.parametrize("mine", [b"# Mine\n", b"# Mine\r\n\r\nCaf\xe9\r\n"])
def test_the_rest_of_agents_md_is_kept(docs, mine):
    agents = Path("AGENTS.md")
    agents.write_bytes(mine)
    main(["skill", "--docs", "docs"])
    main(["skill", "--docs", "docs/security"])
    assert agents.read_bytes().count(b"--docs docs") == 3
    assert agents.read_bytes().count(b"--docs docs/security") == 3
    main(["skill", "--remove"])
    assert agents.read_bytes() == mine
    assert not SKILL.exists()


def test_a_skill_of_the_users_own_is_not_replaced(docs):
    SKILL.parent.mkdir(parents=True)
    SKILL.write_text("mine")
    assert main(["skill", "--docs", "docs"]) == 1
    assert SKILL.read_text() == "mine"


def test_a_link_out_of_the_project_is_not_written_through(docs, tmp_path, monkeypatch):
    (tmp_path / "profile").write_text("mine")
    (docs / "AGENTS.md").symlink_to(tmp_path / "profile")
    monkeypatch.chdir(docs)
    assert main(["skill", "--docs", "."]) == 1
    assert (tmp_path / "profile").read_text() == "mine"
