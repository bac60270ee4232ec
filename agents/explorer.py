"""`files` mode: an agent that explores the folder as a coding agent would, with no index."""

from langchain.agents import create_agent
from langchain.agents.middleware import TodoListMiddleware

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.file_tools import file_tools
from citescout.agents.formatter import create_formatter
from citescout.agents.summariser import create_summariser
from citescout.middleware.cited_answer import CitedAnswerMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.thread_summary import ThreadSummaryMiddleware
from citescout.middleware.tool_loop import ToolLoopMiddleware
from citescout.middleware.usage import UsageMiddleware

NODE = "files"
MAX_CALLS = 15


def create_explorer(deps: Dependencies) -> Graph:
    return create_agent(
        deps.model.chat,
        # deepagents' own file tools can write, and would see the files that are left out.
        file_tools(deps.library, read_chars=deps.model.window),
        system_prompt=f"{deps.prompts(NODE)} {deps.prompts('citing')}",
        middleware=[
            CitedAnswerMiddleware(
                NODE,
                deps.library,
                deps.writer,
                model=deps.model.name,
                instructions=deps.extensions.instructions,
                formatter=create_formatter(deps),
                refresh=False,
            ),
            UsageMiddleware(NODE, deps.prices),
            ThreadSummaryMiddleware(
                create_summariser(deps),
                trigger=deps.summary_trigger,
                scope=deps.library.scope.identity,
            ),
            TodoListMiddleware(system_prompt="", tool_description=deps.prompts("todos")),
            ToolLoopMiddleware(NODE, deps.writer, max_calls=MAX_CALLS),
            *deps.extensions.middleware,
            ModelGuardMiddleware(deps.model, deps.budget),
            PromptCachingMiddleware(),
        ],
        name=NODE,
    )
