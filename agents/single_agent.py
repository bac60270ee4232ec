"""What the modes without searchers share: the coordinator's middleware, around their own."""

from collections.abc import Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.tools import BaseTool

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.formatter import create_formatter
from citescout.agents.summariser import create_summariser
from citescout.middleware.cited_answer import CitedAnswerMiddleware
from citescout.middleware.direct_reply import DirectReplyMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.prompt_caching import PromptCachingMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.thread_summary import ThreadSummaryMiddleware
from citescout.middleware.usage import UsageMiddleware
from citescout.middleware.writer import WriterMiddleware


def create_single_agent(
    deps: Dependencies,
    node: str,
    searching: Sequence[AgentMiddleware[Any, Any, Any]],
    tools: Sequence[BaseTool] = (),
    *,
    uses_index: bool = True,
) -> Graph:
    """`searching` leaves `evidence` in the state, and says when the answer is due.

    An agent with `tools` has the prompt that is named after its `node`.
    """
    library, prompts, formatter = deps.library, deps.prompts, create_formatter(deps)
    return create_agent(
        deps.model.chat,
        tools,
        system_prompt=f"{prompts(node)} {prompts('citing')}" if tools else None,
        middleware=[
            QuestionMiddleware(node, library, deps.extensions.instructions, uses_index=uses_index),
            DirectReplyMiddleware(library, uses_index=uses_index),
            CitedAnswerMiddleware(library, deps.model.name, formatter, uses_index=uses_index),
            UsageMiddleware(node, deps.prices),
            ThreadSummaryMiddleware(create_summariser(deps), deps.summary_trigger, library.scope),
            *searching,
            WriterMiddleware(library, deps.checker, prompts, deps.redaction, deps.evidence_chars),
            *deps.extensions.middleware,
            ModelGuardMiddleware(deps.model, deps.budget),
            PromptCachingMiddleware(),
        ],
        name=node,
    )
