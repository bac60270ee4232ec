"""The coordinator: sends queries to parallel searchers, and answers from what they find."""

from deepagents.backends import StateBackend
from deepagents.middleware import SubAgentMiddleware
from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.formatter import create_formatter
from citescout.agents.searcher import create_searcher
from citescout.agents.summariser import create_summariser
from citescout.middleware.cited_answer import CitedAnswerMiddleware
from citescout.middleware.fan_out import FanOutMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.search import SEARCHER
from citescout.middleware.thread_summary import ThreadSummaryMiddleware
from citescout.middleware.usage import UsageMiddleware

NODE = "coordinator"
ROUNDS = {"low": 2, "medium": 3, "high": 4}
SHARE_OF_EVIDENCE = {"low": 0.9, "medium": 1.0, "high": 1.0}


def create_coordinator(deps: Dependencies) -> Graph:
    """A question passes down this list on its way to the model, and its answer comes back up."""
    settings, searcher = deps.settings, create_searcher(deps)
    role = deps.prompts(NODE, most=max(1, settings.fanout - 1))
    coordinator: Graph = create_agent(
        deps.model.chat,
        system_prompt=f"{role} {deps.prompts('citing')}",
        middleware=[
            # Refreshes the index first. At the end, checks quotes and claims for the `Answer`.
            CitedAnswerMiddleware(
                NODE,
                deps.library,
                deps.writer,
                model=deps.model.name,
                instructions=deps.extensions.instructions,
                formatter=create_formatter(deps),
            ),
            # Enters every model call in the ledger, by node.
            UsageMiddleware(NODE, deps.prices),
            # Shows earlier turns as questions and answers, and summarises a long thread.
            ThreadSummaryMiddleware(
                create_summariser(deps),
                trigger=deps.summary_trigger,
                scope=deps.library.scope.identity,
            ),
            # Offers `task`, each call of which runs a searcher. They run in parallel.
            SubAgentMiddleware(
                backend=StateBackend(),
                subagents=[{"name": SEARCHER, "description": "Searches.", "runnable": searcher}],
                task_description=deps.prompts("task"),
            ),
            # Sees that diverse queries go out, and turns what comes back into numbered evidence.
            FanOutMiddleware(
                deps.library,
                deps.writer,
                width=settings.fanout,
                rounds=ROUNDS[settings.effort],
                tokens=deps.evidence_tokens * SHARE_OF_EVIDENCE[settings.effort],
                thorough=settings.effort == "high",
            ),
            *deps.extensions.middleware,
            # Holds each call to the budget, the deadline and the rate limit, and retries it.
            ModelGuardMiddleware(deps.model, deps.budget),
            PromptCachingMiddleware(),
        ],
        name=NODE,
    )
    # LangGraph can't see a graph inside a tool. Told of it, Studio draws the searchers.
    coordinator.nodes["tools"].subgraphs = [searcher.copy(update={"checkpointer": None})]
    return coordinator
