"""Searches the user's LangChain retrievers, all at once, whether they block or are awaited."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableConfig

from citescout.agents.user_sources import passages_of, unwatched_if_scoped
from citescout.core.passage import Passage
from citescout.core.stopping import in_background, wait_for
from citescout.core.workers import on_loop, works_for_a_loop
from citescout.documents.scope import Scope
from citescout.llm.faults import describe


class UsersRetrievers:
    """One that fails, or is silent for `timeout` seconds, is warned of and done without."""

    def __init__(
        self,
        retrievers: Sequence[RetrieverLike],
        timeout: float,
        traced: Callable[[RunnableConfig | None], RunnableConfig],
    ) -> None:
        self._traced = traced
        self._retrievers = retrievers
        self._timeout = timeout
        self.names = [retriever.get_name() for retriever in retrievers]

    def search(
        self, query: str, scope: Scope, warn: Callable[[str], object]
    ) -> list[list[Passage]]:
        until, rankings = time.monotonic() + self._timeout, []
        with unwatched_if_scoped(scope) as config:
            calls = [_started(each, query, self._traced(config)) for each in self._retrievers]
        try:
            for name, call in zip(self.names, calls, strict=True):
                try:
                    if not wait_for(call, until - time.monotonic()):
                        raise TimeoutError(f"no reply in {self._timeout:g} seconds")
                    rankings.append(passages_of(_documents(call.result()), name, scope))
                except Exception as error:  # noqa: BLE001 (the others' results must not be lost)
                    warn(f"The retriever {name} failed ({describe(error)}).")
        finally:
            for call in calls:
                call.cancel()
        return rankings


def _started(retriever: RetrieverLike, query: str, config: RunnableConfig | None) -> Future[object]:
    if works_for_a_loop():
        return on_loop(retriever.ainvoke(query, config))
    return in_background(partial(_invoked, retriever, query, config))


def _invoked(retriever: RetrieverLike, query: str, config: RunnableConfig | None) -> object:
    try:
        return retriever.invoke(query, config)
    except (NotImplementedError, TypeError):  # a retriever's and a runnable's words for "await me"
        return on_loop(retriever.ainvoke(query, config)).result()


def _documents(returned: object) -> Sequence[Document]:
    if isinstance(returned, list | tuple) and all(isinstance(d, Document) for d in returned):
        return returned
    raise TypeError("it must return a list of Documents")
