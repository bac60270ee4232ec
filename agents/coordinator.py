"""The coordinator: sends queries to parallel searchers, and answers from what they find."""

from deepagents.backends import StateBackend
from deepagents.middleware import SubAgentMiddleware
from langchain.agents import create_agent

from citescout.agents.answering import opening, speaking
from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.searcher import create_searcher
from citescout.middleware.evidence import EvidenceMiddleware
from citescout.middleware.fan_out import SEARCHER, FanOutMiddleware
from citescout.prompts import prompt

ROUNDS = {"low": 2, "medium": 2, "high": 4}
SHARE_OF_EVIDENCE = {"low": 0.9, "medium": 1.0, "high": 1.0}


def create_coordinator(deps: Dependencies) -> Graph:
    width, rounds = deps.settings.fanout, ROUNDS[deps.settings.effort]
    tokens = deps.evidence_tokens * SHARE_OF_EVIDENCE[deps.settings.effort]
    searcher = create_searcher(deps)
    return create_agent(
        deps.model.chat,
        system_prompt=f"{prompt('coordinator').format(variants=width - 1)} {prompt('citing')}",
        middleware=[
            *opening(deps, "coordinator"),
            SubAgentMiddleware(
                backend=StateBackend(),
                subagents=[{"name": SEARCHER, "description": "Searches.", "runnable": searcher}],
                task_description=prompt("task"),
            ),
            FanOutMiddleware(deps.library, width=width, rounds=rounds),
            EvidenceMiddleware(deps.library, budget=deps.evidence_chars, tokens=tokens),
            *speaking(deps),
        ],
        name="coordinator",
    )
