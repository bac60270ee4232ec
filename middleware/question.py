"""Opens each question: checks it, refreshes the index and clears what the last one left."""

import time
from collections.abc import Sequence
from uuid import uuid4

from langchain_core.messages import AnyMessage, SystemMessage
from langgraph.types import Overwrite

from citescout.core.errors import UsageError
from citescout.core.ledger import Turn, work_done
from citescout.core.queries import checked
from citescout.evidence.collection import describe_collection
from citescout.library import Library, no_documents
from citescout.llm.history import is_question
from citescout.llm.steps import Request
from citescout.middleware.reporting import progress_reporter
from citescout.middleware.state import State, Update, to_rows
from citescout.planning.follow_ups import standalone
from citescout.planning.intents import file_evidence, named_file
from citescout.prompts import Prompts
from citescout.stores.notices import warnings_of

NOTHING_IN_SCOPE = "No document is within the scope of this question, or of the run that it is in."
FILE_BUDGET = 12_000
"""Characters of a file that is to be summarised."""


def open_question(
    state: State, node: str, library: Library, *, instructions: str = "", refresh: bool = True
) -> Update:
    """A system message, wherever it stands, adds to the `instructions`."""
    said = [message for message in state["messages"] if not isinstance(message, SystemMessage)]
    if not said or not is_question(said[-1]):
        raise UsageError("There is no question. End the messages with one from the user.")
    turn = _turn(said, uuid4().hex, time.time())
    warnings = _get_ready(library, turn["question"], refresh)
    turn["started"] = time.time()  # indexing is not held against the deadline
    given = [message.text for message in state["messages"] if isinstance(message, SystemMessage)]
    path = named_file(library, turn["question"]) if refresh else None
    return {
        "turn": turn,
        "collection": describe_collection(library) if refresh else "",
        "instructions": "\n\n".join(dict.fromkeys(filter(None, [instructions, *given]))),
        "rounds": [],
        "parts": [],
        "findings": Overwrite({}),
        "evidence": to_rows(file_evidence(library, path, FILE_BUDGET) if path else []),
        "sources": [],
        "written": "",
        "outage": {},
        "ignores_tools": False,
        "settled": False,
        "warnings": Overwrite(dict.fromkeys(warnings, False)),
        "failures": Overwrite({}),
        "ledger": work_done(turn, node, "question", turn["question"], turn["started"]),
        "answer": None,
    }


def current_turn(state: State) -> Turn:
    """With the question as it stands now, since the user's middleware may have redacted it."""
    turn: Turn = state["turn"]
    if not any(map(is_question, state["messages"])):  # or have summarised it away
        return turn
    return _turn(state["messages"], turn["id"], turn["started"])


def briefed(request: Request, prompts: Prompts) -> Request:
    """Tells a model that is about to choose queries what it is searching."""
    state: State = request.state
    collection = state.get("collection") and prompts("collection", collection=state["collection"])
    system = " ".join(filter(None, [request.system_prompt, collection]))
    return request.override(system_message=instructed(system, state))


def instructed(system: str, state: State) -> SystemMessage:
    return SystemMessage("\n\n".join(filter(None, [system, state.get("instructions")])))


def _turn(messages: Sequence[AnyMessage], id: str, started: float) -> Turn:
    *earlier, question = [str(message.text) for message in messages if is_question(message)]
    question = checked(question)
    return Turn(id=id, question=question, query=standalone(question, earlier), started=started)


def _get_ready(library: Library, question: str, refresh: bool) -> list[str]:
    """Finds out that there is nothing to search before any tokens are spent on it."""
    if refresh:
        progress = progress_reporter()
        notices = [
            *warnings_of(library.refresh(progress)),
            *library.get_ready_for(question, progress),
        ]
        is_empty = library.scope.is_limited and not (library.scope.reason or library.sample()[0])
        return notices + [NOTHING_IN_SCOPE] * is_empty
    if not library.allowed(library.folder.walk().files) and not library.scope.is_limited:
        raise no_documents(library.source)
    return []
