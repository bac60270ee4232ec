"""`rag` mode: one retrieval and one model call, with no agent loop."""

from langchain.agents import create_agent

from citescout.agents.answering import opening, speaking
from citescout.agents.kit import Graph, Kit
from citescout.middleware.one_search import OneSearchMiddleware

NODE = "rag"


def create_rag(kit: Kit) -> Graph:
    search = OneSearchMiddleware(
        NODE, kit.library, budget=kit.evidence_chars, tokens=kit.evidence_tokens
    )
    return create_agent(
        kit.model.chat, middleware=[*opening(kit, NODE), search, *speaking(kit)], name=NODE
    )
