"""Where some quoted text came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from citescout.core.passage import Passage


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle on a page of a PDF, in points from the top left corner. Pages count from 1."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class TableUse:
    """How much of a table a citation stands for."""

    rows: int
    """Those that are cited, or that the query covered."""
    out_of: int
    query: str = ""
    """The SQL, if the citation is of its result. Total rows are then in neither count."""
    result: str = ""
    """As a Markdown table."""
    notes: list[str] = field(default_factory=list, hash=False)
    """What the query left out, and what it had to read in one of two ways."""

    @property
    def extent(self) -> str:
        """Such as `2 of 120 rows` or `computed from 25 of 120 rows`."""
        rows = f"{self.rows:,} of {self.out_of:,} row{'s' * (self.out_of != 1)}"
        return f"computed from {rows}" if self.query else rows


@dataclass(frozen=True, slots=True)
class Snapshot:
    """How a quote stood in its document when it was cited."""

    digest: str
    """Of the document's whole text."""
    heading: str
    copies: int
    """How often the same words stood under that heading."""


@dataclass(frozen=True)
class Citation:
    """Proof of where some text came from. Whether it supports a claim is the `Claim`'s verdict."""

    number: int
    path: str
    first_line: int
    last_line: int
    quote: str
    """Exactly as it stands within those lines."""
    place: str = ""
    """`page 3` or `cell 7`, where the lines are those of text extracted from the file."""
    url: str = ""
    """The original, if it is on the web. For a page fetched by a searcher, `path` is this too."""
    origin: str = ""
    """The retriever or tool whose text the quote was checked against. Empty for a file."""
    boxes: list[Box] = field(default_factory=list, hash=False)
    """In a PDF, where each line of the quote stands."""
    table: TableUse | None = None
    snapshot: Snapshot | None = field(default=None, compare=False)
    """By which `scout.documents.view` tells whether the document has changed since."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        boxes = [Box(**box) for box in fields.get("boxes", ())]
        table = TableUse(**use) if (use := fields.get("table")) else None
        snapshot = Snapshot(**then) if (then := fields.get("snapshot")) else None
        return cls(**{**fields, "boxes": boxes, "table": table, "snapshot": snapshot})

    @property
    def passage(self) -> Passage:
        lines = self.first_line, self.last_line
        return Passage(self.path, *lines, "", self.quote, self.place, self.origin, self.url)

    @property
    def reference(self) -> str:
        """One line for a list of sources."""
        origin = f" ({self.url})" if self.url not in ("", self.path) else ""
        place = f" ({self.whereabouts})" if self.whereabouts else ""
        line = f"[{self.number}] {self.path}:{self.first_line}-{self.last_line}{place}{origin}"
        use = self.table
        return " ".join([f"{line}:", use.query, *use.notes]) if use and use.query else line

    @property
    def whereabouts(self) -> str:
        """Its place, and how many of a table's rows it has."""
        return ", ".join(filter(None, [self.place, self.table.extent if self.table else ""]))
