"""A deepagents coding agent that asks citescout about the docs, and you before it acts.

python coding_agent.py "Write the backup retention into RETENTION.md"
"""

import sys

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from citescout import Scout

agent = create_deep_agent(
    "anthropic:claude-sonnet-5-6",
    system_prompt="Ask the `docs` subagent before you rely on how anything here works.",
    subagents=[Scout("docs").as_subagent()],
    backend=LocalShellBackend(root_dir=".", virtual_mode=True),
    interrupt_on=dict.fromkeys(["execute", "edit_file", "write_file", "delete"], True),
    checkpointer=InMemorySaver(),
)


def decide(action: dict[str, object]) -> dict[str, str]:
    is_approved = input(f"{action['name']} {action['args']!r} [y/N] ").strip().lower() == "y"
    return {"type": "approve" if is_approved else "reject"}


config = {"configurable": {"thread_id": "coding"}}
state = agent.invoke({"messages": [" ".join(sys.argv[1:])]}, config)
while waiting := state.get("__interrupt__"):
    replies = {i.id: {"decisions": list(map(decide, i.value["action_requests"]))} for i in waiting}
    state = agent.invoke(Command(resume=replies), config)
print(state["messages"][-1].text)
