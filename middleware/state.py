"""The state through which the middleware talk to one another.

It holds only plain data, so that a stored thread doesn't depend on this package's classes. Keys
that parallel searchers write are dictionaries: a searcher returns what it inherited along with
what it added, and a list would grow by the duplicates.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal, NotRequired, Unpack, cast

from langchain.agents import AgentState
from langchain.agents.middleware.types import OmitFromInput, OmitFromOutput, PrivateStateAttr
from langchain_core.messages import BaseMessage, ToolMessage
from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.core.ledger import Entry, Turn
from citescout.core.passage import Passage
from citescout.documents.scope import Scope
from citescout.documents.web_pages import is_url
from citescout.evidence.findings import Finding
from citescout.evidence.previews import is_computed
from citescout.evidence.tables import TableEntry
from citescout.llm.steps import Request
from citescout.planning.question import Question
from citescout.threads.archive import Archive
from citescout.threads.migrations import upgraded_finding, upgraded_turn

Update = dict[str, Any]
Rows = list[dict[str, Any]]
"""Passages, field by field."""


class StoredFinding(TypedDict):
    """A searcher's `Finding`."""

    query: str
    round: int
    passages: Rows
    picked: Rows
    error: str
    is_part: NotRequired[bool]
    declined: NotRequired[bool]
    probability: NotRequired[float]


