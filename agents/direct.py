"""`direct` mode: one agent that searches, reads and answers."""

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.single_agent import create_single_agent
from citescout.agents.table_tool import table_queries
from citescout.middleware.sound_calls import SoundCallsMiddleware
from citescout.middleware.tool_loop import ToolLoopMiddleware

NODE = "direct"
MAX_CALLS = 8


def create_direct(deps: Dependencies) -> Graph:
    loop = ToolLoopMiddleware(
        NODE,
        deps.prompts,
        deps.evidence_chars,
        max_calls=MAX_CALLS,
        fallback_tool="search_docs",
        cites_previews=True,
    )
    searching = [loop, SoundCallsMiddleware(deps.prompts), table_queries(deps)]
    return create_single_agent(deps, NODE, searching, deps.tools())
