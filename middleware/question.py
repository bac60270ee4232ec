"""Opens each question: checks it, refreshes the index and clears what the last one left."""

import time
from uuid import uuid4

from langchain_core.messages import SystemMessage
from langgraph.types import Overwrite

from citescout.core.errors import UsageError
from citescout.core.ledger import Turn, work_done
from citescout.core.queries import checked
from citescout.evidence.collection import describe_collection
from citescout.evidence.follow_ups import standalone
from citescout.index.notices import warnings_of
from citescout.library import Library, no_documents
from citescout.llm.history import is_question
from citescout.llm.steps import Request
from citescout.middleware.reporting import progress_reporter
from citescout.middleware.state import State, Update
from citescout.prompts import prompt


def open_question(state: State, node: str, library: Library, *, refresh: bool = True) -> Update:
    messages = state["messages"]
    if not messages or not is_question(messages[-1]):
        raise UsageError("There is no question. End the messages with one from the user.")
    *earlier, question = [str(message.text) for message in messages if is_question(message)]
    question = checked(question)
    warnings = _get_ready(library, refresh)
    query = standalone(question, earlier)
    turn = Turn(id=uuid4().hex, question=question, query=query, started=time.time())
    return {
        "turn": turn,
        "collection": describe_collection(library) if refresh else "",
        "rounds": [],
        "parts": [],
        "findings": Overwrite({}),
        "evidence": [],
        "sources": [],
        "outage": "",
        "ignores_tools": False,
        "settled": False,
        "warnings": Overwrite(dict.fromkeys(warnings, False)),
        "failures": Overwrite({}),
        "ledger": work_done(turn, node, "question", question, turn["started"]),
        "answer": None,
    }


def with_collection(request: Request) -> Request:
    """Tells a model that is about to choose queries what it is searching."""
    if not (collection := request.state.get("collection")):
        return request
    line = prompt("collection").format(collection=collection)
    return request.override(system_message=SystemMessage(f"{request.system_prompt} {line}"))


def _get_ready(library: Library, refresh: bool) -> list[str]:
    """Finds out that there is nothing to search before any tokens are spent on it."""
    if refresh:
        return warnings_of(library.refresh(progress_reporter()))
    if not library.allowed(library.folder.walk().files):
        raise no_documents(library.source)
    return []
