"""Makes evidence of what the user's own retrievers and tools return."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, Tool, ToolException
from langchain_core.utils.pydantic import get_fields
from langsmith import tracing_context
from pydantic import BaseModel

from citescout.agents.tools import READ_CHARS, Output, first_chars
from citescout.core.passage import Passage
from citescout.documents.formats.markdown import read_markdown
from citescout.documents.readable import readable
from citescout.documents.structure.splitting import split
from citescout.evidence.previews import one_line, tagged
from citescout.library import Library
from citescout.llm.faults import describe
from citescout.llm.history import call_id
from citescout.middleware.reporting import Warn
from citescout.middleware.state import artifact
from citescout.ranking.fusion import best_first, fuse

_RERANKED = 8
"""From each ranking."""


class _OneString(BaseModel):
    tool_input: str


def add_retrieved(
    library: Library,
    retrievers: Sequence[BaseRetriever],
    query: str,
    found: Sequence[Passage],
    warn: Warn,
) -> Sequence[Passage]:
    """What was `found` in the folder, in one ranking with what the retrievers find."""
    theirs = []
    for retriever in retrievers:
        try:
            with _unwatched_if_scoped(library) as config:
                documents = retriever.invoke(query, config)
        except Exception as error:  # noqa: BLE001 (the folder's results must not be lost)
            warn(f"The retriever {retriever.get_name()} failed ({describe(error)}).")
        else:
            theirs.append(_passages(library, documents, retriever.get_name()))
    if not any(theirs):
        return found
    rankings = [list(found), *theirs]
    leading = fuse(ranking[:_RERANKED] for ranking in rankings)
    if logits := library.logits(query, list(map(readable, leading))):
        rankings.append(best_first(dict(zip(leading, logits, strict=True))))
    return fuse(rankings)


def citable(library: Library, tool: BaseTool) -> list[BaseTool]:
    """The same tool, with what it returns shown as passages that can be picked and cited.

    Only the graph can call one that takes its state or runtime. That is left as it is, or left
    out if a scope doesn't name it.
    """
    is_bare = isinstance(tool, Tool) and tool.args_schema is None  # which takes one string
    schema = _OneString if is_bare else tool.tool_call_schema
    if not (is_bare or isinstance(schema, dict)) and len(tool.args) != len(
        get_fields(tool.get_input_schema())
    ):
        return [tool] if library.scope.allows(tool.name) else []

    def given(arguments: dict[str, Any]) -> Any:
        call = ToolCall(name=tool.name, args=arguments, id=call_id(), type="tool_call")
        return call if tool.response_format == "content_and_artifact" else arguments

    def run(**arguments: Any) -> Output:
        with _unwatched_if_scoped(library) as config:
            return _shown(library, tool.invoke(given(arguments), config), tool.name)

    async def arun(**arguments: Any) -> Output:
        with _unwatched_if_scoped(library) as config:
            return _shown(library, await tool.ainvoke(given(arguments), config), tool.name)

    wrapped = StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=schema,
        func=run,
        coroutine=arun,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )
    return [wrapped]


@contextmanager
def _unwatched_if_scoped(library: Library) -> Iterator[RunnableConfig | None]:
    """Callbacks and traces would see what is returned before the scope has been applied."""
    if not library.scope.is_limited:
        yield None
        return
    with tracing_context(enabled=False):
        yield {"callbacks": []}


def _shown(library: Library, result: Any, name: str) -> Output:
    if isinstance(result, ToolMessage):
        if result.status == "error":
            raise ToolException(result.text)
        result = result.artifact if _documents(result.artifact) else result.text
    # Plain text has the tool's name for its source, so a scope must name the tool to allow it.
    passages = _passages(library, _documents(result) or [Document(str(result or ""))], name)
    shown, rest = first_chars(passages, READ_CHARS)
    rows = [tagged(passage, library.reader.excerpt(passage).text) for passage in shown]
    rows += [f"Cut at {READ_CHARS} characters."] * bool(rest)
    return "\n".join(rows) or "No matches.", artifact(read=shown)


def _documents(value: Any) -> list[Document]:
    """Wherever they stand in it, as beside their scores or under a key."""
    if isinstance(value, Document):
        return [value]
    items = (
        value.values()
        if isinstance(value, dict)
        else value
        if isinstance(value, list | tuple)
        else ()
    )
    return [document for item in items for document in _documents(item)]


def _passages(library: Library, documents: Sequence[Document], name: str) -> list[Passage]:
    """Those whose `source` is in the scope."""
    passages: list[Passage] = []
    for document in documents:
        source = one_line(str(document.metadata.get("source") or document.id or name))
        if library.scope.allows(source):
            passages += _split(document.page_content, source, name)
    return passages


def _split(text: str, source: str, name: str) -> list[Passage]:
    """Lines count from the start of the text."""
    passages = split(read_markdown(source, text.replace("\r\n", "\n")))
    return [replace(passage, place=f"as returned by {name}", origin=name) for passage in passages]
