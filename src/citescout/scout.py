"""`Scout`: the Python interface, on which the command line is built."""

from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import aclosing
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, cast

from citescout.agents.extensions import Extensions
from citescout.backend import Backend, Globs, as_scope
from citescout.core.answer import Answer
from citescout.core.approval import Approve, AsyncApprove
from citescout.core.arguments import with_checked_arguments
from citescout.core.claim import Claim
from citescout.core.events import Event
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.core.protocols import ChatModel, Reranker
from citescout.core.survey import Survey, SurveyEvent
from citescout.graphs.options import AskOptions
from citescout.library import index_fully
from citescout.prompts import Prompts
from citescout.stores.report import IndexReport
from citescout.viewer import Viewer

if TYPE_CHECKING:  # LangChain takes a second or two to import, and `search` has no need of it
    from uuid import UUID

    from deepagents import CompiledSubAgent
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.documents import BaseDocumentCompressor, Document
    from langchain_core.retrievers import BaseRetriever, RetrieverLike
    from langchain_core.runnables import RunnableConfig
    from langchain_core.tools import BaseTool
    from langgraph.checkpoint.base import BaseCheckpointSaver

    from citescout.agents.dependencies import Graph
    from citescout.threads.saved import SavedThreads

StrPath = str | PathLike[str]
Question = Annotated[str, "For a conversation, name a thread, or give the messages to graph()."]
_TO_MAKE_ONE = "A vector store has as_retriever(), and RunnableLambda makes one of a function."


