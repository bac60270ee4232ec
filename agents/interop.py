"""The documents as parts for other people's agents: tools, a retriever and a subagent."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import wraps
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool

from citescout.agents.access import scope_of_run
from citescout.agents.tools import Output, as_tool, doc_functions
from citescout.answers.briefing import briefing
from citescout.core.answer import Answer
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.scope import Scope
from citescout.library import Library
from citescout.middleware.reporting import as_document


def standalone_tools(library: Library, refresh: Callable[[], None]) -> list[BaseTool]:
    """Outside our graphs no question opens with a refresh, so every call does its own."""

    def fresh(position: int, function: Callable[..., Output]) -> Callable[..., Output]:
        @wraps(function)
        def run(*args: Any, **kwargs: Any) -> Output:
            if (scope := scope_of_run()).reason:
                raise UsageError(scope.reason)
            refresh()
            return doc_functions(library.within(scope))[position](*args, **kwargs)

        return run

    functions = enumerate(doc_functions(library))
    return [as_tool(fresh(*each), reports_outages=True) for each in functions]


class PassageRetriever(BaseRetriever):
    search: Callable[[Scope, str], Sequence[Passage]]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        if (scope := scope_of_run()).reason:
            raise UsageError(scope.reason)
        return [as_document(passage) for passage in self.search(scope, query)]


def answering_runnable(
    ask: Callable[[str], Answer], aask: Callable[[str], Awaitable[Answer]]
) -> Runnable[Any, Any]:
    """Takes and gives only `messages`, so none of our state can collide with the caller's."""

    def answer(state: Mapping[str, Any]) -> dict[str, Any]:
        return {"messages": [AIMessage(briefing(ask(_task(state))))]}

    async def aanswer(state: Mapping[str, Any]) -> dict[str, Any]:
        return {"messages": [AIMessage(briefing(await aask(_task(state))))]}

    return RunnableLambda(answer, afunc=aanswer, name="citescout")


def _task(state: Mapping[str, Any]) -> str:
    return str(convert_to_messages(state["messages"])[-1].text)
