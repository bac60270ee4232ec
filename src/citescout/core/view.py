"""What a person is shown of the documents: a part of one, or the list of them all."""

from dataclasses import dataclass, field
from typing import Literal

from citescout.core.citation import Box

Fate = Literal["stands", "moved", "gone"]
Form = Literal["prose", "sheet", "code"]
ElementKind = Literal[
    "heading", "label", "place", "paragraph", "item", "code", "line", "header", "group", "row"
]


@dataclass(frozen=True, slots=True)
class Element:
    """A `label` is a term, a caption or the like. A `place` is where a page or a slide begins."""

    kind: ElementKind
    text: str
    line: int
    level: int = 0
    """Of a heading, from 1. For the rest, how many list items it is inside."""
    marker: str = ""
    """An item's bullet or number, or the number of a row or a line."""
    cells: tuple[str, ...] = ()
    marked: tuple[int, int] | None = None
    """Where the quote starts and ends in `text`. A row is marked whole."""
    is_aside: bool = False
    """Whether it stands in a box, as a note or a warning does."""
    continues: bool = False
    """Of a header: whether its table began in an earlier part."""
    has_markup: bool = False
    """Whether backticks in its text or cells mean code, and `[a](https://b)` a link."""


@dataclass(frozen=True)
class View:
    """A long document is read a part at a time, so its length doesn't add to the wait."""

    path: str
    form: Form
    elements: list[Element]
    line: int = 1
    """That at which it was opened."""
    lines: int = 1
    """How many the whole document has."""
    page: int = 1
    """In a PDF, that at which it was opened."""
    before: int | None = None
    """The number of the part before these, if there is one."""
    after: int | None = None
    quote: Fate | None = None
    """What has become of the quote, if one was asked for. It moves only under its own heading."""
    has_changed: bool = False
    """Whether the document's text differs from what the citation was made from."""
    boxes: list[Box] = field(default_factory=list)
    """In a PDF that was opened at the quote, where that stands now."""
    contents: list[tuple[str, int]] = field(default_factory=list)
    """The main headings or the sheets, each with its line."""
    modified: float | None = None
    """When the file was last written, as `time.time` counts. `None` if there is no file here."""


@dataclass(frozen=True)
class Listing:
    count: int
    """How many files can be searched."""
    paths: list[str]
    """Theirs, in order. Of a shared index, only some."""
    skipped: dict[str, str]
    """The reason, for each file that can't be."""
    left_out: dict[str, str]
    """The rule, for each file or folder that is kept out on purpose."""
    remarks: dict[str, str]
    """For each file of which some part isn't searched, or may be misread."""
