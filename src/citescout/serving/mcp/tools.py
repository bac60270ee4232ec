"""What an MCP client is offered. Every word here costs it tokens on every request."""

from collections.abc import Awaitable
from contextlib import aclosing
from dataclasses import asdict
from importlib.metadata import version
from typing import Any, TypeVar, cast

from langchain_core.messages import ToolCall, ToolMessage
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from citescout.answers.briefing import briefing, check_briefing
from citescout.core.errors import CitescoutError
from citescout.core.survey import Estimate, Survey
from citescout.core.workers import in_worker
from citescout.scout import Scout
from citescout.surveys.summary import survey_briefing

_T = TypeVar("_T")
_PLACE = ("path", "first_line", "last_line", "place", "url", "origin")


def create_server(scout: Scout) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "citescout", version=version("citescout"), log_level="WARNING"
    )
    tool = server.tool(
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
        structured_output=False,  # whose schemas would be longer than all the rest
    )
    tools = {tool.name: tool for tool in scout.as_tools()}

    async def call(name: str, **arguments: Any) -> ToolMessage:
        request = ToolCall(name=name, args=arguments, id=name, type="tool_call")
        result: ToolMessage = await tools[name].ainvoke(request)
        if result.status == "error":
            raise ToolError(result.text)
        return result

    @tool
    async def search_docs(queries: list[str], skip: int = 0) -> CallToolResult:
        """Search the docs with 1-6 queries at once. A line per passage: id, place, preview."""
        result = await call("search_docs", queries=queries, skip=skip)
        return _result(result.text, citations=_places(result.artifact["seen"]))

    @tool
    async def read_docs(ids: list[str], neighbours: int = 0) -> CallToolResult:
        """Read passages by id or as path:first-last, with that many neighbours on each side."""
        result = await call("read_docs", ids=ids, neighbours=neighbours)
        if not result.artifact["read"]:
            raise ToolError(result.text)
        return _result(result.text, citations=_places(result.artifact["read"]))

    @tool
    async def ask(question: str) -> CallToolResult:
        """Answer a question from the docs, with citations checked against the files."""
        answer = await _reported(scout.aask(question, web=False))  # nobody is here to approve
        citations = list(map(asdict, answer.citations))
        return _result(briefing(answer), status=answer.status, citations=citations)

    @tool
    async def check(text: str, passages: list[str] | None = None) -> CallToolResult:
        """Say whether each claim in a text follows from the docs, or from the passages if given."""
        warnings: list[str] = []
        # A model often fills in an argument that it has no use for with an empty list.
        checking = in_worker(scout.check, text, passages or None, on_warning=warnings.append)
        claims = await _reported(checking)
        return _result(check_briefing(claims, warnings), claims=[c.to_dict() for c in claims])

    @tool
    async def survey(
        questions: list[str], paths: list[str] | None = None, confirm: bool = False
    ) -> CallToolResult:
        """Put the same questions, such as "When does it end?", to every document, or to `paths`."""
        table = await _reported(_surveyed(scout, questions, paths or None, confirm))
        return _result(survey_briefing(table), rows=[row.to_dict() for row in table.rows])

    return server


async def _surveyed(
    scout: Scout, questions: list[str], paths: list[str] | None, confirm: bool
) -> Survey:
    async with aclosing(scout.astream_survey(questions, paths=paths)) as events:
        async for event in events:
            if isinstance(event, Estimate) and event.is_large and not confirm:
                raise ToolError(
                    f"Nothing was asked yet: {event.in_words()} If the user agrees to that, "
                    "call again with confirm. To read fewer documents, give paths."
                )
    return cast(Survey, event)


def _result(text: str, **fields: Any) -> CallToolResult:
    """The data has the text too, since a client may show its model either one alone."""
    content = TextContent(type="text", text=str(text))
    return CallToolResult(content=[content], structured_content={"text": str(text), **fields})


def _places(passages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{field: passage[field] for field in _PLACE} for passage in passages]


async def _reported(work: Awaitable[_T]) -> _T:
    """A client is told the words of no other kind of error."""
    try:
        return await work
    except CitescoutError as error:
        raise ToolError(str(error)) from error
