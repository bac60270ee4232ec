"""`rag` mode: one retrieval and one model call, with no agent loop."""

from langchain.agents import create_agent

from citescout.agents.answering import opening, speaking
from citescout.agents.dependencies import Dependencies, Graph
from citescout.middleware.one_search import OneSearchMiddleware

NODE = "rag"


def create_rag(deps: Dependencies) -> Graph:
    search = OneSearchMiddleware(
        NODE, deps.library, budget=deps.evidence_chars, tokens=deps.evidence_tokens
    )
    return create_agent(
        deps.model.chat, middleware=[*opening(deps, NODE), search, *speaking(deps)], name=NODE
    )
