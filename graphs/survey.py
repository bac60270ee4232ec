"""The survey's graph: plan, send a searcher to each document a batch at a time, make the table.

Its `custom` stream has the estimate before anything is spent, and then each row as it comes.
"""

import math
import operator
import time
from collections.abc import Sequence
from typing import Annotated, Any, NotRequired
from uuid import uuid4

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableLambda
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.types import Overwrite, Send
from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.surveyor import create_reader, create_surveyor
from citescout.core.events import Activity
from citescout.core.ledger import Entry, Turn, entry_for
from citescout.core.queries import checked_questions
from citescout.core.stopping import raise_if_stopped
from citescout.core.survey import Estimate, Row, Survey
from citescout.core.usage import Usage
from citescout.graphs.survey_plan import Job, plan
from citescout.middleware.document import NOT_READ, Assignment
from citescout.middleware.question import NOTHING_IN_SCOPE
from citescout.middleware.reporting import progress_reporter, report
from citescout.middleware.search import searcher_numbered
from citescout.surveys.documents import documents_of

NAME = "survey"
NO_RETRIEVERS = "What your retrievers hold was not surveyed, since they can't list it."

_WAVES = 8
"""Documents in a batch, for each that is read at once. A batch ends by waiting for its slowest."""
_PROBE = 4
"""The fewest documents that must all fail for the trouble not to be theirs."""
_MARGIN = 6
"""What is set aside for a document, over what it will likely take: the budget counts high, it may
read further, and a question that started the survey has yet to be answered."""


class Input(TypedDict):
    questions: list[str]
    fresh: NotRequired[bool]
    """Whether to ask again what an earlier survey has answered."""


class Output(TypedDict):
    survey: dict[str, Any]


class _Inherited(TypedDict, total=False):
    """From the question that a survey is part of."""

    paths: list[str]
    turn: Turn
    spent: list[Entry]


class _InputWithin(Input, _Inherited): ...


class _OutputWithin(Output):
    entries: Annotated[list[Entry], operator.add]


class _State(_InputWithin, _OutputWithin):
    jobs: list[Job]
    batch: list[Job]
    """Those that have just been taken from the `jobs`."""
    halts: Annotated[list[str], operator.add]
    """Of that batch, the failures that are not the documents' own."""
    rows: Annotated[list[dict[str, Any]], operator.add]
    warnings: Annotated[list[str], operator.add]


def create_survey(deps: Dependencies, *, within_question: bool = False) -> Graph:
    """Takes `{"questions": [...]}`, and leaves the table in `survey`."""
    nodes = _Nodes(deps, within_question)
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(
        _State,
        input_schema=_InputWithin if within_question else Input,
        output_schema=_OutputWithin if within_question else Output,
    )
    graph.add_node("plan", nodes.plan, input_schema=_State)
    graph.add_node("take", nodes.take, input_schema=_State)
    graph.add_node("read", RunnableLambda[Any, Any](nodes.read, nodes.aread, name="read"))
    graph.add_node("tabulate", nodes.tabulate, input_schema=_State)
    graph.add_edge(START, "plan")
    graph.add_edge("plan", "take")
    graph.add_conditional_edges("take", nodes.send, ["read", "tabulate"])
    graph.add_edge("read", "take")
    graph.add_edge("tabulate", END)
    compiled = graph.compile(name=NAME, checkpointer=False if within_question else None)
    compiled.nodes["read"].subgraphs = [nodes.surveyor.copy(update={"checkpointer": None})]
    return compiled.with_config(max_concurrency=deps.settings.concurrency, recursion_limit=10**6)


