"""Sorts a survey's documents into those that have their rows and those that must be read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.agents.dependencies import Dependencies
from citescout.agents.surveyor import instructions_for
from citescout.core.errors import UsageError
from citescout.core.progress import Progress
from citescout.core.survey import Cell, Estimate, Row
from citescout.middleware.document import DocumentMiddleware
from citescout.surveys.reading import Reading

_BYTES_PER_TOKEN = 4
_TOKENS_PER_CELL = 45
"""A value and its quote."""


class Job(TypedDict):
    path: str
    number: int
    """That of its row, from 1."""
    input_tokens: int
    output_tokens: int
    """Both as its first call is likely to have them."""


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    saved: list[Row] = field(default_factory=list)
    unreadable: list[Row] = field(default_factory=list)

    def estimate(self, deps: Dependencies) -> Estimate:
        model = deps.searcher_model
        calls = [(j["input_tokens"], j["output_tokens"]) for j in self.jobs if not model.is_none]
        costs = [deps.prices.cost(model.name, input=i, output=o) for i, o in calls]
        return Estimate(
            documents=len(self.jobs) + len(self.saved) + len(self.unreadable),
            saved=len(self.saved),
            calls=len(calls),
            tokens=sum(map(sum, calls)),
            cost=None if None in costs else sum(filter(None, costs), 0.0),
        )


def plan(
    deps: Dependencies,
    reader: DocumentMiddleware,
    questions: Sequence[str],
    paths: Sequence[str],
    skipped: Mapping[str, str],
    progress: Progress,
    *,
    fresh: bool,
) -> Plan:
    made, told = Plan(), _tokens([instructions_for(deps), deps.prompts("read_further")])
    for number, path in enumerate(paths, 1):
        progress("Planning", number, len(paths))
        try:
            reading = None if path in skipped else Reading(deps.library, path)
        except UsageError:
            reading = None
        if reading is None:
            reason = f"It can't be read: {skipped.get(path, 'it has changed or gone')}."
            made.unreadable.append(reader.row(path, questions, {}, reason))
            continue
        found = {} if fresh else reader.saved.load(reading, questions)
        if not (left := [q for q in questions if not isinstance(found.get(q), Cell)]):
            made.saved.append(reader.row(path, questions, found))
            continue
        chars = reader.room.for_document(reading.size, len(left))
        sent = told + _tokens(left) + round(chars * reading.bytes_per_char / _BYTES_PER_TOKEN)
        written = _TOKENS_PER_CELL * len(left)
        made.jobs.append(Job(path=path, number=number, input_tokens=sent, output_tokens=written))
    return made


def _tokens(texts: Iterable[str]) -> int:
    return len(" ".join(texts).encode(errors="replace")) // _BYTES_PER_TOKEN
