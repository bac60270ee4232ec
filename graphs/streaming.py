"""Turns a graph's raw stream into citescout's events."""

import re
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from langchain_core.messages import AIMessageChunk
from langgraph.types import Interrupt

from citescout.answers.replies import drafted
from citescout.core.answer import Answer
from citescout.core.events import Activity, Draft, Event, Indexing
from citescout.core.ledger import Entry
from citescout.core.usage import Usage

QUIET: dict[str, Any] = {"stream_mode": ["values"], "subgraphs": True}
"""For a run that nobody watches, so that the model needn't stream either."""
STREAMING: dict[str, Any] = {"stream_mode": ["custom", "messages", "values"], "subgraphs": True}

_EVENTS: dict[str, type[Activity] | type[Indexing]] = {"activity": Activity, "indexing": Indexing}

_OPEN_MARK = re.compile(r"\s*(?:\[[^\]\n]{0,12})?\Z")
_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]"}


class Translator:
    """Follows one run, streamed with the options in `STREAMING` or `QUIET`."""

    def __init__(self) -> None:
        self._root: tuple[str, ...] | None = None
        self._state: dict[str, Any] = {}
        self._earlier: set[str] | None = None
        self._calls: dict[str, Entry] = {}
        self._message_id: str | None = None
        self._draft = self._shown = ""
        self._interrupts: dict[str, Interrupt] = {}

    def events(self, part: Any) -> Iterator[Event]:
        namespace, mode, data = part
        if self._root is None:  # not empty when the question is put from inside another graph
            self._root = namespace
        is_ours = namespace == self._root
        if mode == "custom":
            yield from _our_event(data)
        elif mode == "values":
            yield from self._spending(data.get("ledger", {}))
            if is_ours and "__interrupt__" in data:
                self._interrupts |= {each.id: each for each in data["__interrupt__"]}
            elif is_ours:
                yield from self._plan(data.get("todos"))
                self._state = data
        elif is_ours and data[1].get("langgraph_node") == "model":  # and not a guardrail's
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
            # A mark is renumbered once it is whole, so its beginning is held back.
            draft, shown = _OPEN_MARK.sub("", drafted(self._draft)), self._shown
            if draft and draft != shown:
                self._shown, grows = draft, draft.startswith(shown)
                yield Draft(draft, draft[len(shown) :] if grows else draft, restarts=not grows)

    def take_interrupts(self) -> list[Interrupt]:
        """What the run has stopped for since this was last called."""
        taken, self._interrupts = self._interrupts, {}
        return list(taken.values())

    def answer(self) -> Answer:
        return Answer.from_dict(self._state["answer"])


def _our_event(data: object) -> Iterator[Event]:
    """Anyone's tool or middleware may write to the `custom` stream."""
    for name, kind in _EVENTS.items():
        names = [field.name for field in fields(kind)]
        if isinstance(data, dict) and data.keys() == {"event", *names} and data["event"] == name:
            yield kind(*(data[name] for name in names))
