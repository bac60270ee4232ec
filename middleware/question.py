"""Opens each question: checks it, refreshes the index and clears what the last one left."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, TypeVar, cast
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AnyMessage, SystemMessage
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from citescout.core.errors import UsageError
from citescout.core.ledger import Turn, work_done
from citescout.core.queries import checked
from citescout.evidence.collection import describe_collection
from citescout.library import Library, no_documents
from citescout.llm.history import is_question, last_cited
from citescout.llm.steps import Request
from citescout.middleware._steps import in_thread
from citescout.middleware.reporting import progress_reporter
from citescout.middleware.state import QuestionState, Update, state_of, to_rows, update
from citescout.planning.intents import file_evidence, named_file
from citescout.planning.question import read_question
from citescout.prompts import Prompts
from citescout.stores.notices import standing_notices, warnings_of

NOTHING_IN_SCOPE = "No document is within the scope of this question, or of the run that it is in."
FILE_BUDGET = 12_000
"""Characters of a file that is to be summarised."""
_THREAD_READ = 10
"""How many earlier questions a follow-up may lean on."""

_T = TypeVar("_T")


class QuestionMiddleware(AgentMiddleware[QuestionState, Any, Any]):
    """A system message, wherever it stands, adds to the `instructions`."""

    state_schema = QuestionState

    def __init__(
        self, node: str, library: Library, instructions: str = "", *, uses_index: bool = True
    ) -> None:
        self._node = node
        self._library = library
        self._instructions = instructions
        self._uses_index = uses_index

    def before_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update:
        library, messages = self._library, state["messages"]
        given = [message.text for message in messages if isinstance(message, SystemMessage)]
        said = [message for message in messages if not isinstance(message, SystemMessage)]
        if not said or not is_question(said[-1]):
            raise UsageError("There is no question. End the messages with one from the user.")
        turn = _turn(said, uuid4().hex, time.time())
        notices, standing = self._get_ready(turn["question"])
        turn["started"] = time.time()  # indexing is not held against the deadline
        path = named_file(library, turn["question"]) if self._uses_index else None
        asked = work_done(turn, self._node, "question", turn["question"], turn["started"])
        return update(
            turn=turn,
            instructions="\n\n".join(dict.fromkeys(filter(None, [self._instructions, *given]))),
            collection=describe_collection(library) if self._uses_index else "",
            rounds=[],
            parts=[],
            ignores_tools=False,
            settled=False,
            findings=_unmerged({}),
            evidence=to_rows(file_evidence(library, path, FILE_BUDGET) if path else []),
            sources=[],
            parts_found={},
            tables={},
            offer="",
            conclusion=None,
            written="",
            answer=None,
            warnings=_unmerged(dict.fromkeys(notices, False)),
            standing=standing,
            outage={},
            failures=_unmerged({}),
            ledger={key: {**e, "scope": library.scope.identity} for key, e in asked.items()},
        )

    abefore_agent = in_thread(before_agent)

    def _get_ready(self, question: str) -> tuple[list[str], list[str]]:
        """The notices, and which of them are no news. Raises if there is nothing to search."""
        library, scope, progress = self._library, self._library.scope, progress_reporter()
        if not self._uses_index:
            if not library.allowed(library.folder.walk().files) and not scope.is_limited:
                raise no_documents(library.source)
            return [], []
        report = library.refresh(progress)
        notices = [*warnings_of(report), *library.get_ready_for(question, progress)]
        if scope.is_limited and not (scope.reason or library.retrievers or library.sample()[0]):
            notices.append(NOTHING_IN_SCOPE)
        return notices, standing_notices(report, library.source.identity + scope.identity)


def current_turn(state: QuestionState) -> Turn:
    """With the question as it stands now, since the user's middleware may have redacted it."""
    turn = state["turn"]
    if not any(map(is_question, state["messages"])):  # or have summarised it away
        return turn
    return _turn(state["messages"], turn["id"], turn["started"])


def with_collection(request: Request, prompts: Prompts) -> Request:
    """Tells a model that is about to choose queries what it is searching."""
    state = state_of(request)
    collection = state.get("collection") and prompts("collection", collection=state["collection"])
    system = " ".join(filter(None, [request.system_prompt, collection]))
    return request.override(system_message=with_instructions(system, state))


def with_instructions(system: str, state: QuestionState) -> SystemMessage:
    return SystemMessage("\n\n".join(filter(None, [system, state.get("instructions")])))


def _turn(messages: Sequence[AnyMessage], id: str, started: float) -> Turn:
    *earlier, question = [str(message.text) for message in messages if is_question(message)]
    asked = checked(question)
    read = read_question(asked, tuple(earlier[-_THREAD_READ:]), last_cited(messages))
    return Turn(id=id, question=asked, query=read.query, reading=asdict(read), started=started)


def _unmerged(value: _T) -> _T:
    """Takes the place of what a key holds, where it would be added to that."""
    return cast(_T, Overwrite(value))
