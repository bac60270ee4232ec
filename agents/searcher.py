"""A searcher: takes one query, picks the passages that answer it, and can't delegate."""

from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.web import web_tools
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.search import SEARCHER, SearchMiddleware
from citescout.middleware.sound_calls import SoundCallsMiddleware
from citescout.middleware.state import StandaloneSearcherState
from citescout.middleware.usage import UsageMiddleware
from citescout.middleware.web_approval import ApprovalMiddleware


def create_searcher(deps: Dependencies, *, standalone: bool = False) -> Graph:
    """A `standalone` one takes its query from a user, not from the coordinator."""
    library, model, web = deps.library, deps.searcher_model, deps.settings.web
    tools, instructions = deps.tools(), deps.prompts(SEARCHER)
    effort = "low" if model.is_none else deps.settings.effort
    if web:
        tools += web_tools(library, allow_private=deps.settings.allow_private)
        instructions += f" {deps.prompts('web')}"
        effort = "high"  # only the model can decide on the web, and it needs calls to get there
    may_pause = standalone or web or deps.extensions.searcher_middleware
    return create_agent(
        model.chat,
        tools,
        system_prompt=instructions,
        middleware=[
            *([QuestionMiddleware(SEARCHER, library)] if standalone else []),
            UsageMiddleware(None, deps.prices),
            # Runs the first search, calls the model if that leaves doubt, and records the picks.
            SearchMiddleware(
                library,
                deps.prompts,
                deps.add_retrieved,
                effort=effort,
                shares_model=model is deps.model,
                standalone=standalone,
            ),
            SoundCallsMiddleware(deps.prompts),
            *([ApprovalMiddleware()] if web else []),
            *deps.extensions.searcher_middleware,
            ModelGuardMiddleware(model, deps.budget),
        ],
        state_schema=StandaloneSearcherState if standalone else None,
        checkpointer=None if may_pause else False,  # to be resumed, it must be saved
        name=SEARCHER,
    )
