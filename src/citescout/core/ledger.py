"""The ledger that a thread keeps of each question, model call and search."""

import time
from typing import Any, Literal, NotRequired
from uuid import uuid4

from typing_extensions import TypedDict  # the one that Studio can draw a schema of

Action = Literal["question", "search", "evidence", "model", "web", "rejected"]


class Entry(TypedDict):
    """One line of the ledger in graph state: a model call, or work in code with `calls` 0."""

    turn: str
    node: str
    action: Action
    detail: str
    """The question, the query, or the tool calls that the model made."""
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    started: float
    seconds: float
    cost: float | None
    estimated: bool
    failed: NotRequired[bool]
    """Whether the call to a model or to the web failed. `detail` then says how."""
    scope: NotRequired[str]
    """Of a question, the identity of its scope. An answer's message has it too."""


class Turn(TypedDict):
    """The question in hand."""

    id: str
    question: str
    query: str
    """The question with what it assumes from earlier ones."""
    reading: NotRequired[dict[str, Any]]
    """The fields of its `Question`."""
    started: float


def work_done(
    turn: Turn, node: str, action: Action, detail: str, started: float, *, failed: bool = False
) -> dict[str, Entry]:
    """A ledger update for time that a node has just spent without a model."""
    return {uuid4().hex: entry_for(turn, node, action, detail, started, time.time(), failed)}


def entry_for(
    turn: Turn, node: str, action: Action, detail: str, started: float, ended: float, failed: bool
) -> Entry:
    """With no tokens yet."""
    return Entry(
        turn=turn["id"],
        node=node,
        action=action,
        detail=f"failed: {detail}" if failed else detail,
        model="none",
        calls=0,
        input_tokens=0,
        output_tokens=0,
        cache_read_tokens=0,
        cache_write_tokens=0,
        started=started,
        seconds=ended - started,
        cost=0.0,
        estimated=False,
        failed=failed,
    )
