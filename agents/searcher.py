"""A searcher: takes one query, picks the passages that answer it, and can't delegate."""

from langchain.agents import create_agent

from citescout.agents.kit import Graph, Kit, Middleware, prompt_caching
from citescout.agents.tools import doc_tools
from citescout.middleware.correction import CorrectionMiddleware
from citescout.middleware.fan_out import SEARCHER
from citescout.middleware.first_search import FirstSearchMiddleware
from citescout.middleware.history import HistoryMiddleware
from citescout.middleware.picks import PicksMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.prompts import prompt

MAX_CALLS = {"low": 0, "medium": 3, "high": 5}


def create_searcher(kit: Kit, *, alone: bool = False) -> Graph:
    """`alone` makes one that takes its query from a user, not from the coordinator."""
    library, model, effort = kit.library, kit.searcher_model, kit.settings.effort
    effort = "low" if model.name == "none" else effort
    opening: list[Middleware] = [QuestionMiddleware(SEARCHER, library), HistoryMiddleware()]
    return create_agent(
        model.chat,
        doc_tools(library),
        system_prompt=prompt("searcher"),
        middleware=[
            *(opening if alone else []),
            FirstSearchMiddleware(library),
            kit.ledger(SEARCHER),
            PicksMiddleware(
                library, effort=effort, max_calls=MAX_CALLS[effort], shares_model=model is kit.model
            ),
            CorrectionMiddleware(),
            *kit.guards(model),
            prompt_caching(),
        ],
        checkpointer=None if alone else False,
        name=SEARCHER,
    )
