"""Numbers the passages that a single agent reads, and keeps them as its evidence."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langgraph.runtime import Runtime

from citescout.evidence.previews import with_number
from citescout.middleware.history import this_turn
from citescout.middleware.state import State, Update, from_rows, to_rows
from citescout.middleware.tool_calls import passages_in


class ReadingMiddleware(AgentMiddleware[Any, Any, Any]):
    """Tools run in parallel and can't agree on numbers, so they label by id and this relabels."""

    def __init__(self, *, budget: int) -> None:
        self._budget = budget

    def before_model(self, state: State, runtime: Runtime[Any]) -> Update | None:
        results = [m for m in this_turn(state["messages"]) if isinstance(m, ToolMessage)]
        if not results:
            return None
        read, seen = passages_in(results)
        relabelled = []
        for result in results:
            content = str(result.text)
            for passage in from_rows(result.artifact["read"] if result.artifact else []):
                content = with_number(content, passage, read.index(passage) + 1)
            if content != result.text:
                relabelled.append(result.model_copy(update={"content": content}))

        evidence = list(read)
        room = self._budget - sum(len(passage.text) for passage in read)
        for passage in seen:
            if len(passage.text) <= room and not any(map(passage.overlaps, evidence)):
                evidence.append(passage)
                room -= len(passage.text)
        queries = [r.artifact["queries"] for r in results if r.artifact and r.artifact["queries"]]
        return {
            "messages": relabelled,
            "sources": to_rows(read),
            "evidence": to_rows(evidence),
            "rounds": queries,
        }
