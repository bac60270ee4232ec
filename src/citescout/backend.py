"""What a `Scout`'s methods share: its settings, its library, its runner and its warnings."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from threading import Lock
from typing import TYPE_CHECKING, Any

from citescout.agents.extensions import Extensions
from citescout.config.loading import load_settings, refused_models
from citescout.config.settings import Settings
from citescout.core.claim import Claim
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.core.queries import checked
from citescout.graphs.options import AskOptions
from citescout.library import Library, open_library
from citescout.ranking.fusion import fuse
from citescout.stores.notices import warnings_of

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from langchain_core.documents import Document
    from langchain_core.retrievers import RetrieverLike
    from langchain_core.runnables import RunnableConfig

    from citescout.graphs.runner import QuestionRun, Runner
    from citescout.threads.store import ThreadStore

Globs = str | PathLike[str] | Sequence[str | PathLike[str]]

_LOG = logging.getLogger("citescout")


class Backend:
    """Safe to share between threads. It imports LangChain only for what needs that."""

    def __init__(
        self,
        given: Mapping[str, Any],
        extensions: Extensions,
        retrievers: "Sequence[RetrieverLike]",
    ) -> None:
        reranker, theirs = given["reranker"], None
        if hasattr(reranker, "compress_documents"):
            from citescout.llm.reranking import CompressorScores

            reranker = CompressorScores(reranker)
        self.settings = load_settings(**{**given, "reranker": reranker})
        if retrievers:
            from citescout.agents.retrievers import UsersRetrievers

            theirs = UsersRetrievers(retrievers, self.settings.timeout, self.traced)
        self.library = open_library(self.settings, theirs)
        self._extensions = extensions
        self._warned: set[str] = set()
        self._lock = Lock()
        self._runner: Runner | None = None
        self.log([*refused_models(**given).values()])

    @property
    def runner(self) -> "Runner":
        from citescout.graphs.runner import Runner

        with self._lock:
            self._runner = self._runner or Runner(self.library, self.settings, self._extensions)
            return self._runner

    @cached_property
    def threads(self) -> "ThreadStore":
        from citescout.threads.sqlite import open_threads

        return open_threads(self.settings.threads_url)

    def traced(self, config: "RunnableConfig | None") -> "RunnableConfig":
        """For a call that is in no graph of ours, and so begins a trace of its own."""
        from citescout.graphs.tracing import traced_for

        return traced_for(self._extensions, config)

    def within(self, scope: Globs | None) -> Library:
        return self.library.within(as_scope(scope))

    def seen(self, scope: Globs | None = None) -> Library:
        """As far as the LangGraph run that this is called from may see. Most calls are in none."""
        if "langchain_core.runnables" not in sys.modules:
            return self.within(scope)
        from citescout.agents.access import scope_of_run

        return self.within(scope).within(scope_of_run())

    def refresh(self) -> None:
        self.log(warnings_of(self.library.refresh()))

    def search(
        self,
        query: str | Sequence[str],
        k: int,
        paths: Globs | None,
        scope: Globs | None,
        ranking: str | None,
    ) -> list[Passage]:
        queries = [checked(text) for text in ([query] if isinstance(query, str) else query)]
        if k < 1:
            raise UsageError(f"k must be at least 1, not {k}.")
        settings = self.settings.updated({"paths": paths or None, "ranking": ranking})
        library = self.seen(scope).ranked_by(settings.ranking)
        self.log(warnings_of(library.refresh()))
        self.log([notice for query in queries for notice in library.get_ready_for(query)])
        found = [hit.passage for hit in library.search(queries, k, settings.paths)]
        for query in queries:
            self.log(library.notices(query, of_backlog=not found))
        if paths:
            return found
        return fuse(library.add_retrieved(query, found, _LOG.warning) for query in queries)[:k]

    def check(
        self,
        text: str,
        passages: Any,
        scope: Globs | None,
        progress: Progress,
        on_warning: Callable[[str], None] | None,
    ) -> list[Claim]:
        from citescout.answers.checker import Checker

        library, given = self.seen(scope), None
        if passages is None:
            self.log(warnings_of(library.refresh()), on_warning)
        else:
            is_several = isinstance(passages, Sequence) and not isinstance(passages, str)
            given = list(map(_as_given, passages if is_several else [passages]))
        result = Checker(library, self.settings).check(text, given, progress=progress)
        self.log(result.warnings, on_warning)
        return result.claims

    def prepare(
        self, question: str, options: AskOptions, loop: "AbstractEventLoop | None" = None
    ) -> "QuestionRun":
        from citescout.graphs.warm_up import warming_up

        with warming_up(self.library, self.settings.updated(options.settings), checked(question)):
            return self.runner.prepare(question, options, loop)

    async def aprepare(self, question: str, options: AskOptions) -> "QuestionRun":
        import asyncio

        return await asyncio.to_thread(self.prepare, question, options, asyncio.get_running_loop())

    def log(self, warnings: Sequence[str], listener: Callable[[str], None] | None = None) -> None:
        """The listener is told each time, and the logger once."""
        for warning in warnings:
            if listener:
                listener(warning)
            if warning not in self._warned:
                self._warned.add(warning)
                _LOG.warning(warning)


def _as_given(passage: "str | Passage | Document") -> str | Passage:
    if isinstance(passage, str | Passage):
        return passage
    from citescout.agents.user_sources import as_passage

    return as_passage(passage, "your retriever")


def as_scope(globs: Globs | None) -> tuple[str, ...] | None:
    return Settings().updated({"scope": globs}).scope
