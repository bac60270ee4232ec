"""The text by which a passage is found, in any store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from citescout.core.passage import Passage
from citescout.text.words import indexable


@dataclass(frozen=True)
class Notes:
    """Words about a file that help to find its passages. They are searched, and never quoted."""

    file: str = ""
    passages: Mapping[str, str] = field(default_factory=dict)
    """By passage id."""


def searchable(passages: Sequence[Passage], notes: Notes | None) -> Iterator[str]:
    """The text by which each passage of one file is found, ready for the analyzer."""
    if not passages:
        return
    about = indexable(f"{passages[0].path.rpartition('.')[0]} {notes.file if notes else ''}")
    for passage in passages:
        body = indexable(f"{passage.heading}\n{passage.text}")
        note = indexable(notes.passages.get(passage.id, "")) if notes else ""
        yield f"{about}\n{body}\n{note}"
