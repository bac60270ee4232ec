"""Turns a graph's raw stream into citescout's events."""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessageChunk
from langgraph.types import Interrupt

from citescout.citations.claims import renumbered
from citescout.core.answer import Answer
from citescout.core.events import Activity, Draft, Event, Indexing
from citescout.core.usage import Entry, Usage
from citescout.middleware.cited_answer import without_verdict

STREAMING: dict[str, Any] = {"stream_mode": ["custom", "messages", "values"], "subgraphs": True}

_EVENTS: dict[str, type[Activity] | type[Indexing]] = {"activity": Activity, "indexing": Indexing}

_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]"}


class Translator:
    """Follows one run, streamed with the options in `STREAMING`."""

    def __init__(self) -> None:
        self._state: dict[str, Any] = {}
        self._earlier: set[str] | None = None
        self._calls: dict[str, Entry] = {}
        self._message_id: str | None = None
        self._draft = ""
        self._interrupts: dict[str, Interrupt] = {}

    def events(self, part: Any) -> Iterator[Event]:
        namespace, mode, data = part
        if mode == "custom":
            fields = dict(data)
            yield _EVENTS[fields.pop("event")](**fields)
        elif mode == "values":
            yield from self._spending(data.get("ledger", {}))
            if not namespace and "__interrupt__" in data:
                self._interrupts |= {each.id: each for each in data["__interrupt__"]}
            elif not namespace:
                yield from self._plan(data.get("todos"))
                self._state = data
        elif not namespace:
            yield from self._writing(data[0])

    def _spending(self, ledger: dict[str, Entry]) -> Iterator[Usage]:
        if self._earlier is None:  # the first state is the thread as it was found
            self._earlier = set(ledger)
        new = ledger.keys() - self._earlier - self._calls.keys()
        if calls := {key: ledger[key] for key in new if ledger[key]["calls"]}:
            self._calls |= calls
            yield Usage.of(self._calls.values())

    def _plan(self, todos: list[dict[str, str]] | None) -> Iterator[Activity]:
        if todos and self._state and todos != self._state.get("todos"):
            lines = [f"{_TODO_MARKS.get(t['status'], '[ ]')} {t['content']}" for t in todos]
            yield Activity("files", "plan", "\n".join(lines))

    def _writing(self, chunk: object) -> Iterator[Draft]:
        # Whatever a model says before it has evidence is from memory, so it is never shown.
        if isinstance(chunk, AIMessageChunk) and self._state.get("evidence"):
            if chunk.id != self._message_id:
                self._message_id, self._draft = chunk.id, ""
            self._draft += chunk.text
            if chunk.text and not _may_be_verdict(self._draft):
                yield Draft(renumbered(without_verdict(self._draft)))

    def take_interrupts(self) -> list[Interrupt]:
        """What the run has stopped for since this was last called."""
        taken, self._interrupts = self._interrupts, {}
        return list(taken.values())

    def answer(self) -> Answer:
        return Answer.from_dict(self._state["answer"])


def _may_be_verdict(start: str) -> bool:
    return any(
        verdict.startswith(start.strip("* ").upper()) for verdict in ("PARTIAL:", "NOT FOUND:")
    )
