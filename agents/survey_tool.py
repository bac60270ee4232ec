"""The coordinator's `survey` tool, for a question whose answer is spread over every document."""

from collections.abc import Callable
from functools import cache
from typing import Any

from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.types import Command

from citescout.agents.dependencies import Dependencies, Graph
from citescout.core.errors import UsageError
from citescout.core.queries import checked_questions
from citescout.core.survey import Survey
from citescout.core.workers import in_worker
from citescout.evidence.previews import one_line, tagged
from citescout.library import Library
from citescout.middleware.state import artifact, update
from citescout.middleware.survey import SurveyMiddleware
from citescout.surveys.documents import documents_of
from citescout.surveys.summary import Summary

_HITS = 5
"""Passages to search for, for each document that is to be chosen by them."""


def surveys(deps: Dependencies, graph: Callable[[], Graph]) -> list[SurveyMiddleware]:
    """None where no question can start one. The `graph` is built when one first does."""
    if deps.model.is_none or not deps.settings.survey_limit or not deps.library.has_documents:
        return []
    return [SurveyMiddleware(_tool(deps, cache(graph)), deps.library, deps.prompts, deps.redaction)]


def _tool(deps: Dependencies, graph: Callable[[], Graph]) -> BaseTool:
    note = deps.prompts("surveyed")

    def start(questions: list[str], state: dict[str, Any]) -> tuple[dict[str, Any], int]:
        try:
            questions = checked_questions(questions)
        except UsageError as error:  # for the model to mend, or to search instead
            raise ToolException(one_line(str(error))) from error
        library, turn = deps.library, state["turn"]
        paths = documents_of(library, library.refresh().skipped)
        chosen = _likeliest(library, paths, [turn["query"], *questions], deps.settings.survey_limit)
        spent = [entry for entry in state["ledger"].values() if entry["turn"] == turn["id"]]
        return {"questions": questions, "paths": chosen, "turn": turn, "spent": spent}, len(paths)

    def survey(questions: list[str], runtime: ToolRuntime[Any, Any]) -> Any:
        given, documents = start(questions, runtime.state)
        return _reported(graph().invoke(given), documents, runtime, note)

    async def asurvey(questions: list[str], runtime: ToolRuntime[Any, Any]) -> Any:
        given, documents = await in_worker(start, questions, runtime.state)
        return _reported(await graph().ainvoke(given), documents, runtime, note)

    return StructuredTool.from_function(
        survey, asurvey, description="Surveys.", handle_tool_error=True
    )


def _likeliest(library: Library, paths: list[str], queries: list[str], limit: int) -> list[str]:
    if len(paths) <= limit:
        return paths
    hits = library.search(queries, limit * _HITS, ranking="keyword")
    return sorted(list(dict.fromkeys([*(hit.passage.path for hit in hits), *paths]))[:limit])


def _reported(
    result: dict[str, Any], documents: int, runtime: ToolRuntime[Any, Any], note: str
) -> Command[Any]:
    table = Survey.from_dict(result["survey"])
    summary = Summary(table.questions, table.rows, documents)
    passage, fields = summary.passage(), result["survey"] | {"documents": documents}
    found = {**artifact(read=[passage, *summary.quotes()]), "survey": fields}
    text = f"{tagged(passage, passage.text)}\n{note}"
    message = ToolMessage(text, name="survey", tool_call_id=runtime.tool_call_id, artifact=found)
    ledger = {f"{runtime.tool_call_id} {n}": entry for n, entry in enumerate(result["entries"])}
    warnings = dict.fromkeys(table.warnings, False)
    return Command(update=update(messages=[message], ledger=ledger, warnings=warnings))
