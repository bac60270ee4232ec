"""Makes evidence of what the user's own retrievers and tools return."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.pydantic import get_fields

from citescout.agents.tools import READ_CHARS, Output, first_chars
from citescout.core.passage import Passage
from citescout.documents.formats.markdown import read_markdown
from citescout.documents.sentences import readable
from citescout.documents.splitting import split
from citescout.evidence.previews import one_line, tagged
from citescout.library import Library
from citescout.middleware.tool_calls import artifact, call_id
from citescout.ranking.fusion import best_first, fuse

_RERANKED = 8
"""From each ranking."""


def beside(
    library: Library, retrievers: Sequence[BaseRetriever], query: str, found: Sequence[Passage]
) -> Sequence[Passage]:
    """What was `found` in the folder, in one ranking with what the retrievers find."""
    theirs = [_passages(library, each.invoke(query), each.get_name()) for each in retrievers]
    if not any(theirs):
        return found
    rankings = [list(found), *theirs]
    leading = fuse(ranking[:_RERANKED] for ranking in rankings)
    if logits := library.relevance(query, list(map(readable, leading))):
        rankings.append(best_first(dict(zip(leading, logits, strict=True))))
    return fuse(rankings)


def citable(library: Library, tool: BaseTool) -> BaseTool:
    """The same tool, with what it returns shown as passages that can be picked and cited.

    One that takes the graph's state or runtime is left as it is, since only the graph can call it.
    """
    schema = tool.tool_call_schema
    if not isinstance(schema, dict) and len(tool.args) != len(get_fields(tool.get_input_schema())):
        return tool

    def given(arguments: dict[str, Any]) -> Any:
        call = ToolCall(name=tool.name, args=arguments, id=call_id(), type="tool_call")
        return call if tool.response_format == "content_and_artifact" else arguments

    def run(**arguments: Any) -> Output:
        return _shown(library, tool.invoke(given(arguments)), tool.name)

    async def arun(**arguments: Any) -> Output:
        return _shown(library, await tool.ainvoke(given(arguments)), tool.name)

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=schema,
        func=run,
        coroutine=arun,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _shown(library: Library, result: Any, name: str) -> Output:
    if isinstance(result, ToolMessage):
        if result.status == "error":
            raise ToolException(result.text)
        result = result.artifact if _documents(result.artifact) else result.text
    if documents := _documents(result):
        passages = _passages(library, documents, name)
    else:  # plain text has no source for a scope to go by. It is the tool's to limit.
        passages = _split(str(result or ""), name, name)
    shown, rest = first_chars(passages, READ_CHARS)
    rows = [*map(tagged, shown), *[f"Cut at {READ_CHARS} characters."] * bool(rest)]
    return "\n".join(rows) or "No matches.", artifact(read=shown)


def _documents(value: Any) -> list[Document]:
    items = value if isinstance(value, list | tuple) else [value]
    return list(items) if all(isinstance(item, Document) for item in items) else []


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
