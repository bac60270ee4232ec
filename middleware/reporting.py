"""Lets those who watch a run see into it: stream events, and retriever runs in traces."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import asdict

from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.runnables.config import ensure_config, get_callback_manager_for_config
from langgraph.config import get_stream_writer

from citescout.core.events import Activity, Indexing
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.core.stopping import raise_if_stopped
from citescout.llm.meter import format_call

Warn = Callable[[str], object]


def report(event: Activity | Indexing) -> None:
    """Write to the graph's `custom` stream, as plain data so that a server can pass it on."""
    get_stream_writer()({"event": type(event).__name__.lower(), **asdict(event)})


def announce(node: str, reply: AIMessage) -> AIMessage:
    """Report the tool calls that are about to run."""
    for call in reply.tool_calls:
        report(Activity(node, "tool", format_call(call)))
    return reply


def progress_reporter() -> Progress:
    """It may be called from a worker thread, which knows nothing of the graph.

    It is also where a long job learns that its question has been stopped.
    """
    context = copy_context()

    def progress(job: str, done: int, total: int) -> None:
        context.copy().run(raise_if_stopped)
        if done == total or done % max(1, total // 200) == 0:
            context.copy().run(report, Indexing(job, done, total))

    return progress


def traced_search(query: str, search: Callable[[], Sequence[Passage]]) -> Sequence[Passage]:
    """Run a search as a retriever run, so that a trace shows its documents."""
    manager = get_callback_manager_for_config(ensure_config())
    run = manager.on_retriever_start(None, query, name="search")
    try:
        passages = search()
    except Exception as error:
        run.on_retriever_error(error)
        raise
    run.on_retriever_end([as_document(passage) for passage in passages])
    return passages


def as_document(passage: Passage) -> Document:
    fields = asdict(passage)
    return Document(fields.pop("text"), id=passage.id, metadata={"source": passage.path, **fields})
