"""The coordinator: sends queries to parallel searchers, and answers from what they find."""

from collections.abc import Callable

from deepagents.backends import StateBackend
from deepagents.middleware import SubAgentMiddleware
from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.formatter import create_formatter
from citescout.agents.searcher import create_searcher
from citescout.agents.summariser import create_summariser
from citescout.agents.survey_tool import surveys
from citescout.agents.table_tool import table_queries
from citescout.middleware.cited_answer import CitedAnswerMiddleware
from citescout.middleware.direct_reply import DirectReplyMiddleware
from citescout.middleware.evidence import EvidenceMiddleware
from citescout.middleware.fan_out import FanOutMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.search import SEARCHER
from citescout.middleware.thread_summary import ThreadSummaryMiddleware
from citescout.middleware.tool_evidence import ToolEvidenceMiddleware
from citescout.middleware.usage import UsageMiddleware
from citescout.middleware.writer import WriterMiddleware

NODE = "coordinator"


def create_coordinator(deps: Dependencies, survey: Callable[[], Graph]) -> Graph:
    """A question passes down this list on its way to the model, and its answer comes back up."""
    library, prompts, searcher = deps.library, deps.prompts, create_searcher(deps)
    width, effort = deps.settings.fanout, deps.settings.effort
    coordinator: Graph = create_agent(
        deps.model.chat,
        system_prompt=f"{prompts(NODE, most=max(1, width - 1))} {prompts('citing')}",
        middleware=[
            # Reads the question, and refreshes the index.
            QuestionMiddleware(NODE, library, deps.extensions.instructions),
            # Replies at once to what takes no search, such as a greeting.
            DirectReplyMiddleware(library),
            # At the end, makes the `Answer`.
            CitedAnswerMiddleware(library, deps.model.name, create_formatter(deps)),
            # Enters every model call in the ledger, by node.
            UsageMiddleware(NODE, deps.prices),
            # Shows earlier turns as questions and answers, and summarises a long thread.
            ThreadSummaryMiddleware(create_summariser(deps), deps.summary_trigger, library.scope),
            # Offers `task`, each call of which runs a searcher. They run in parallel.
            SubAgentMiddleware(
                backend=StateBackend(),
                subagents=[{"name": SEARCHER, "description": "Searches.", "runnable": searcher}],
                task_description=prompts("task"),
            ),
            # Sees that diverse queries go out, and says when the searching is over.
            FanOutMiddleware(library, prompts, width, effort),
            # Turns what comes back into numbered evidence.
            EvidenceMiddleware(library, deps.evidence_chars, deps.evidence_tokens, effort),
            # Does the same for what any other tool of ours returns.
            ToolEvidenceMiddleware(),
            # Lets a `task` be put to every document, and lists what each says.
            *surveys(deps, survey),
            # Lets the model query any table that the evidence has rows of.
            table_queries(deps),
            # Has the answer written, checked and mended. Failing a model, it quotes.
            WriterMiddleware(library, deps.checker, prompts, deps.redaction, deps.evidence_chars),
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
