"""The middleware with which every strategy begins a question and ends it in an `Answer`."""

from deepagents.middleware.patch_tool_calls import PatchToolCallsMiddleware

from citescout.agents.dependencies import Dependencies, Middleware, prompt_caching
from citescout.agents.summariser import summarisation
from citescout.middleware.cited_answer import CitationMiddleware
from citescout.middleware.history import HistoryMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.write_up import WriteUpMiddleware


def opening(deps: Dependencies, node: str, *, refresh: bool = True) -> list[Middleware]:
    """What goes before a strategy's own middleware."""
    return [
        PatchToolCallsMiddleware(),
        QuestionMiddleware(node, deps.library, refresh=refresh),
        CitationMiddleware(deps.library, model=deps.model.name),
        deps.ledger(node),
    ]


def speaking(deps: Dependencies) -> list[Middleware]:
    """What goes after it: the way from a request to the model."""
    return [
        summarisation(deps),
        HistoryMiddleware(),
        WriteUpMiddleware(budget=deps.evidence_chars),
        *deps.guards(deps.model, may_answer=True),
        prompt_caching(),
    ]
