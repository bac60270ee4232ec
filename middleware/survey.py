"""Lets the coordinator start a survey, and ends its answer with all that the survey found."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AnyMessage, ToolCall
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from pydantic import Field, create_model

from citescout.answers.conclusion import Conclusion
from citescout.answers.footnotes import Cited
from citescout.core.claim import Claim
from citescout.core.survey import Cell, Row
from citescout.library import Library
from citescout.llm.history import results_in, with_calls
from citescout.llm.redaction import Redaction
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware, in_thread
from citescout.middleware.fan_out import Task
from citescout.middleware.state import QuestionState, Update, update
from citescout.middleware.writer import REPLACED
from citescout.prompts import Prompts
from citescout.surveys.summary import ORIGIN, Summary


class SurveyMiddleware(StepsMiddleware):
    """The list is set out by code, so no document can be dropped from it, or miscounted.

    The model adds what the list comes to. If the check doubts just that, the list stands alone.
    """

    def __init__(
        self, tool: BaseTool, library: Library, prompts: Prompts, redaction: Redaction
    ) -> None:
        self.tools = [tool]
        self._tool = tool
        switch = Field(default_factory=bool, description=prompts("survey"))
        self._task = create_model("task", __base__=Task, survey=(bool, switch))
        self._library = library
        self._prompts = prompts
        self._redaction = redaction

    def steps(self, request: Request) -> Steps[Outcome]:
        """The model is offered a switch on `task`, which costs a third of what a tool would."""
        tools = [self._with_switch(tool) for tool in request.tools if tool is not self._tool]
        reply = yield request.override(tools=tools)
        calls = [c for c in reply.tool_calls if c["name"] == "task" and c["args"].get("survey")]
        if not calls or _surveyed(results_in(request.messages)):
            return Outcome(reply)
        # One survey takes all the questions, so each document is read, and paid for, once.
        questions = [call["args"].get("description") for call in calls]
        own: ToolCall = {**calls[0], "name": self._tool.name, "args": {"questions": questions}}
        return Outcome(with_calls(reply, [own], lambda _: "The survey takes the place of this."))

    def before_model(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        """With no round of searches before it, the writer sees only the survey's passages."""
        if state["rounds"] or not _surveyed(state["messages"][-1:]):
            return None
        told = filter(None, [state.get("instructions"), self._prompts("surveyed")])
        return update(instructions="\n\n".join(told))

    def after_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        if not (found := _surveyed(results_in(state["messages"]))):
            return None
        changes = update(evidence=[row for row in state["evidence"] if row["origin"] != ORIGIN])
        if REPLACED in state["warnings"] or self._library.scope.reason:
            return changes
        return changes | update(conclusion=self._conclusion(state, found).to_dict())

    aafter_agent = in_thread(after_agent)

    def _conclusion(self, state: QuestionState, found: dict[str, Any]) -> Conclusion:
        rows = [self._as_it_is_now(Row.from_dict(row)) for row in found["rows"]]
        summary = Summary(found["questions"], list(filter(None, rows)), found["documents"])
        written = Conclusion.from_dict(state["conclusion"] or {})
        # After searches, the model's answer may hold more than the list, and keeps its flags.
        is_wrong = written.extractive or any(map(_is_doubtful, written.cited.claims))
        is_doubted = is_wrong and not state["rounds"]
        is_kept = not (is_doubted or written.status == "not_found" or None in rows)
        lead = written.cited if is_kept else Cited("", [], [])
        cited = summary.after(lead, self._redaction.of_answer)
        if not summary.is_sure or (is_kept and written.status == "partial"):
            return Conclusion("partial", cited)
        return Conclusion("answered" if cited.citations else "not_found", cited)

    def _with_switch(self, tool: BaseTool | dict[str, Any]) -> BaseTool | dict[str, Any]:
        if isinstance(tool, BaseTool) and tool.name == "task":
            return tool.model_copy(update={"args_schema": self._task})
        return tool

    def _as_it_is_now(self, row: Row) -> Row | None:
        """The run may have been paused while its scope narrowed, or a file changed."""
        if not self._library.scope.allows(row.path):
            return None
        holds = self._library.reader.holds
        if all(holds(citation.passage) for cell in row.cells for citation in cell.citations):
            return row
        return Row.of(row.path, [Cell.failed("It has changed.")] * len(row.cells))


def _is_doubtful(claim: Claim) -> bool:
    """One that cites no file can't be looked up, so only the check can vouch for it."""
    cites_a_file = any(citation.origin != ORIGIN for citation in claim.citations)
    return claim.is_flagged or (claim.verdict != "supported" and not cites_a_file)


def _surveyed(messages: Sequence[AnyMessage]) -> dict[str, Any] | None:
    artifacts = (getattr(message, "artifact", None) for message in messages)
    return next((a["survey"] for a in artifacts if isinstance(a, dict) and "survey" in a), None)
