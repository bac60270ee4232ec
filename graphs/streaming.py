"""Turns a graph's raw stream into citescout's events."""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessageChunk
from langgraph.types import StreamMode

from citescout.middleware.answer import Answer
from citescout.middleware.citation import without_verdict
from citescout.middleware.events import Activity, Draft, Indexing
from citescout.retrieval.claims import renumbered

MODES: list[StreamMode] = ["custom", "messages", "values"]

_EVENTS: dict[str, type[Activity] | type[Indexing]] = {"activity": Activity, "indexing": Indexing}


class Translator:
    """Follows one run, streamed in `MODES` with subgraphs."""

    def __init__(self) -> None:
        self._state: dict[str, Any] = {}
        self._message_id: str | None = None
        self._draft = ""

    def events(self, part: Any) -> Iterator[Activity | Draft | Indexing]:
        namespace, mode, data = part
        if mode == "custom":
            fields = dict(data)
            yield _EVENTS[fields.pop("event")](**fields)
        elif namespace:  # a searcher's own state and words
            return
        elif mode == "values":
            self._state = data
        # Whatever a model says before it has evidence is from memory, so it is never shown.
        elif isinstance(chunk := data[0], AIMessageChunk) and self._state.get("evidence"):
            if chunk.id != self._message_id:
                self._message_id, self._draft = chunk.id, ""
            self._draft += chunk.text
            if chunk.text and not _may_be_verdict(self._draft):
                yield Draft(renumbered(without_verdict(self._draft)))

    def answer(self) -> Answer:
        return Answer.from_dict(self._state["answer"])


def _may_be_verdict(start: str) -> bool:
    return any(verdict.startswith(start.strip("* ")) for verdict in ("PARTIAL:", "NOT FOUND:"))
