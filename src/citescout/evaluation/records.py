"""A scored attempt, and the files that keep such records so that a run can resume."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from citescout.core.usage import Usage
from citescout.documents.folder.held import patiently
from citescout.evaluation.arms.outcome import ArmReply, Event
from citescout.evaluation.sets.question import Question
from citescout.evaluation.storage import fingerprint, read_versioned, write_versioned
from citescout.evidence.previews import excerpt

VERSION = 1
LISTED = 10
"""Of a longer list of passages, a transcript keeps these and the gold."""
EXCERPT_CHARS = 240
STEP_CHARS = 3000


@dataclass(frozen=True)
class RankedPassage:
    rank: int
    location: str
    excerpt: str
    is_gold: bool


@dataclass(frozen=True)
class Step:
    """An `Event`, cut down for the transcript."""

    actor: str
    text: str
    sightings: Sequence[RankedPassage]

    @classmethod
    def of(cls, event: Event, question: Question) -> Self:
        sightings = [
            RankedPassage(rank, found.location, excerpt(found.text, "", EXCERPT_CHARS), is_gold)
            for rank, found in enumerate(event.passages, 1)
            if (is_gold := question.has_as_gold(found)) or rank <= LISTED
        ]
        cut = "…" if len(event.text) > STEP_CHARS else ""
        return cls(event.actor, event.text[:STEP_CHARS] + cut, sightings)


@dataclass(frozen=True)
class Verdict:
    judge: str
    scores: dict[str, float]
    reasons: str = ""
    usage: Usage = field(default_factory=Usage)
    error: str = ""


@dataclass(frozen=True)
class Record:
    """What is kept of an `ArmResult`, with its scores."""

    key: str
    """Changes with the question, its gold or its documents."""
    scores: dict[str, float]
    gold_ranks: Sequence[int | None]
    reply: ArmReply | None
    steps: Sequence[Step]
    tools: Sequence[str]
    usage: Usage
    warnings: Sequence[str]
    error: str
    fell_back: bool
    verdict: Verdict | None = None

    @property
    def all_scores(self) -> dict[str, float]:
        return self.scores | (self.verdict.scores if self.verdict else {})


class Journal:
    """One arm's records under one set of conditions: a line of those, then a line a record.

    Other conditions mean another file, so a run never resumes from results that it wouldn't get.
    """

    def __init__(self, folder: Path, arm: str, conditions: Mapping[str, Any]) -> None:
        if (about := folder / "run.json").exists():
            read_versioned(about, VERSION)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            write_versioned(about, VERSION, {})
        name = re.sub(r"[^\w+=-]", "_", arm)[:80]
        self._file = folder / f"{name}-{fingerprint(conditions)}.jsonl"
        self._lock = Lock()
        self._records: dict[str, Record] = {}
        self.damaged = 0
        """Lines that couldn't be read, such as one that a crash cut short."""
        if self._file.exists():
            self._load()
        else:
            self._append({"version": VERSION, "arm": arm, **conditions})

    def get(self, key: str) -> Record | None:
        return self._records.get(key)

    def add(self, record: Record) -> None:
        with self._lock:
            self._append(asdict(record))
            self._records[record.key] = record

    def _load(self) -> None:
        adapter, content = TypeAdapter(Record), self._file.read_bytes()
        header, *lines = content.splitlines() or [b""]
        kept = [header]
        for line in lines:
            try:
                record = adapter.validate_json(line)
            except ValidationError:
                self.damaged += 1
            else:
                self._records[record.key] = record
                kept.append(line)
        if self.damaged or not content.endswith(b"\n"):
            draft = self._file.with_suffix(".draft")
            draft.write_bytes(b"\n".join(kept) + b"\n")
            patiently(lambda: draft.replace(self._file))

    def _append(self, fields: Mapping[str, Any]) -> None:
        line = json.dumps(fields, ensure_ascii=False, default=str) + "\n"
        with self._file.open("ab") as file:
            file.write(line.encode(errors="replace"))
