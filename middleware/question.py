"""Opens each question: checks it, refreshes the index and clears what the last one left."""

import time
from typing import Any
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from citescout.core.errors import UsageError
from citescout.core.queries import checked
from citescout.evidence.planning import standalone
from citescout.index.notices import warnings_of
from citescout.library import Library, no_documents
from citescout.llm.meter import work_done
from citescout.middleware._steps import in_thread
from citescout.middleware.history import is_question
from citescout.middleware.reporting import report_progress
from citescout.middleware.state import QuestionState, State, Turn, Update


class QuestionMiddleware(AgentMiddleware[Any, Any, Any]):
    state_schema = QuestionState

    def __init__(self, node: str, library: Library, *, refresh: bool = True) -> None:
        self._node = node
        self._library = library
        self._refresh = refresh

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        messages = state["messages"]
        if not messages or not is_question(messages[-1]):
            raise UsageError("There is no question. End the messages with one from the user.")
        *earlier, question = [str(message.text) for message in messages if is_question(message)]
        question = checked(question)
        warnings = self._get_ready()
        query = standalone(question, earlier)
        turn = Turn(id=uuid4().hex, question=question, query=query, started=time.time())
        return {
            "turn": turn,
            "rounds": [],
            "findings": Overwrite({}),
            "evidence": [],
            "sources": [],
            "outage": "",
            "ignores_tools": False,
            "settled": False,
            "warnings": Overwrite(dict.fromkeys(warnings, False)),
            "ledger": work_done(turn, self._node, "question", question, turn["started"]),
            "answer": None,
        }

    abefore_agent = in_thread(before_agent)

    def _get_ready(self) -> list[str]:
        """Finds out that there is nothing to search before any tokens are spent on it."""
        library = self._library
        if self._refresh:
            return warnings_of(library.refresh(report_progress))
        if not library.allowed(library.folder.walk().files):
            raise no_documents(library.source)
        return []
