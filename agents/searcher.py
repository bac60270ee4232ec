"""A searcher: takes one query, picks the passages that answer it, and can't delegate."""

from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.web import web_tools
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.search import SEARCHER, SearchMiddleware
from citescout.middleware.state import LoneSearcherState
from citescout.middleware.usage import UsageMiddleware
from citescout.middleware.web_approval import ApprovalMiddleware


def create_searcher(deps: Dependencies, *, alone: bool = False) -> Graph:
    """`alone` makes one that takes its query from a user, not from the coordinator."""
    library, model, web = deps.library, deps.searcher_model, deps.settings.web
    tools, instructions = deps.tools(), deps.prompts(SEARCHER)
    effort = "low" if model.name == "none" else deps.settings.effort
    if web:
        tools += web_tools(library, allow_private=deps.settings.allow_private)
        instructions += f" {deps.prompts('web')}"
        effort = "high"  # only the model can decide on the web, and it needs calls to get there
    return create_agent(
        model.chat,
        tools,
        system_prompt=instructions,
        middleware=[
            UsageMiddleware(SEARCHER, deps.prices),
            # Runs the first search, calls the model if that leaves doubt, and records the picks.
            SearchMiddleware(
                library,
                deps.prompts,
                deps.beside,
                effort=effort,
                shares_model=model is deps.model,
                alone=alone,
            ),
            *([ApprovalMiddleware()] if web else []),
            *deps.extensions.searcher_middleware,
            ModelGuardMiddleware(model, deps.budget),
            PromptCachingMiddleware(),
        ],
        state_schema=LoneSearcherState if alone else None,
        checkpointer=None
        if alone or web or deps.extensions.searcher_middleware
        else False,  # to be resumed, it must be saved
        name=SEARCHER,
    )