def _merge(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | new


class _QuestionKeys(TypedDict):
    turn: NotRequired[Annotated[Turn, OmitFromInput]]
    instructions: NotRequired[Annotated[str, PrivateStateAttr]]
    """The `Scout`'s own, and those of any system messages."""
    collection: NotRequired[Annotated[str, PrivateStateAttr]]
    """One line on what the documents are."""

    rounds: NotRequired[Annotated[list[list[str]], OmitFromInput]]
    """The queries of each round of searching."""
    parts: NotRequired[Annotated[list[str], PrivateStateAttr]]
    """Those of the queries that are parts of the question; none if it asks one thing."""
    ignores_tools: NotRequired[Annotated[bool, PrivateStateAttr]]
    """Whether the model answered when it was asked to delegate."""
    settled: NotRequired[Annotated[bool, PrivateStateAttr]]
    """Whether this round's searchers have little to add: its answer has plainly been found."""
    findings: NotRequired[Annotated[dict[str, StoredFinding], OmitFromInput, _merge]]
    """By node. LangGraph merges them in the order that the searchers were sent."""

    evidence: NotRequired[Annotated[Rows, OmitFromInput]]
    """The best passages so far, best first."""
    sources: NotRequired[Annotated[Rows, PrivateStateAttr]]
    """The passages that the model has been shown, in the order of their numbers."""
    parts_found: NotRequired[Annotated[dict[str, bool], PrivateStateAttr]]
    """For each thing that the question asks, whether a search has answered it."""
    tables: NotRequired[Annotated[dict[str, TableEntry], PrivateStateAttr]]
    """Those that the model may query, by their names in SQL."""
    lists_query_tool: NotRequired[Annotated[bool, PrivateStateAttr]]
    offer: NotRequired[Annotated[str, PrivateStateAttr]]
    """What a writer without tools is told of those tables, while it may still query them."""

    conclusion: NotRequired[Annotated[dict[str, Any] | None, PrivateStateAttr]]
    """The checked `Conclusion`, from when there is one until it is in the `answer`."""
    written: NotRequired[Annotated[str, PrivateStateAttr]]
    """The reply that it was drawn from, to tell that from what other middleware makes of it."""
    answer: NotRequired[Annotated[dict[str, Any] | None, OmitFromInput]]

    warnings: NotRequired[Annotated[dict[str, bool], OmitFromInput, _merge]]
    """Each warning, and whether it makes the answer partial."""
    standing: NotRequired[Annotated[list[str], PrivateStateAttr]]
    """Those of the warnings that an earlier answer has given."""
    outage: NotRequired[Annotated[dict[str, str], PrivateStateAttr]]
    """For each model that is not to be tried again in this question, the reason."""
    failures: NotRequired[Annotated[dict[str, str], OmitFromInput, _merge]]
    """For each node whose model or search failed for good, the reason."""
    ledger: NotRequired[Annotated[dict[str, Entry], OmitFromInput, _merge]]
    """Every model call of the thread, but for those in the `archive`."""
    archive: NotRequired[Annotated[Archive, PrivateStateAttr]]
    """What stands for the older questions of a long stored thread."""
    usage: NotRequired[Annotated[dict[str, Any], OmitFromInput]]


class QuestionState(AgentState[Any], _QuestionKeys):
    """Everything but `messages`, `ledger` and `archive` starts afresh with each question."""


class SearcherState(AgentState[Any]):
    """What a searcher inherits from the coordinator, and what it hands back."""

    node: NotRequired[Annotated[str, OmitFromOutput]]
    """Its name in the ledger and to the user."""
    number: NotRequired[Annotated[int, OmitFromOutput]]
    """Its place among the question's searchers, from 1."""
    turn: NotRequired[Annotated[Turn, OmitFromOutput]]
    rounds: NotRequired[Annotated[list[list[str]], OmitFromOutput]]
    parts: NotRequired[Annotated[list[str], OmitFromOutput]]
    ignores_tools: NotRequired[Annotated[bool, OmitFromOutput]]
    settled: NotRequired[Annotated[bool, OmitFromOutput]]
    outage: NotRequired[Annotated[dict[str, str], OmitFromOutput]]
    findings: NotRequired[Annotated[dict[str, StoredFinding], OmitFromInput, _merge]]
    warnings: NotRequired[Annotated[dict[str, bool], OmitFromInput, _merge]]
    failures: NotRequired[Annotated[dict[str, str], OmitFromInput, _merge]]
    ledger: NotRequired[Annotated[dict[str, Entry], _merge]]


class StandaloneSearcherState(QuestionState):
    """A searcher that a user runs inherits nothing."""

    node: NotRequired[Annotated[str, PrivateStateAttr]]
    number: NotRequired[Annotated[int, PrivateStateAttr]]


class _Changes(_QuestionKeys, total=False):
    messages: Sequence[BaseMessage]
    jump_to: Literal["end"]
    node: str
    number: int


def update(**changes: Unpack[_Changes]) -> Update:
    """A change to the state. LangChain takes any dictionary, so this is where mypy checks one."""
    return dict(changes)


def state_of(request: Request) -> QuestionState:
    return cast(QuestionState, request.state)


def searcher_state_of(request: Request) -> SearcherState:
    return cast(SearcherState, request.state)


def to_rows(passages: Iterable[Passage]) -> Rows:
    return [asdict(passage) for passage in passages]


def from_rows(rows: Rows) -> list[Passage]:
    return [Passage(**row) for row in rows]


def question_in(turn: Turn) -> Question:
    return Question(**upgraded_turn(turn)["reading"])


def queries_of(state: QuestionState | SearcherState) -> list[str]:
    return [query for queries in state["rounds"] for query in queries]


def evidence_of(state: QuestionState, scope: Scope) -> list[Passage]:
    """As far as the run may still see it, since the scope may have narrowed during a pause."""
    evidence = from_rows(state["evidence"])
    return [
        p
        for p in evidence
        if (p.origin and not is_computed(p)) or is_url(p.path) or scope.allows(p.path)
    ]


def findings_of(state: QuestionState) -> list[Finding]:
    return [
        Finding(
            found["query"],
            passages=tuple(from_rows(found["passages"])),
            picked=tuple(from_rows(found["picked"])),
            round=found["round"],
            is_part=found["is_part"],
            declined=found.get("declined", False),
            probability=found["probability"],
        )
        for found in map(upgraded_finding, state["findings"].values())
    ]


class Artifact(TypedDict):
    """The passages behind a tool's text. It stays in the state and is never sent to a model."""

    read: Rows
    """Shown in full."""
    seen: Rows
    """Shown as previews."""
    queries: list[str]
    ids: NotRequired[list[str]]
    """Of the passages that were asked for, which may have been widened to what was `read`."""
    warnings: NotRequired[list[str]]


def artifact(
    *, read: Sequence[Passage] = (), seen: Sequence[Passage] = (), queries: Sequence[str] = ()
) -> Artifact:
    return Artifact(read=to_rows(read), seen=to_rows(seen), queries=list(queries))


def artifact_of(result: ToolMessage) -> Artifact:
    """Empty if the tool failed, or is somebody else's."""
    found: Any = result.artifact
    is_ours = isinstance(found, dict) and found.keys() >= Artifact.__required_keys__
    return cast(Artifact, found) if is_ours else artifact()


def passages_in(results: Iterable[ToolMessage]) -> tuple[list[Passage], list[Passage]]:
    """The distinct passages that the tools gave in full, and those that they previewed."""
    artifacts = list(map(artifact_of, results))
    read = [passage for found in artifacts for passage in from_rows(found["read"])]
    seen = [passage for found in artifacts for passage in from_rows(found["seen"])]
    return list(dict.fromkeys(read)), list(dict.fromkeys(seen))


def warnings_in(results: Iterable[ToolMessage]) -> dict[str, bool]:
    """What a tool had to do without makes the answer partial."""
    return {line: True for result in results for line in artifact_of(result).get("warnings", ())}
