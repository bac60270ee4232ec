"""Shortens a long thread, under the same limits and accounts as any other call."""

from langchain.agents import create_agent
from langchain_core.messages import AnyMessage, HumanMessage, get_buffer_string
from langchain_core.runnables import Runnable, RunnableLambda

from citescout.agents.dependencies import Dependencies
from citescout.llm.faults import NoReplyError
from citescout.llm.history import conversation
from citescout.llm.meter import current_meter
from citescout.middleware.model_guard import ModelGuardMiddleware

FALLBACK_CHARS = 1500


def create_summariser(deps: Dependencies) -> Runnable[list[AnyMessage], str]:
    agent = create_agent(
        deps.model.chat,
        system_prompt=deps.prompts("summariser"),
        middleware=[ModelGuardMiddleware(deps.model, deps.budget)],
        checkpointer=False,
        name="summariser",
    )

    def summarise(messages: list[AnyMessage]) -> str:
        transcript = get_buffer_string(conversation(messages))
        try:
            result = agent.invoke({"messages": [HumanMessage(transcript)]})
        except NoReplyError as reason:
            current_meter().warn_of("The thread was cut, not summarised,", reason)
            return transcript[-FALLBACK_CHARS:]
        return str(result["messages"][-1].text)

    return RunnableLambda(summarise)
