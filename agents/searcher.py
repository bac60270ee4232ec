"""A searcher: takes one query, picks the passages that answer it, and can't delegate."""

from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph, Middleware, prompt_caching
from citescout.agents.tools import doc_tools
from citescout.middleware.correction import CorrectionMiddleware
from citescout.middleware.fan_out import SEARCHER
from citescout.middleware.first_search import FirstSearchMiddleware
from citescout.middleware.history import HistoryMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.search import PicksMiddleware
from citescout.prompts import prompt

MAX_CALLS = {"low": 0, "medium": 3, "high": 5}


def create_searcher(deps: Dependencies, *, alone: bool = False) -> Graph:
    """`alone` makes one that takes its query from a user, not from the coordinator."""
    library, model, effort = deps.library, deps.searcher_model, deps.settings.effort
    effort = "low" if model.name == "none" else effort
    opening: list[Middleware] = [QuestionMiddleware(SEARCHER, library), HistoryMiddleware()]
    tools, instructions = doc_tools(library), prompt("searcher")
    gate: list[Middleware] = []
    if web := deps.settings.web:
        from citescout.agents.web import web_tools
        from citescout.middleware.web_approval import ApprovalMiddleware, WebLedgerMiddleware

        tools += web_tools(library, allow_private=deps.settings.allow_private)
        instructions += f" {prompt('web')}"
        gate += [ApprovalMiddleware(), WebLedgerMiddleware()]
        effort = "high"  # only the model can decide on the web, and it needs calls to get there
    return create_agent(
        model.chat,
        tools,
        system_prompt=instructions,
        middleware=[
            *(opening if alone else []),
            FirstSearchMiddleware(library),
            deps.ledger(SEARCHER),
            PicksMiddleware(
                library,
                effort=effort,
                max_calls=MAX_CALLS[effort],
                shares_model=model is deps.model,
            ),
            *gate,
            CorrectionMiddleware(),
            *deps.guards(model),
            prompt_caching(),
        ],
        checkpointer=None if alone or web else False,  # to be resumed, it must be saved
        name=SEARCHER,
    )
