"""Reads stored threads back as what was asked, what each node did, and what it cost."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from langgraph.checkpoint.base import CheckpointTuple

from citescout.core.answer import Answer
from citescout.core.errors import UsageError
from citescout.core.ledger import Entry
from citescout.core.usage import Usage
from citescout.threads.migrations import upgraded_entry
from citescout.threads.store import DamagedThreadError, ThreadStore, config_of, reading


@dataclass(frozen=True)
class TracedQuestion:
    text: str
    started: float
    steps: list[Entry]
    """In the order that they began."""
    answer: Answer | None
    """Without its evidence. `None` if the question was interrupted or failed."""

    @property
    def seconds(self) -> float:
        ends = (step["started"] + step["seconds"] for step in self.steps)
        return max(ends, default=self.started) - self.started

    @property
    def status(self) -> str:
        return self.answer.status if self.answer else "unfinished"


@dataclass(frozen=True)
class Trace:
    name: str
    docs: str
    """The `Folder.identity` of what its latest question was put to."""
    questions: list[TracedQuestion]

    @property
    def steps(self) -> list[Entry]:
        return [step for question in self.questions for step in question.steps]

    @property
    def usage(self) -> Usage:
        return Usage.of(self.steps)


def read_trace(threads: ThreadStore, name: str) -> Trace:
    if (stored := threads.get_tuple(config_of(name))) is None:
        raise _no_thread(threads, name)
    with reading(name):
        return trace_of(name, stored)


def read_all(threads: ThreadStore, warn: Callable[[str], None]) -> Iterator[Trace]:
    """The most recently used first. One that is damaged is warned of, and left out."""
    for name in threads.names():
        try:
            yield read_trace(threads, name)
        except DamagedThreadError as error:
            warn(str(error))


def delete_threads(threads: ThreadStore, names: Sequence[str]) -> None:
    """None is deleted unless all exist."""
    known = set(threads.names())
    if missing := [name for name in names if name not in known]:
        raise _no_thread(threads, missing[0])
    for name in names:
        threads.turn(name).delete()


def _no_thread(threads: ThreadStore, name: str) -> UsageError:
    guess = get_close_matches(name, threads.names(), 1)
    hint = f"Did you mean {guess[0]}?" if guess else "`citescout trace` lists them."
    return UsageError(f"There is no thread {name!r}. {hint}")


def trace_of(name: str, stored: CheckpointTuple) -> Trace:
    state = stored.checkpoint["channel_values"]
    notes = (message.response_metadata for message in state.get("messages", []))
    answers = {note["turn"]: Answer.from_dict(note["answer"]) for note in notes if "turn" in note}
    entries: list[Entry] = sorted(state.get("ledger", {}).values(), key=lambda e: e["started"])
    steps = defaultdict(list)
    for entry in entries:
        if entry["action"] != "question":
            steps[entry["turn"]].append(upgraded_entry(entry))
    questions = [
        TracedQuestion(e["detail"], e["started"], steps[e["turn"]], answers.get(e["turn"]))
        for e in entries
        if e["action"] == "question"
    ]
    return Trace(name, str(stored.metadata.get("docs")), questions)
