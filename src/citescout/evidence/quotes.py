"""What an answer without a model is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from citescout.core.passage import Passage
from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.outline import subject_of, trail_of
from citescout.documents.structure.page import Page
from citescout.documents.structure.rendering import in_context, rendered


@dataclass(frozen=True)
class Quote:
    stretch: Passage
    """The lines that hold it."""
    blocks: tuple[Block, ...]
    """One row, or any run of other blocks."""
    header: Passage | None = None
    """For a row, the lines that name its columns."""
    cites_header: bool = False
    """Whether the header is itself what answers, as a first row that was taken for one may be."""
    cut_from: Passage | None = None
    """The whole, if that is too long to quote."""
    edition: str = ""
    """Its document's date or version, where another edition says otherwise."""

    @classmethod
    def of(cls, page: Page, blocks: Sequence[Block], cut_from: Passage | None = None) -> Self:
        stretch = replace(page.quote(blocks), heading=trail_of(subject_of(blocks[0])))
        names = blocks[0].label("header")
        header = page.passage(names.span) if names and names.span else None
        return cls(stretch, tuple(blocks), header, cut_from=cut_from)

    @property
    def is_row(self) -> bool:
        return self.blocks[0].kind == "row"

    @property
    def span(self) -> Span:
        return Span(self.blocks[0].span.start, self.blocks[-1].span.end)

    @property
    def subject(self) -> tuple[Label, ...]:
        return subject_of(self.blocks[0])

    @cached_property
    def text(self) -> str:
        """What a reader takes from it, under its heading."""
        if self.is_row:
            return in_context(self.blocks[0], ["tab", "caption", "group"])
        lead_ins = [label for label in self.blocks[0].labels if label.kind == "lead_in"]
        return rendered(self.blocks, [*self.subject, *lead_ins])

    @cached_property
    def words(self) -> Passage:
        """To compare with a question."""
        return replace(self.stretch, text=self.text)

    def holds(self, other: "Quote") -> bool:
        if not self.stretch.overlaps(other.stretch):
            return False
        is_within = self.span.start <= other.span.start and other.span.end <= self.span.end
        if self.span == other.span:  # as with tables that stand side by side
            return all(any(b.text in own.text for own in self.blocks) for b in other.blocks)
        return is_within


@dataclass(frozen=True)
class Candidate:
    """A paragraph, a list or a command with its lead-in, or a row: all of it is quoted, or none."""

    core: Quote
    """What it is judged by."""
    before: tuple[Quote, ...] = ()
    after: tuple[Quote, ...] = ()
    """With `before`, what travels with it: a warning, the rows under a lead-in, an antecedent."""

    @property
    def quotes(self) -> tuple[Quote, ...]:
        return *self.before, self.core, *self.after

    @property
    def words(self) -> Passage:
        return self.core.words

    @property
    def section(self) -> tuple[str, str]:
        return self.core.stretch.path, self.core.stretch.heading