class _Nodes:
    def __init__(self, deps: Dependencies, within_question: bool) -> None:
        self._deps = deps
        self._within_question = within_question
        self._reader = create_reader(deps)
        self.surveyor = create_surveyor(deps, self._reader)

    def plan(self, state: _State) -> dict[str, Any]:
        deps, library, progress = self._deps, self._deps.library, progress_reporter()
        questions = checked_questions(state.get("questions", []))
        library.require_documents()
        indexed = library.refresh(progress)
        warnings = [*indexed.notices, *[NO_RETRIEVERS] * bool(library.retrievers)]
        for question in questions:
            warnings += library.get_ready_for(question, progress)
        paths = state["paths"] if self._within_question else documents_of(library, indexed.skipped)
        if not paths:
            warnings.append(library.scope.reason or NOTHING_IN_SCOPE)
        fresh = state.get("fresh", False)
        made = plan(deps, self._reader, questions, paths, indexed.skipped, progress, fresh=fresh)
        _announce(made.estimate(deps))
        rows = [_announce(row) for row in (*made.saved, *made.unreadable)]
        afresh = {"rows": rows, "warnings": warnings, "entries": [], "halts": []}
        changes = {"questions": questions, "jobs": made.jobs, "batch": []}
        return changes | {key: Overwrite(value) for key, value in afresh.items()}

    def take(self, state: _State) -> dict[str, Any]:
        """The first batch is small, and so is one after trouble. If all of one fail, it stops."""
        jobs, last, halts = state["jobs"], state["batch"], state["halts"]
        if last and len(halts) == len(last):
            return self._stop(state, halts[0])
        at_once = self._deps.settings.concurrency
        size = at_once * (_WAVES if last and not halts else math.ceil(_PROBE / at_once))
        size = min(size, self._affordable(jobs[:size], _spent(state)))
        changes = {"batch": jobs[:size], "jobs": jobs[size:], "halts": Overwrite([])}
        if last or self._within_question:
            return changes
        if state.get("fresh"):  # only now, when the estimate has been agreed to
            self._reader.saved.forget([job["path"] for job in jobs], state["questions"])
        # Neither indexing nor the wait for a person's yes is held against the deadline.
        return changes | {"turn": Turn(id=uuid4().hex, question="", query="", started=time.time())}

    def send(self, state: _State) -> list[Send] | str:
        """Each searcher gets an equal share of what is left of the budget."""
        turn, spent = state["turn"], _spent(state)

        def task(job: Job) -> dict[str, Any]:
            assignment = Assignment(
                path=job["path"],
                questions=state["questions"],
                purpose="search" if self._within_question else "answer",
                shared_by=len(state["batch"]),
            )
            given = {"assignment": assignment, "turn": turn, "ledger": {"spent": spent}}
            named = {"node": NAME} if self._within_question else searcher_numbered(job["number"])
            return given | named

        return [Send("read", task(job)) for job in state["batch"]] or "tabulate"

    def read(self, task: dict[str, Any]) -> dict[str, Any]:
        raise_if_stopped()
        return _reported(self.surveyor.invoke(_with_message(task)))

    async def aread(self, task: dict[str, Any]) -> dict[str, Any]:
        return _reported(await self.surveyor.ainvoke(_with_message(task)))

    def tabulate(self, state: _State) -> dict[str, Any]:
        rows = sorted(map(Row.from_dict, state["rows"]), key=lambda row: row.path)
        library, warnings = self._deps.library, state["warnings"]
        notices = (notice for q in state["questions"] for notice in library.notices(q))
        failed = [f"{row.path}: {row.error}" for row in rows if row.error]
        told = [f"{len(failed):,} of {len(rows):,} rows failed, such as {each}" for each in failed]
        warnings = list(dict.fromkeys([*warnings, *notices, *told[:1]]))
        usage, model = Usage.of(state["entries"]), self._deps.searcher_model.name
        survey = Survey(state["questions"], rows, usage, warnings, model)
        return {"survey": survey.to_dict(), "fresh": False}  # or a thread's next would inherit it

    def _stop(self, state: _State, reason: str) -> dict[str, Any]:
        questions, why = state["questions"], NOT_READ.format(reason)
        rows = [self._reader.row(job["path"], questions, {}, why) for job in state["jobs"]]
        same = "Without --fresh, the same" if state.get("fresh") else "The same"
        warning = f"The survey stopped because {reason}. {same} survey goes on from there."
        return {"jobs": [], "batch": [], "rows": [*map(_announce, rows)], "warnings": [warning]}

    def _affordable(self, jobs: Sequence[Job], spent: Entry) -> int:
        """How many can share what is left. One may always try."""
        settings, model = self._deps.settings, self._deps.searcher_model
        if model.is_none or not jobs:
            return len(jobs)
        sent, written = (max(job[key] for job in jobs) for key in ("input_tokens", "output_tokens"))
        cost = self._deps.prices.cost(model.name, input=sent, output=written)
        shares: list[float] = [len(jobs) * _MARGIN]
        if settings.max_tokens is not None:
            shares.append((settings.max_tokens - spent["input_tokens"]) / (sent + written))
        if settings.max_cost is not None and cost:
            shares.append((settings.max_cost - (spent["cost"] or 0)) / cost)
        return max(1, math.floor(min(shares) / _MARGIN))


def _spent(state: _State) -> Entry:
    """As one entry, so that no searcher is handed a ledger that grows with the documents."""
    entries = [*state.get("spent", ()), *state["entries"]]
    turn = state.get("turn") or Turn(id="", question="", query="", started=0)
    total = entry_for(turn, "others", "model", "", 0, 0, failed=False)
    total["input_tokens"] = sum(e["input_tokens"] + e["output_tokens"] for e in entries)
    total["cost"] = sum(entry["cost"] or 0 for entry in entries)
    return total


def _with_message(task: dict[str, Any]) -> dict[str, Any]:
    return task | {"messages": [HumanMessage(task["assignment"]["path"])]}


def _reported(result: dict[str, Any]) -> dict[str, Any]:
    row = Row.from_dict(result["row"])
    report(Activity(NAME, "found", f"{row.path}: {'; '.join(c.short for c in row.cells)}"))
    return {
        "rows": [_announce(row)],
        "entries": [entry for key, entry in result["ledger"].items() if key != "spent"],
        "warnings": list(result["warnings"]),
        "halts": [result["halt"]] if result["halt"] else [],
    }


def _announce(event: Estimate | Row) -> dict[str, Any]:
    """Writes to the `custom` stream, as plain data so that a server can pass it on."""
    fields = event.to_dict()
    get_stream_writer()({"event": type(event).__name__.lower(), **fields})
    return fields
