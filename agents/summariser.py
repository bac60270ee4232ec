"""Shortens a long thread, under the same limits and accounts as any other call."""

from langchain.agents import create_agent
from langchain_core.messages import AnyMessage, HumanMessage, get_buffer_string
from langchain_core.runnables import Runnable, RunnableLambda

from citescout.agents.kit import Kit
from citescout.middleware.faults import NoReplyError
from citescout.middleware.history import conversation
from citescout.middleware.ledger import current_tab
from citescout.middleware.summary import ThreadSummaryMiddleware
from citescout.prompts import prompt

FALLBACK_CHARS = 1500


def summarisation(kit: Kit) -> ThreadSummaryMiddleware:
    return ThreadSummaryMiddleware(kit.model.chat, _summariser(kit), trigger=kit.summary_trigger)


def _summariser(kit: Kit) -> Runnable[list[AnyMessage], str]:
    agent = create_agent(
        kit.model.chat,
        system_prompt=prompt("summariser"),
        middleware=kit.guards(kit.model),
        checkpointer=False,
        name="summariser",
    )

    def summarise(messages: list[AnyMessage]) -> str:
        transcript = get_buffer_string(conversation(messages))
        try:
            result = agent.invoke({"messages": [HumanMessage(transcript)]})
        except NoReplyError as reason:
            if str(reason):
                current_tab().warn(f"The thread was cut, not summarised, because {reason}.")
            return transcript[-FALLBACK_CHARS:]
        return str(result["messages"][-1].text)

    return RunnableLambda(summarise)
