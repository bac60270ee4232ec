"""`direct` mode: one agent that searches, reads and answers."""

from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.formatter import create_formatter
from citescout.agents.summariser import create_summariser
from citescout.middleware.cited_answer import CitedAnswerMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.thread_summary import ThreadSummaryMiddleware
from citescout.middleware.tool_loop import ToolLoopMiddleware
from citescout.middleware.usage import UsageMiddleware

NODE = "direct"
MAX_CALLS = 8


def create_direct(deps: Dependencies) -> Graph:
    return create_agent(
        deps.model.chat,
        deps.tools(),
        system_prompt=f"{deps.prompts(NODE)} {deps.prompts('citing')}",
        middleware=[
            CitedAnswerMiddleware(
                NODE,
                deps.library,
                deps.writer,
                model=deps.model.name,
                instructions=deps.extensions.instructions,
                formatter=create_formatter(deps),
            ),
            UsageMiddleware(NODE, deps.prices),
            ThreadSummaryMiddleware(
                create_summariser(deps),
                trigger=deps.summary_trigger,
                scope=deps.library.scope.identity,
            ),
            ToolLoopMiddleware(
                NODE,
                deps.writer,
                max_calls=MAX_CALLS,
                fallback_tool="search_docs",
                cites_previews=True,
            ),
            *deps.extensions.middleware,
            ModelGuardMiddleware(deps.model, deps.budget),
            PromptCachingMiddleware(),
        ],
        name=NODE,
    )
