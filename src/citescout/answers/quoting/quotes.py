"""What an answer without a model is made of."""

from dataclasses import dataclass

from citescout.core.passage import Passage
from citescout.documents.sentences import plain
from citescout.documents.tables import cells, records


@dataclass(frozen=True)
class Quote:
    stretch: Passage
    header: Passage | None = None
    """For a table row, the names of the columns."""
    cites_header: bool = False
    """Whether the header is itself what answers, as a first row that was taken for one may be."""
    tab: str = ""
    """The label of the tab that it stands in."""
    cut_from: Passage | None = None
    """The whole block, if that is too long to quote."""

    @property
    def text(self) -> str:
        """What a reader takes from it. Each cell of a row follows the name of its column."""
        label = f"{self.tab}: " if self.tab else ""
        if self.header is None:
            return label + self.stretch.text
        names, rows = cells(self.header, self.header), records(self.stretch, self.header)
        if any(len(names) != len(values) for values in rows):
            return label + self.stretch.text
        return label + "; ".join(
            ", ".join(f"{plain(n)}: {plain(v)}" for n, v in zip(names, values, strict=True))
            for values in rows
        )


@dataclass(frozen=True)
class Block:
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
    def stretch(self) -> Passage:
        return self.core.stretch

    @property
    def size(self) -> int:
        return sum(len(quote.stretch.text) for quote in self.quotes)
