"""`files` mode: an agent that explores the folder as a coding agent would, with no index."""

from langchain.agents.middleware import TodoListMiddleware

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.file_tools import file_tools
from citescout.agents.single_agent import create_single_agent
from citescout.middleware.sound_calls import SoundCallsMiddleware
from citescout.middleware.tool_loop import ToolLoopMiddleware

NODE = "files"
MAX_CALLS = 15


def create_explorer(deps: Dependencies) -> Graph:
    return create_single_agent(
        deps,
        NODE,
        [
            TodoListMiddleware(system_prompt="", tool_description=deps.prompts("todos")),
            ToolLoopMiddleware(NODE, deps.prompts, deps.evidence_chars, max_calls=MAX_CALLS),
            SoundCallsMiddleware(deps.prompts),
        ],
        # deepagents' own file tools can write, and would see the files that are left out.
        file_tools(deps.library, read_chars=deps.model.window),
        uses_index=False,
    )
