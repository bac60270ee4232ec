"""An agent of one call, with the retries, limits and accounts that a question has."""

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel

from citescout.agents.dependencies import Dependencies, Graph
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.single_call import SingleCallMiddleware
from citescout.middleware.usage import UsageMiddleware


def create_single_call(
    deps: Dependencies, node: str, instructions: str, chat: BaseChatModel | None = None
) -> Graph:
    return create_agent(
        chat or deps.model.chat,
        system_prompt=instructions,
        middleware=[
            UsageMiddleware(node, deps.prices),
            SingleCallMiddleware(),
            ModelGuardMiddleware(deps.model, deps.budget),
        ],
        checkpointer=False,
        name=node,
    )
