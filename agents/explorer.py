"""`files` mode: a deep agent that explores the folder as a coding agent would, with no index."""

from typing import Any

from deepagents import create_deep_agent
from langchain.agents.middleware import AgentMiddleware, TodoListMiddleware

from citescout.agents.answering import opening, speaking
from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.file_tools import file_tools
from citescout.middleware.correction import CorrectionMiddleware
from citescout.middleware.reading import ReadingMiddleware
from citescout.middleware.state import QuestionState
from citescout.middleware.tool_loop import ToolLoopMiddleware
from citescout.prompts import prompt

NODE = "files"
MAX_CALLS = 15

# The stock file tools can write and see excluded files, the stock subagent would have them too,
# and the stock summariser would run outside the ledger.
_REPLACED = ("FilesystemMiddleware", "SubAgentMiddleware", "SummarizationMiddleware")


class _Without(AgentMiddleware[Any, Any, Any]):
    """Takes a stock middleware's place, which `create_deep_agent` gives away by name."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def name(self) -> str:
        return self._name


def create_explorer(deps: Dependencies) -> Graph:
    return create_deep_agent(
        deps.model.chat,
        file_tools(deps.library, read_chars=deps.model.window),
        system_prompt=f"{prompt('files')} {prompt('citing')}",
        middleware=[
            *map(_Without, _REPLACED),
            *opening(deps, NODE, refresh=False),
            TodoListMiddleware(system_prompt="", tool_description=prompt("todos")),
            ReadingMiddleware(budget=deps.evidence_chars),
            ToolLoopMiddleware(NODE, max_calls=MAX_CALLS),
            CorrectionMiddleware(),
            *speaking(deps),
        ],
        state_schema=QuestionState,  # the stock one stores messages in a form of its own
        name=NODE,
    )
