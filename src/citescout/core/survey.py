"""What a survey ends in: a row for each document, and a cell for each question."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from citescout.core.citation import Citation
from citescout.core.events import Indexing
from citescout.core.spreadsheets import as_csv, as_xlsx
from citescout.core.usage import Usage

LARGE_COST, LARGE_TOKENS = 1.0, 300_000
"""Past either, a person should be asked first. The tokens count where the price is unknown."""

_SHORT = 120
"""Characters of a quotation that a grid has room for."""


@dataclass(frozen=True)
class Cell:
    value: str | None
    """`yes`, `no`, a name, a figure or a date. `None` with no model, and where nothing is found."""
    status: Literal["answered", "partial", "not_found", "failed"]
    """`not_found` means that the document doesn't say, which is neither a no nor a failure."""
    text: str
    """The quotation as a reader sees it, or why there is none. It is plain text."""
    citations: list[Citation]
    sampled: bool = False
    """Whether a `not_found` rests on the best passages of a long document, and not on all of it."""

    @property
    def short(self) -> str:
        """What stands for it in a grid."""
        if self.status == "failed":
            return "failed"
        if self.status == "not_found":
            return "not in the parts read" if self.sampled else "doesn't say"
        quotation = " ".join(self.text.split())
        return self.value or quotation[:_SHORT] + "…" * (len(quotation) > _SHORT)

    @property
    def place(self) -> str:
        """Where in its document the quotation stands."""
        return "; ".join(dict.fromkeys(c.place or _lines(c) for c in self.citations))

    @classmethod
    def failed(cls, reason: str) -> Self:
        return cls(None, "failed", reason, [])

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "citations": list(map(Citation.from_dict, fields["citations"]))})


@dataclass(frozen=True)
class Row:
    path: str
    cells: list[Cell]
    """One for each question, in their order."""
    error: str = ""
    """Why some of them failed, if any did."""

    @classmethod
    def of(cls, path: str, cells: list[Cell]) -> Self:
        return cls(path, cells, next((c.text for c in cells if c.status == "failed"), ""))

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "cells": list(map(Cell.from_dict, fields["cells"]))})


@dataclass(frozen=True)
class Estimate:
    """What a survey is about to take. A searcher that must read further makes a second call."""

    documents: int
    """How many rows there will be."""
    saved: int
    """How many of those an earlier run has answered, so that they cost nothing."""
    calls: int
    tokens: int
    cost: float | None
    """In US dollars, or `None` if the model's price is unknown."""

    @property
    def is_large(self) -> bool:
        return self.tokens > LARGE_TOKENS if self.cost is None else self.cost > LARGE_COST

    def in_words(self) -> str:
        text = f"{self.documents:,} document{'s' * (self.documents != 1)}"
        text += f", {self.saved:,} of them answered before." if self.saved else "."
        if not self.calls:
            return f"{text} No model will be called."
        cost = "at an unknown price" if self.cost is None else f"for ${self.cost:.2f}"
        size = f"{self.calls:,} call{'s' * (self.calls != 1)} and {self.tokens:,} tokens"
        return f"{text} About {size}, {cost}."

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)


@dataclass(frozen=True)
class Survey:
    questions: list[str]
    rows: list[Row]
    """One for each document, by path. One that couldn't be read, or wasn't reached, has failed."""
    usage: Usage
    """Of this run alone. `searcher 3` is that of the third row."""
    warnings: list[str]
    model: str
    """As `provider:name`, or `none`."""

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        rows, usage = list(map(Row.from_dict, fields["rows"])), Usage.from_dict(fields["usage"])
        return replace(cls(**fields), rows=rows, usage=usage)

    def to_csv(self) -> bytes:
        """Four columns for each question: the value, its status, the quote and its place."""
        return as_csv(self._grid())

    def to_xlsx(self) -> bytes:
        """A workbook with the columns of `to_csv`."""
        return as_xlsx(self._grid())

    def _grid(self) -> list[list[str]]:
        about = ("", " (status)", " (quote)", " (place)")
        grid = [["Document", *(question + each for question in self.questions for each in about)]]
        for row in self.rows:
            fields = ((c.value or "", c.status, c.text, c.place) for c in row.cells)
            grid.append([row.path, *(each for cell in fields for each in cell)])
        return grid


def _lines(cited: Citation) -> str:
    first, last = cited.first_line, cited.last_line
    return f"lines {first}-{last}" if last > first else f"line {first}"


SurveyEvent = Indexing | Estimate | Row | Survey
"""The `Estimate` comes before anything is spent, and the `Survey` last."""
