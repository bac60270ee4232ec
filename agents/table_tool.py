"""The tool that computes over whole tables."""

from typing import Annotated, Any

from langgraph.prebuilt import InjectedState

from citescout.agents.dependencies import Dependencies
from citescout.agents.tools import Output, as_tool
from citescout.evidence.previews import tagged
from citescout.evidence.tables import Tables
from citescout.middleware.state import artifact
from citescout.middleware.tables import TablesMiddleware


def table_queries(deps: Dependencies) -> TablesMiddleware:
    def query_table(sql: str, state: Annotated[dict[str, Any], InjectedState]) -> Output:
        """Its description is a prompt."""
        result = Tables(deps.library, state.get("tables", {})).query(sql).passage
        return tagged(result, result.text), artifact(read=[result])

    tool = as_tool(query_table)
    tool.description = deps.prompts("query")
    return TablesMiddleware(deps.library, deps.prompts, tool, has_model=not deps.model.is_none)
