"""The state that the graphs share.

It holds only plain data, so that a stored thread doesn't depend on this package's classes. Keys
that parallel searchers write are dictionaries: a searcher returns what it inherited along with
what it added, and a list would grow by the duplicates.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Annotated, Any, NotRequired

from langchain.agents import AgentState
from langchain.agents.middleware.types import OmitFromInput, OmitFromOutput, PrivateStateAttr
from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.core.ledger import Entry, Turn
from citescout.core.passage import Passage
from citescout.evidence.findings import Finding

State = Mapping[str, Any]
Update = dict[str, Any]
Rows = list[dict[str, Any]]
"""Passages, field by field."""


class Found(TypedDict):
    """A searcher's `Finding`."""

    query: str
    round: int
    passages: Rows
    picked: Rows
    error: str
    is_part: NotRequired[bool]
    declined: NotRequired[bool]


def _merge(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | new


class QuestionState(AgentState[Any]):
    """Everything but `messages` and `ledger` starts afresh with each question."""

    turn: NotRequired[Annotated[Turn, OmitFromInput]]
    rounds: NotRequired[Annotated[list[list[str]], OmitFromInput]]
    """The queries of each round of searching."""
    parts: NotRequired[Annotated[list[str], OmitFromInput, OmitFromOutput]]
    """Those of the queries that are parts of the question; none if it asks one thing."""
    instructions: NotRequired[Annotated[str, OmitFromInput, OmitFromOutput]]
    """The `Scout`'s own, and those of any system messages."""
    collection: NotRequired[Annotated[str, OmitFromInput, OmitFromOutput]]
    """One line on what the documents are."""
    findings: NotRequired[Annotated[dict[str, Found], OmitFromInput, _merge]]
    evidence: NotRequired[Annotated[Rows, OmitFromInput]]
    """The best passages so far, best first."""
    sources: NotRequired[Annotated[Rows, PrivateStateAttr]]
    """The passages that the model has been shown, in the order of their numbers."""
    written: NotRequired[Annotated[str, PrivateStateAttr]]
    """The text of the last model step, to tell it from what other middleware puts in its place."""
    outage: NotRequired[Annotated[dict[str, str], OmitFromInput, OmitFromOutput]]
    """For each model that is not to be tried again in this question, the reason."""
    ignores_tools: NotRequired[Annotated[bool, OmitFromInput, OmitFromOutput]]
    """Whether the model answered when it was asked to delegate."""
    settled: NotRequired[Annotated[bool, OmitFromInput, OmitFromOutput]]
    """Whether this round's searchers have little to add: its answer has plainly been found."""
    warnings: NotRequired[Annotated[dict[str, bool], OmitFromInput, _merge]]
    """Each warning, and whether it makes the answer partial."""
    failures: NotRequired[Annotated[dict[str, str], OmitFromInput, _merge]]
    """For each node whose model or search failed for good, the reason."""
    ledger: NotRequired[Annotated[dict[str, Entry], OmitFromInput, _merge]]
    """Every model call of the thread."""
    usage: NotRequired[Annotated[dict[str, Any], OmitFromInput]]
    answer: NotRequired[Annotated[dict[str, Any] | None, OmitFromInput]]


class SearcherState(AgentState[Any]):
    """What a searcher inherits from the coordinator, and what it hands back."""

    turn: NotRequired[Annotated[Turn, OmitFromOutput]]
    rounds: NotRequired[Annotated[list[list[str]], OmitFromOutput]]
    parts: NotRequired[Annotated[list[str], OmitFromOutput]]
    outage: NotRequired[Annotated[dict[str, str], OmitFromOutput]]
    ignores_tools: NotRequired[Annotated[bool, OmitFromOutput]]
    settled: NotRequired[Annotated[bool, OmitFromOutput]]
    node: NotRequired[Annotated[str, OmitFromOutput]]
    """`searcher 1`, `searcher 2` and so on."""
    findings: NotRequired[Annotated[dict[str, Found], OmitFromInput, _merge]]
    warnings: NotRequired[Annotated[dict[str, bool], OmitFromInput, _merge]]
    failures: NotRequired[Annotated[dict[str, str], OmitFromInput, _merge]]
    ledger: NotRequired[Annotated[dict[str, Entry], _merge]]


class LoneSearcherState(QuestionState):
    """A searcher that a user runs inherits nothing."""

    node: NotRequired[Annotated[str, PrivateStateAttr]]


def to_rows(passages: Iterable[Passage]) -> Rows:
    return [asdict(passage) for passage in passages]


def from_rows(rows: Rows) -> list[Passage]:
    return [Passage(**row) for row in rows]


def queries_of(state: State) -> list[str]:
    return [query for queries in state.get("rounds", []) for query in queries]


def findings_of(state: State) -> list[Finding]:
    """In the order that the searchers were sent, not that in which they came back."""
    return [
        Finding(
            found["query"],
            passages=tuple(from_rows(found["passages"])),
            picked=tuple(from_rows(found["picked"])),
            round=found["round"],
            is_part=found.get("is_part", False),
            declined=found.get("declined", False),
        )
        for _, found in sorted(state["findings"].items(), key=lambda item: int(item[0].split()[1]))
    ]
