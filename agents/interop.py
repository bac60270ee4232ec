"""The documents as parts for other people's agents: tools, a retriever and a subagent."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import wraps
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import ensure_config, run_in_executor, set_config_context
from langchain_core.tools import BaseTool

from citescout.agents.access import scope_of_run
from citescout.agents.tools import Output, as_tool, doc_functions
from citescout.answers.briefing import briefing
from citescout.core.answer import Answer
from citescout.core.passage import Passage
from citescout.library import Library
from citescout.middleware.reporting import as_document


def standalone_tools(library: Library, refresh: Callable[[], None]) -> list[BaseTool]:
    """Outside our graphs no question opens with a refresh, so every call does its own."""

    def fresh(position: int, function: Callable[..., Output]) -> Callable[..., Output]:
        @wraps(function)
        def run(*args: Any, **kwargs: Any) -> Output:
            scope = scope_of_run()
            refresh()
            return doc_functions(library.within(scope))[position](*args, **kwargs)

        return run

    functions = enumerate(doc_functions(library))
    return [as_tool(fresh(*each), reports_outages=True) for each in functions]


class PassageRetriever(BaseRetriever):
    """It searches within the run of the config that it is given, as a tool does."""

    search: Callable[[str], Sequence[Passage]]

    def invoke(self, input: str, config: RunnableConfig | None = None, **options: Any) -> Any:
        with set_config_context(ensure_config(config)) as run:
            return run.run(super().invoke, input, config, **options)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        return await run_in_executor(config, self.invoke, input, config, **options)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        return [as_document(passage) for passage in self.search(query)]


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
