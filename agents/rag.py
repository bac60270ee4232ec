"""`rag` mode: one retrieval and one model call, with no agent loop."""

from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.formatter import create_formatter
from citescout.agents.summariser import create_summariser
from citescout.core.passage import Passage
from citescout.evidence.findings import Finding, first_search
from citescout.evidence.shares import consolidate
from citescout.llm.sizes import affordable
from citescout.middleware.cited_answer import CitedAnswerMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.one_search import Gather, OneSearchMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.reporting import traced_search
from citescout.middleware.thread_summary import ThreadSummaryMiddleware
from citescout.middleware.tool_calls import Warn
from citescout.middleware.usage import UsageMiddleware


def create_rag(deps: Dependencies, node: str = "rag", gather: Gather | None = None) -> Graph:
    """`gather` gives the evidence for a query, in place of the search."""

    def search(query: str, warn: Warn) -> list[Passage]:
        found = traced_search(query, lambda: first_search(deps.library, query, query))
        findings = [Finding(query, tuple(deps.beside(query, found, warn)))]
        evidence = consolidate(deps.library, findings, deps.evidence_chars)
        return affordable(list(map(deps.library.reader.excerpt, evidence)), deps.evidence_tokens)

    return create_agent(
        deps.model.chat,
        middleware=[
            CitedAnswerMiddleware(
                node,
                deps.library,
                deps.writer,
                model=deps.model.name,
                instructions=deps.extensions.instructions,
                formatter=create_formatter(deps),
            ),
            UsageMiddleware(node, deps.prices),
            ThreadSummaryMiddleware(
                create_summariser(deps),
                trigger=deps.summary_trigger,
                scope=deps.library.scope.identity,
            ),
            OneSearchMiddleware(node, gather or search, deps.writer),
            *deps.extensions.middleware,
            ModelGuardMiddleware(deps.model, deps.budget),
            PromptCachingMiddleware(),
        ],
        name=node,
    )
