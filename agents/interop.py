"""The documents as parts for other people's agents: tools, a retriever and a subagent."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import ensure_config, set_config_context
from langchain_core.tools import BaseTool

from citescout.agents.access import scope_of_run
from citescout.agents.tools import Output, as_tool, doc_functions
from citescout.answers.briefing import briefing
from citescout.answers.links import with_url
from citescout.core.answer import Answer
from citescout.core.passage import Passage
from citescout.core.workers import in_worker
from citescout.library import Library
from citescout.middleware.reporting import as_document
from citescout.middleware.state import Rows, from_rows, to_rows

ANSWERS = "citescout_answers"
"""The key of a calling graph's state that takes the subagent's answers, if it has such a key."""


def standalone_tools(
    library: Library, refresh: Callable[[], None], url_template: str | None
) -> list[BaseTool]:
    """Outside our graphs no question opens with a refresh, so every call does its own."""

    def linked(rows: Rows) -> Rows:
        return to_rows(with_url(each, library.reader, url_template) for each in from_rows(rows))

    def fresh(position: int, function: Callable[..., Output]) -> Callable[..., Output]:
        @wraps(function)
        def run(*args: Any, **kwargs: Any) -> Output:
            view = library.within(scope_of_run())
            refresh()
            text, found = doc_functions(view, view.add_retrieved)[position](*args, **kwargs)
            found["read"], found["seen"] = linked(found["read"]), linked(found["seen"])
            warnings = (f"warning: {warning}" for warning in found.get("warnings", ()))
            return "\n".join([text, *dict.fromkeys(warnings)]), found

        return run

    functions = enumerate(doc_functions(library))
    return [as_tool(fresh(*each), reports_outages=True) for each in functions]


class PassageRetriever(BaseRetriever):
    """It searches within the run of the config that it is given, as a tool does."""

    search: Callable[[str], Sequence[Passage]]
    link: Callable[[Passage], Passage]
    traced: Callable[[RunnableConfig | None], RunnableConfig]

    def invoke(self, input: str, config: RunnableConfig | None = None, **options: Any) -> Any:
        config = self.traced(config)
        with set_config_context(ensure_config(config)) as run:
            return run.run(super().invoke, input, config, **options)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        return await in_worker(self.invoke, input, config, **options)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        return [as_document(self.link(passage)) for passage in self.search(query)]


def answering_runnable(
    ask: Callable[[str], Answer], aask: Callable[[str], Awaitable[Answer]]
) -> Runnable[Any, Any]:
    """Takes only `messages`, and gives none of our state, which could collide with the caller's."""

    def answer(state: Mapping[str, Any]) -> dict[str, Any]:
        return _handed_back(ask(_task(state)))

    async def aanswer(state: Mapping[str, Any]) -> dict[str, Any]:
        return _handed_back(await aask(_task(state)))

    return RunnableLambda(answer, afunc=aanswer, name="citescout")


def _task(state: Mapping[str, Any]) -> str:
    return str(convert_to_messages(state["messages"])[-1].text)


def _handed_back(answer: Answer) -> dict[str, Any]:
    """A deep agent's `task` keeps only a message's text, so the data is in the state as well."""
    record = replace(answer, evidence=[]).to_dict()
    message = AIMessage(briefing(answer), response_metadata={"answer": record})
    return {"messages": [message], ANSWERS: [record]}
