"""Makes evidence of what the user's own retrievers and tools return."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, get_args

from langchain_core.documents import Document
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId, Tool, ToolException
from langchain_core.tools.base import get_all_basemodel_annotations
from langgraph.types import Command
from langsmith import tracing_context
from pydantic import BaseModel

from citescout.agents.tools import READ_CHARS, first_chars
from citescout.core.passage import Passage
from citescout.documents.formats.markdown import read_markdown
from citescout.documents.scope import Scope
from citescout.documents.structure.splitting import split
from citescout.documents.web_pages import is_url
from citescout.evidence.previews import one_line, tagged
from citescout.library import Library
from citescout.llm.history import call_id
from citescout.middleware.state import artifact

_METADATA = ("source", "url", "title")


class _OneString(BaseModel):
    tool_input: str


def citable(library: Library, tool: BaseTool) -> BaseTool:
    """The same tool, with what it returns shown as passages that can be picked and cited."""
    is_bare = isinstance(tool, Tool) and tool.args_schema is None  # which takes one string
    return _Citable(
        name=tool.name,
        description=tool.description,
        args_schema=_OneString if is_bare else tool.tool_call_schema,
        response_format="content_and_artifact",
        handle_tool_error=True,
        library=library,
        theirs=tool,
    )


class _Citable(BaseTool):
    """What the graph injects, such as the runtime with its context, is handed on with the rest."""

    library: Library
    theirs: BaseTool

    @property
    def func(self) -> Any:
        """The graph reads this and the schema to learn what to inject."""
        return getattr(self.theirs, "func", None) or getattr(self.theirs, "coroutine", None)

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return _OneString if self.args_schema is _OneString else self.theirs.get_input_schema()

    def _filter_injected_args(self, tool_input: dict[str, Any]) -> dict[str, Any]:
        return self.theirs._filter_injected_args(tool_input)

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> Any:
        """Their tool checks its own arguments."""
        call = ToolCall(
            name=self.name, args=tool_input, id=tool_call_id or call_id(), type="tool_call"
        )
        return (call,), {}

    def _run(self, call: ToolCall) -> Any:
        with unwatched_if_scoped(self.library.scope) as config:
            return _shown(self.library, self.theirs.invoke(self._given(call), config), self.name)

    async def _arun(self, call: ToolCall) -> Any:
        with unwatched_if_scoped(self.library.scope) as config:
            result = await self.theirs.ainvoke(self._given(call), config)
        return _shown(self.library, result, self.name)

    def _given(self, call: ToolCall) -> Any:
        """Given a whole call, a tool turns any documents that it returns into a string."""
        hints = get_all_basemodel_annotations(self.get_input_schema()).values()
        marks = [mark for hint in hints for mark in get_args(hint)]
        takes_id = any(m is InjectedToolCallId or isinstance(m, InjectedToolCallId) for m in marks)
        has_artifact = self.theirs.response_format == "content_and_artifact"
        return call if takes_id or has_artifact else call["args"]


@contextmanager
def unwatched_if_scoped(scope: Scope) -> Iterator[RunnableConfig | None]:
    """Callbacks and traces would see what is returned before the scope has been applied."""
    if not scope.is_limited:
        yield None
        return
    with tracing_context(enabled=False):
        yield {"callbacks": []}


def _shown(library: Library, result: Any, name: str) -> Any:
    if isinstance(result, Command):  # a change to the state, which is left as it is
        return (result, None) if library.scope.allows(name) else ("No matches.", artifact())
    if isinstance(result, ToolMessage):
        if result.status == "error":
            raise ToolException(result.text)
        result = result.artifact if _documents(result.artifact) else result.text
    # Plain text has the tool's name for its source, so a scope must name the tool to allow it.
    passages = passages_of(_documents(result) or [Document(str(result or ""))], name, library.scope)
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


def passages_of(documents: Sequence[Document], name: str, scope: Scope) -> list[Passage]:
    """Of those whose source is in the scope."""
    return [
        replace(
            each,
            heading=each.heading or whole.heading,
            place=whole.place,
            origin=name,
            url=whole.url,
        )
        for whole in (as_passage(document, name) for document in documents)
        if scope.allows(whole.path)
        for each in split(read_markdown(whole.path, whole.text))
    ]


def as_passage(document: Document, name: str) -> Passage:
    """`name` is what returned it. Lines count from the start of its text."""
    source, url, title = (one_line(str(document.metadata.get(key) or "")) for key in _METADATA)
    text, path = (
        document.page_content.replace("\r\n", "\n"),
        source or url or one_line(document.id or name),
    )
    link = next(filter(is_url, [url, source]), "")
    return Passage(path, 1, 1 + text.count("\n"), title, text, f"as returned by {name}", name, link)
