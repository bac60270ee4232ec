"""A question with what a good answer to it rests on."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from citescout.core.citation import Citation
from citescout.core.passage import Passage


@dataclass(frozen=True)
class Gold:
    """A file, or some lines of it, that an answer needs."""

    path: str
    lines: tuple[int, int] | None = None
    grade: int = 1
    """How relevant it is beside the others. Only nDCG looks at this."""

    def __str__(self) -> str:
        return f"{self.path}:{self.lines[0]}-{self.lines[1]}" if self.lines else self.path

    def is_touched_by(self, found: Passage | Citation) -> bool:
        first, last = self.lines or (found.first_line, found.last_line)
        return found.path == self.path and found.first_line <= last and first <= found.last_line


@dataclass(frozen=True)
class HistoryTurn:
    """One earlier turn of the conversation."""

    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Question:
    id: str
    question: str
    gold: tuple[Gold, ...] = ()
    answer: str = ""
    answer_aliases: tuple[str, ...] = ()
    answerable: bool = True
    kind: str = "single_hop"
    history: tuple[HistoryTurn, ...] = ()
    snapshot: str = ""
    """The folder within the corpus that is this question's whole world, if it has its own."""
    origin: str = field(default="", compare=False)
    """Where it was read from, for messages."""

    @property
    def gold_files(self) -> set[str]:
        return {gold.path for gold in self.gold}

    def has_as_gold(self, found: Passage | Citation) -> bool:
        return any(gold.is_touched_by(found) for gold in self.gold)

    def to_row(self) -> dict[str, Any]:
        """As a line of `questions.jsonl` holds it."""
        optional = {
            "answer": self.answer,
            "answer_aliases": list(self.answer_aliases),
            "history": [asdict(said) for said in self.history],
            "snapshot": self.snapshot,
        }
        return {
            "id": self.id,
            "question": self.question,
            "kind": self.kind,
            "answerable": self.answerable,
            "gold": [_gold_row(gold) for gold in self.gold],
            **{name: value for name, value in optional.items() if value},
        }


def _gold_row(gold: Gold) -> dict[str, Any]:
    lines = {"lines": list(gold.lines)} if gold.lines else {}
    return {"path": gold.path, **lines, **({"grade": gold.grade} if gold.grade != 1 else {})}
