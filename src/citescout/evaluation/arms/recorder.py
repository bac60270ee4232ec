"""Watches a graph's run through callbacks, which reach into the searchers as its state doesn't."""

import json
import re
from collections.abc import Sequence
from dataclasses import fields
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import LLMResult

from citescout.core.passage import Passage
from citescout.evaluation.arms.outcome import Event
from citescout.llm.faults import describe
from citescout.middleware.state import passages_in

# Code runs some searches itself, and puts their results in the user's turn.
_RESULTS = re.compile(r"(?s:<passage .*?</passage>)|^[a-z2-7]{8} .+:\d+.*$", re.MULTILINE)


class Recorder(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.seen: list[Passage] = []
        self.read: list[Passage] = []
        self.tools: list[str] = []
        """Those that a model called; code's calls in its place don't count."""
        self.failures: list[str] = []
        self.tool_tokens: list[float] = []
        """For each call, its billed input times the share of its text that came from tools."""
        self._calls: dict[UUID, tuple[str, float]] = {}
        self._queries: dict[UUID, str] = {}

    def on_chat_model_start(
        self,
        serialized: dict[str, Any],
        messages: list[list[BaseMessage]],
        *,
        run_id: UUID,
        metadata: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        tools = kwargs.get("invocation_params", {}).get("tools")
        whole = sum(len(message.text) + len(_calls_in(message)) for message in messages[0])
        whole += len(json.dumps(tools, default=str)) if tools else 0
        share = sum(map(_tool_output, messages[0])) / max(whole, 1)
        self._calls[run_id] = (metadata or {}).get("lc_agent_name") or "model", share

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        actor, share = self._calls[run_id]
        reply = getattr(response.generations[0][0], "message", None)
        if isinstance(reply, AIMessage):
            self.tools += [call["name"] for call in reply.tool_calls]
            self.events.append(Event(actor, f"{reply.text}\n{_calls_in(reply)}".strip()))
            if reply.usage_metadata:
                self.tool_tokens.append(share * reply.usage_metadata["input_tokens"])

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if isinstance(error, Exception):
            self.failures.append(describe(error))
            self.events.append(Event(self._calls[run_id][0], f"Failed: {describe(error)}"))

    def on_retriever_start(
        self, serialized: dict[str, Any], query: str, *, run_id: UUID, **kwargs: Any
    ) -> None:
        self._queries[run_id] = query

    def on_retriever_end(
        self, documents: Sequence[Document], *, run_id: UUID, **kwargs: Any
    ) -> None:
        found = list(map(_passage, documents))
        self.seen += found
        self.events.append(Event("search", self._queries[run_id], found))

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if isinstance(output, ToolMessage):
            read, seen = passages_in([output])
            self.read += read
            self.seen += seen
            # The passages say all that the text would; a search's have been listed already.
            listed = [*read, *seen] if output.name != "search_docs" else []
            if listed or not seen:
                self.events.append(Event(str(output.name), "" if listed else output.text, listed))


def _calls_in(message: BaseMessage) -> str:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    return "\n".join(f"{c['name']} {json.dumps(c['args'], ensure_ascii=False)}" for c in calls)


def _tool_output(message: BaseMessage) -> int:
    if isinstance(message, ToolMessage):
        return len(message.text)
    return sum(map(len, _RESULTS.findall(message.text))) if message.type == "human" else 0


def _passage(document: Document) -> Passage:
    known: dict[str, Any] = document.metadata | {"text": document.page_content}
    return Passage(**{field.name: known[field.name] for field in fields(Passage)})
