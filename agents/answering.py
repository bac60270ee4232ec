"""The middleware with which every strategy begins a question and ends it in an `Answer`."""

from deepagents.middleware.patch_tool_calls import PatchToolCallsMiddleware

from citescout.agents.kit import Kit, Middleware, prompt_caching
from citescout.agents.summariser import summarisation
from citescout.middleware.citation import CitationMiddleware
from citescout.middleware.history import HistoryMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.write_up import WriteUpMiddleware


def opening(kit: Kit, node: str, *, refresh: bool = True) -> list[Middleware]:
    """What goes before a strategy's own middleware."""
    return [
        PatchToolCallsMiddleware(),
        QuestionMiddleware(node, kit.library, refresh=refresh),
        CitationMiddleware(kit.library, model=kit.model.name),
        kit.ledger(node),
    ]


def speaking(kit: Kit) -> list[Middleware]:
    """What goes after it: the way from a request to the model."""
    return [
        summarisation(kit),
        HistoryMiddleware(),
        WriteUpMiddleware(budget=kit.evidence_chars),
        *kit.guards(kit.model, may_answer=True),
        prompt_caching(),
    ]
