"""What an MCP client is offered. Every word here costs it tokens on every request."""

import asyncio
from importlib.metadata import version
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from citescout.answers.briefing import briefing, check_briefing
from citescout.core.errors import CitescoutError
from citescout.scout import Scout


def create_server(scout: Scout) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "citescout", version=version("citescout"), log_level="WARNING"
    )
    tool = server.tool(
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
        structured_output=False,  # which would send each result twice
    )
    tools = {tool.name: tool for tool in scout.as_tools()}

    async def call(name: str, **arguments: Any) -> ToolMessage:
        request = ToolCall(name=name, args=arguments, id=name, type="tool_call")
        result: ToolMessage = await tools[name].ainvoke(request)
        if result.status == "error":
            raise ToolError(result.text)
        return result

    @tool
    async def search_docs(queries: list[str], skip: int = 0) -> str:
        """Search the docs with 1-6 queries at once. A line per passage: id, place, preview."""
        return str((await call("search_docs", queries=queries, skip=skip)).text)

    @tool
    async def read_docs(ids: list[str], neighbours: int = 0) -> str:
        """Read passages by id or as path:first-last, with that many neighbours on each side."""
        result = await call("read_docs", ids=ids, neighbours=neighbours)
        if not result.artifact["read"]:
            raise ToolError(result.text)
        return str(result.text)

    @tool
    async def ask(question: str) -> str:
        """Answer a question from the docs, with citations checked against the files."""
        try:
            return briefing(await scout.aask(question, web=False))  # nobody is here to approve
        except CitescoutError as error:
            raise ToolError(str(error)) from error

    @tool
    async def check(text: str) -> str:
        """Say whether each claim in a text follows from the docs."""
        warnings: list[str] = []
        try:
            claims = await asyncio.to_thread(scout.check, text, on_warning=warnings.append)
            return check_briefing(claims, warnings)
        except CitescoutError as error:
            raise ToolError(str(error)) from error

    return server