@with_checked_arguments
class Scout:
    """Answers questions about a set of documents. One `Scout` can serve many at once.

    Args:
        docs: A folder or a file, or several.
        model: `provider:name`, a LangChain chat model, or `"none"` for answers made of quotations.
            If omitted: a current Sonnet when `ANTHROPIC_API_KEY` is set, and otherwise none.
        index_dir: Where to keep the index, in place of the platform's cache.
        instructions: Added to the prompt of the model that answers.
        prompts: Replacements for our prompts, by their files' names, such as `searcher`.
        middleware: LangChain middleware for the agent that answers.
        searcher_middleware: The same for the searchers.
        tools: More tools for the searchers, and for `direct`. What they return can be cited.
        retrievers: LangChain retrievers, searched beside the folder or in its place.
        reranker: A LangChain document compressor or cross-encoder, to order each search's results.
        **settings: Any other setting, such as `scope=["public/**"]` for all that may be seen,
            `url_template=` for links, or `index_url=` for a shared index,
            which needs `docs` only to `index`. What isn't given comes from
            `CITESCOUT_*` variables, `.env` and `citescout.toml`. The two files can't choose a
            hosted model.

    Raises:
        UsageError: The docs don't exist, or a setting is wrong.
    """

    def __init__(
        self,
        docs: StrPath | Sequence[StrPath] | None = None,
        model: str | ChatModel | None = None,
        index_dir: StrPath | None = None,
        *,
        instructions: str = "",
        prompts: Mapping[str, str] | None = None,
        middleware: "Sequence[AgentMiddleware[Any, Any, Any]]" = (),
        searcher_middleware: "Sequence[AgentMiddleware[Any, Any, Any]]" = (),
        tools: "Sequence[BaseTool | Callable[..., Any]]" = (),
        retrievers: "Annotated[Sequence[RetrieverLike], _TO_MAKE_ONE]" = (),
        reranker: "BaseDocumentCompressor | Reranker | None" = None,
        **settings: Any,
    ) -> None:
        own = Extensions(
            instructions, Prompts(prompts or {}), middleware, searcher_middleware, tools
        )
        settings |= {"docs": docs, "model": model, "index_dir": index_dir, "reranker": reranker}
        self._backend = Backend(settings, own, retrievers)

    @property
    def model(self) -> str:
        """The one that answers, as `provider:name`, or `none`."""
        from citescout.llm.models import chosen_name

        return chosen_name(self._backend.settings.model)

    @property
    def documents(self) -> Viewer:
        """To list them, and to show a person a quote in its place."""
        return Viewer(self._backend.seen, self._backend.library.source.name)

    @property
    def threads(self) -> "SavedThreads":
        """Those about these documents, to list, read and delete."""
        from citescout.threads.saved import SavedThreads

        docs = self._backend.library.source.identity
        return SavedThreads(
            self._backend.threads, docs, lambda scope: self._backend.seen(scope).scope
        )

    def index(self, *, embed: bool = False, progress: Progress = unwatched) -> IndexReport:
        """Bring the index up to date. Optional: `search` and `ask` do so themselves.

        In a large folder they embed only the passages that a query's words find. This embeds all,
        up to 50,000, and with `embed` any number; it can be stopped and run again. A shared index
        changes only through this.
        """
        return index_fully(self._backend.library, progress, embed=embed)

    def search(
        self,
        query: str | Sequence[str],
        k: int = 10,
        *,
        paths: Globs | None = (),
        scope: Globs | None = None,
        ranking: str | None = None,
    ) -> list[Passage]:
        """The best `k` passages for a query, or for several fused. No language model is called.

        Given `paths`, such as `guides/**`, it searches those files and no retriever. Here and in
        every method, a `scope` narrows the Scout's own. Warnings go to the `citescout` logger.
        """
        return self._backend.search(query, k, paths, scope, ranking)

    def read(
        self,
        path: str,
        first_line: int = 1,
        last_line: int | None = None,
        *,
        scope: Globs | None = None,
    ) -> Passage:
        """Lines of a document as it is now, numbered as citations number them."""
        self._backend.library.require_documents()
        return self._backend.seen(scope).reader.lines(path, first_line, last_line)

    def check(
        self,
        text: str,
        passages: "str | Passage | Document | Sequence[str | Passage | Document] | None" = None,
        *,
        scope: Globs | None = None,
        progress: Progress = unwatched,
        on_warning: Callable[[str], None] | None = None,
    ) -> list[Claim]:
        """A verdict for each claim in anyone's text. No language model is called.

        Args:
            text: Markdown or plain text. A mark such as `[2]` means the second of the `passages`.
            passages: What the text should follow from. If omitted, the docs are searched for
                each claim.
            scope: All that may be searched.
            progress: Is told of the claims, and of the entailment model's first download.
            on_warning: Is given each warning. They also go to the `citescout` logger, once each.

        Raises:
            CitescoutError: A claim needs the entailment model, and that can't be had.
        """
        return self._backend.check(text, passages, scope, progress, on_warning)

    def ask(
        self,
        question: Question,
        mode: str | None = None,
        thread: "str | int | UUID | None" = None,
        *,
        approve: Approve | None = None,
        config: "RunnableConfig | None" = None,
        response_format: Any = None,
        context: Any = None,
        **settings: Any,
    ) -> Answer:
        """Answer a question, with citations checked against the files.

        Args:
            question: In any words.
            mode: The strategy; `fanout` unless set otherwise.
            thread: A name under which to keep the conversation, so that later questions can
                follow from this one. Without it nothing is stored.
            approve: With `web=True`, is given each `WebCall` before it is made. It returns `True`,
                `False` or other arguments. For `aask` and `astream` it may be a coroutine function.
            config: A `RunnableConfig`, with callbacks, tags, metadata or a run name.
            response_format: A schema, as `create_agent` takes it, for `Answer.structured`.
            context: The run's LangGraph context, for your middleware, tools and retrievers.
            **settings: For this question only, such as `max_tokens=4000`. A `scope` narrows the
                Scout's own, and holds for the thread's follow-ups until one names another.

        Raises:
            CitescoutError: The key or the model's name is wrong, or there is nothing to search.
                A provider that is merely down gives a `partial` answer instead.
        """
        options = AskOptions(thread, approve, config, response_format, context, mode, settings)
        return self._backend.prepare(question, options).answer()

    async def aask(
        self,
        question: Question,
        mode: str | None = None,
        thread: "str | int | UUID | None" = None,
        *,
        approve: AsyncApprove | None = None,
        config: "RunnableConfig | None" = None,
        response_format: Any = None,
        context: Any = None,
        **settings: Any,
    ) -> Answer:
        """`ask`, without blocking the event loop."""
        options = AskOptions(thread, approve, config, response_format, context, mode, settings)
        run = await self._backend.aprepare(question, options)
        return await run.aanswer()

    def stream(
        self,
        question: Question,
        mode: str | None = None,
        thread: "str | int | UUID | None" = None,
        *,
        approve: Approve | None = None,
        config: "RunnableConfig | None" = None,
        response_format: Any = None,
        context: Any = None,
        **settings: Any,
    ) -> Iterator[Event]:
        """`ask`, reporting as it goes. The last event is the `Answer`."""
        options = AskOptions(thread, approve, config, response_format, context, mode, settings)
        yield from self._backend.prepare(question, options).events()

    async def astream(
        self,
        question: Question,
        mode: str | None = None,
        thread: "str | int | UUID | None" = None,
        *,
        approve: AsyncApprove | None = None,
        config: "RunnableConfig | None" = None,
        response_format: Any = None,
        context: Any = None,
        **settings: Any,
    ) -> AsyncIterator[Event]:
        """`stream`, without blocking the event loop."""
        options = AskOptions(thread, approve, config, response_format, context, mode, settings)
        run = await self._backend.aprepare(question, options)
        async with aclosing(run.aevents()) as events:
            async for event in events:
                yield event

    def survey(self, questions: str | Sequence[str], **options: Any) -> Survey:
        """Put the same questions to every document: a row for each, and a cell for each question.

        Each cell is saved as it is made, so the same call goes on after a stop, and later asks
        only about documents that have changed. The options are those of `stream_survey`.
        """
        *_, survey = self.stream_survey(questions, **options)
        return cast(Survey, survey)

    async def asurvey(self, questions: str | Sequence[str], **options: Any) -> Survey:
        """`survey`, without blocking the event loop."""
        events = [event async for event in self.astream_survey(questions, **options)]
        return cast(Survey, events[-1])

    def stream_survey(
        self,
        questions: str | Sequence[str],
        *,
        fresh: bool = False,
        config: "RunnableConfig | None" = None,
        context: Any = None,
        **settings: Any,
    ) -> Iterator[SurveyEvent]:
        """The `Estimate`, before anything is spent; each `Row` as it comes; and the `Survey`.

        Args:
            questions: Each as it would be put to one document, such as "When does it end?".
            fresh: Whether to ask again what an earlier survey has answered.
            config: As for `ask`, and so is `context`.
            **settings: For this survey only, such as `paths`, `scope`, `concurrency` or `max_cost`.
        """
        options = AskOptions(config=config, context=context, others=settings)
        yield from self._backend.runner.prepare_survey(questions, fresh, options).events()

    async def astream_survey(
        self,
        questions: str | Sequence[str],
        *,
        fresh: bool = False,
        config: "RunnableConfig | None" = None,
        context: Any = None,
        **settings: Any,
    ) -> AsyncGenerator[SurveyEvent, None]:
        """`stream_survey`, without blocking the event loop."""
        import asyncio

        options = AskOptions(config=config, context=context, others=settings)
        given = questions, fresh, options, asyncio.get_running_loop()
        run = await asyncio.to_thread(lambda: self._backend.runner.prepare_survey(*given))
        async with aclosing(run.aevents()) as events:
            async for event in events:
                yield event

    def graph(
        self,
        mode: str | None = None,
        *,
        checkpointer: "BaseCheckpointSaver[Any] | bool | None" = None,
        response_format: Any = None,
        **settings: Any,
    ) -> "Graph":
        """The compiled LangGraph graph: `messages` in; `messages`, `answer` and `usage` out."""
        graph = self._backend.runner.graph(
            AskOptions(response_format=response_format, mode=mode, others=settings)
        )
        return graph.copy(update={"checkpointer": checkpointer})

    def as_server_graph(
        self, mode: str | None = None, *, context_schema: type | None = None, **settings: Any
    ) -> "Callable[..., Awaitable[Graph]]":
        """`graph`, for a `langgraph.json` to name. Each run is held to its user's `docs_scope`.

        A caller may send a `scope`, or else the fields of your `context_schema`, and no settings.
        """
        from citescout.graphs.server import factory_of

        self._backend.settings.updated(settings | {"mode": mode})  # refuses a wrong one now
        return factory_of(partial(self.graph, mode, **settings), context_schema)

    def as_tools(self, *, scope: Globs | None = None) -> "list[BaseTool]":
        """`search_docs`, `read_docs` and `grep_docs`, for any LangChain agent."""
        from citescout.agents.interop import standalone_tools

        library = self._backend.within(scope).only(self._backend.settings.paths)
        return standalone_tools(library, self._backend.refresh, self._backend.settings.url_template)

    def as_retriever(
        self, k: int = 4, *, paths: Globs | None = (), scope: Globs | None = None
    ) -> "BaseRetriever":
        """`search` as a LangChain retriever. A document's metadata has the passage's fields."""
        from citescout.agents.interop import PassageRetriever
        from citescout.answers.links import with_url

        search = partial(self.search, k=k, paths=paths, scope=as_scope(scope))
        link = partial(
            with_url,
            reader=self._backend.library.reader,
            template=self._backend.settings.url_template,
        )
        return PassageRetriever(search=search, link=link, traced=self._backend.traced)

    def as_subagent(
        self,
        name: str = "docs",
        description: str = "Answers one whole question from the documentation, with citations.",
        *,
        scope: Globs | None = None,
    ) -> "CompiledSubAgent":
        """`ask` as one of the `subagents` of a deep agent. It never uses the web."""
        from citescout.agents.interop import answering_runnable

        fixed: dict[str, Any] = {"web": False, "scope": as_scope(scope)}
        runnable = answering_runnable(partial(self.ask, **fixed), partial(self.aask, **fixed))
        return {"name": name, "description": description, "runnable": runnable}
