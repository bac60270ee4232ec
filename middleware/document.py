"""Has a survey's searcher read its one document, and fill in that document's row."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NotRequired, cast

from langchain.agents.middleware.types import OmitFromInput, OmitFromOutput
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.errors import GraphBubbleUp
from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.core.citation import Citation
from citescout.core.errors import CitescoutError, UsageError
from citescout.core.passage import Passage
from citescout.core.survey import Cell, Row
from citescout.documents.excerpts import Excerpt
from citescout.evidence.previews import numbered, one_line
from citescout.library import Library
from citescout.llm.budget import Budget
from citescout.llm.calls import Purpose, call_of, with_purpose
from citescout.llm.faults import NoReplyError, OverBudgetError, describe
from citescout.llm.redaction import Redaction
from citescout.llm.retry import was_cut_short
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.middleware.state import SearcherState
from citescout.prompts import Prompts
from citescout.surveys.cells import quoted_cell, written_cell
from citescout.surveys.reading import Reading, Room
from citescout.surveys.replies import lines_in
from citescout.surveys.saved import Outcomes, SavedCells

NOT_READ = "It was not read, because {}."
CHANGED = "The file has changed since it was indexed. Run the survey again."


class Assignment(TypedDict):
    path: str
    questions: list[str]
    purpose: Purpose
    shared_by: int


class DocumentState(SearcherState):
    assignment: NotRequired[Annotated[Assignment, OmitFromOutput]]
    row: NotRequired[Annotated[dict[str, Any], OmitFromInput]]
    halt: NotRequired[Annotated[str, OmitFromInput]]
    """Why it failed, if the next document would as well: the budget, or the provider."""


@dataclass(eq=False)
class DocumentMiddleware(StepsMiddleware):
    """One call for all the questions, and one more for those that need it to read further."""

    state_schema = DocumentState

    library: Library
    saved: SavedCells
    room: Room
    budget: Budget
    prompts: Prompts
    redaction: Redaction
    link: Callable[[Sequence[Citation]], list[Citation]]
    has_model: bool

    def steps(self, request: Request) -> Steps[Outcome]:
        assignment, found, error, halt = _assignment(request), Outcomes(), "", ""
        path, questions = assignment["path"], assignment["questions"]
        try:
            reading = Reading(self.library, path)
            found = self.saved.load(reading, questions)
            if self.has_model:
                yield from self._read(request, reading, found)
            elif self.budget.seconds_left(call_of(request).meter.turn) <= 0:
                raise OverBudgetError("the deadline had passed")
            else:
                left = (question for question in questions if question not in found)
                self._keep(reading, found, {q: quoted_cell(self.library, reading, q) for q in left})
        except NoReplyError as reason:
            error = NOT_READ.format(reason)
            if isinstance(reason, OverBudgetError) or call_of(request).meter.outage:
                halt = str(reason)
        except UsageError as reason:  # it has gone, or has changed
            error = str(reason)
        except (CitescoutError, GraphBubbleUp):  # such as a wrong key, which is no one document's
            raise
        except Exception as fault:
            logging.getLogger("citescout").debug("Can't survey %s.", path, exc_info=True)
            error = NOT_READ.format(f"of {describe(fault)}")
        row = self.row(path, questions, found, error)
        summary = "\n".join(f"{n} | {cell.short}" for n, cell in enumerate(row.cells, 1))
        return Outcome(AIMessage(summary), {"row": row.to_dict(), "halt": halt})

    def row(self, path: str, questions: Sequence[str], found: Outcomes, error: str = "") -> Row:
        """A question that has no cell yet has failed with the `error`."""

        def finished(outcome: Cell | str | None) -> Cell:
            if not isinstance(outcome, Cell):
                return Cell.failed(error)
            value, text = outcome.value, self.redaction.of_answer(outcome.text)
            value = value and self.redaction.of_answer(value)
            return replace(outcome, value=value, text=text, citations=self.link(outcome.citations))

        return Row.of(path, [finished(found.get(question)) for question in questions])

    def _read(self, request: Request, reading: Reading, found: Outcomes) -> Steps[None]:
        questions = [q for q in _assignment(request)["questions"] if not _is_cell(found.get(q))]
        shown = reading.first(questions, self.room)
        read = {each.passage for each in shown}
        if new := [question for question in questions if question not in found]:
            outcomes = yield from self._ask(request, reading, new, shown, read, may_search=True)
            self._keep(reading, found, outcomes)
        if leads := {q: words for q, words in found.items() if isinstance(words, str)}:
            shown = reading.further(leads, read, self.room)
            read |= {each.passage for each in shown}
            outcomes = yield from self._ask(request, reading, [*leads], shown, read)
            self._keep(reading, found, outcomes)

    def _ask(
        self,
        request: Request,
        reading: Reading,
        questions: Sequence[str],
        shown: Sequence[Excerpt],
        read: set[Passage],
        *,
        may_search: bool = False,
    ) -> Steps[Outcomes]:
        counts, assignment = (len(read), len(reading.passages)), _assignment(request)
        if len(read) >= len(reading.passages):
            may_search = False
        note = f"Passages shown: {len(shown)} of {len(reading.passages)}."
        note += f" {self.prompts('read_further')}" if may_search else ""
        listed = "\n".join(f"{n}. {one_line(question)}" for n, question in enumerate(questions, 1))
        text = self.redaction.of_passages(f"{numbered(shown)}\n\n{note}\n\nQuestions:\n{listed}")
        request = with_purpose(request, assignment["purpose"], shared_by=assignment["shared_by"])
        reply = yield request.override(messages=[HumanMessage(text)])
        if was_cut_short(reply):
            raise NoReplyError("the reply was cut short at the model's output limit")
        lines, outcomes = lines_in(str(reply.text), len(questions)), Outcomes()
        for number, question in enumerate(questions, 1):
            if (line := lines.get(number)) and line.is_search and may_search:
                outcomes[question] = line.quote or question
            else:
                outcomes[question] = written_cell(line, shown, *counts)
        return outcomes

    def _keep(self, reading: Reading, found: Outcomes, new: Outcomes) -> None:
        if not reading.is_current:
            raise UsageError(CHANGED)
        # A quotation that was chosen while the ranking was down is not worth keeping.
        if self.has_model or not self.library.notices():
            self.saved.save(reading, new)
        found.update(new)


def _assignment(request: Request) -> Assignment:
    return cast(DocumentState, request.state)["assignment"]


def _is_cell(outcome: object) -> bool:
    return isinstance(outcome, Cell)
