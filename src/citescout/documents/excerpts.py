"""A passage as its reader sees it: its blocks, each with its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Self

from citescout.core.citation import Box
from citescout.core.passage import Passage
from citescout.documents.formats import reader_of
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.formats.kinds import Kind, is_source
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.document import Document
from citescout.documents.structure.page import Page
from citescout.documents.structure.rendering import rendered
from citescout.documents.tables.whole import WholeTable, is_window, table_of


def sample_by_lines(passage: Passage, document: Document) -> str:
    """For a long CSV file, whose rows it would take seconds to read."""
    own = passage.last_line - max(passage.first_line, 2) + 1
    rows = document.text.rstrip().count("\n")
    return f"{own:,} of about {rows:,} rows" if own < rows else ""


@dataclass(frozen=True)
class Excerpt:
    passage: Passage
    page: Page = field(compare=False)
    span: Span = field(compare=False)

    @classmethod
    def of(cls, page: Page, span: Span) -> Self:
        passage = page.passage(span)
        start = page.document.text.find(passage.text, span.start)
        return cls(passage, page, Span(start, start + len(passage.text)))

    @classmethod
    @lru_cache(maxsize=256)
    def alone(cls, passage: Passage) -> Self:
        """For text that no file holds now, such as a tool's result. Prose is read as Markdown."""
        document = Document("passage.md", passage.text)
        if is_source(passage.path):
            document = reader_of(Kind.CODE)(passage.path, passage.text)
        return cls(
            passage, Page(document, blocks_of(document), passage), Span(0, len(passage.text))
        )

    @cached_property
    def blocks(self) -> Sequence[Block]:
        return self.page.within(self.span)

    @cached_property
    def parts(self) -> Sequence[Block]:
        """Its sentences, its rows, and its code a few lines at a time."""
        return [part for block in self.blocks for part in self.page.parts(block)]

    @cached_property
    def text(self) -> str:
        """With every label that the passage's `heading` doesn't give."""
        titles = self.passage.heading.split(" > ")
        known = [
            label
            for block in self.blocks[:1]
            for label in block.labels
            if label.text in titles or (label.kind == "heading" and self.passage.heading)
        ]
        return rendered(self.blocks, known)

    @property
    def as_read(self) -> Passage:
        """To compare with a question, and not to cite: its text is no longer the file's."""
        return replace(self.passage, text=self.text)

    @property
    def has_rows(self) -> bool:
        return any(block.kind == "row" for block in self.blocks)

    @cached_property
    def tables(self) -> dict[WholeTable, list[Block]]:
        """Each table that it has rows of, with those rows."""
        found: dict[WholeTable, list[Block]] = {}
        for row in (block for block in self.blocks if block.kind == "row"):
            if table := table_of(self.page, row):
                found.setdefault(table, []).append(row)
        return found

    @property
    def sample(self) -> str:
        """Such as `4 of the table's 120 rows`; nothing if it has all or none of each table."""
        if is_window(self.page):
            return sample_by_lines(self.passage, self.page.document)
        counts = [(len(rows), len(table.rows)) for table, rows in self.tables.items()]
        return ", ".join(f"{own:,} of the table's {n:,} rows" for own, n in counts if own < n)

    @property
    def boxes(self) -> list[Box]:
        """In a PDF, those of its lines."""
        own = range(self.passage.first_line, self.passage.last_line + 1)
        return [
            box
            for block in self.page.touched(self.span)
            for line, box in enumerate(block.boxes, self.page.line_of(block.span.start))
            if line in own
        ]

    def sections(self) -> list[Passage]:
        """The passage, cut wherever a section begins; less any that is only a heading."""
        spans = self.page.sections(self.span)
        found = [self.page.passage(span) for span in spans if self.page.within(span)]
        return found if len(spans) > 1 and found else [self.passage]

    def quote(self, block: Block) -> Passage:
        """The lines that hold one of its blocks or parts, as far as they are its own."""
        inside = Span(max(block.span.start, self.span.start), min(block.span.end, self.span.end))
        found = self.page.passage(inside if block.span.overlaps(self.span) else self.span)
        return replace(found, place=block.place or found.place)
