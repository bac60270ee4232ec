"""A survey as part of an answer: in sentences for the model, and as a cited list for the reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from citescout.answers.footnotes import Cited
from citescout.answers.marks import disarmed, marks_in
from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.core.survey import Cell, Row, Survey
from citescout.evidence.previews import excerpt, one_line
from citescout.text.escapes import as_code, as_text

ORIGIN = "survey"

_Named = list[tuple[str, Cell]]
"""Cells of one column, each with its document's path."""


@dataclass(frozen=True)
class Summary:
    questions: Sequence[str]
    rows: Sequence[Row]
    documents: int
    """How many there are to survey. Past the limit, only some of them have a row."""

    @property
    def coverage(self) -> str:
        failed = sum(bool(row.error) for row in self.rows)
        text = f"Read {len(self.rows) - failed:,} of {self.documents:,} documents."
        if len(self.rows) < self.documents:
            text += f" A question surveys the {len(self.rows):,} that match it best."
            text += " `citescout survey` reads them all."
        return text

    @property
    def is_whole(self) -> bool:
        return sum(not row.error for row in self.rows) == self.documents

    @property
    def is_sure(self) -> bool:
        cells = (cell for row in self.rows for cell in row.cells)
        return self.is_whole and all(cell.status != "partial" for cell in cells)

    def passage(self) -> Passage:
        """Every count stands before any list, in case the end is cut for lack of room."""
        groups = [
            (f'Asked "{question}", {len(named)} of the documents {_verb(value)}', named)
            for column, question in enumerate(self.questions)
            for value, named in self._by_value(column).items()
        ]
        lists = (f"{tally}: {', '.join(path for path, _ in named)}." for tally, named in groups)
        tallies = (f"{tally}." for tally, named in groups if len(named) > 1)
        lines = list(map(one_line, [self.coverage, *tallies, *lists]))
        return Passage(ORIGIN, 1, 2 * len(lines) - 1, "", "\n\n".join(lines), origin=ORIGIN)

    def quotes(self) -> list[Passage]:
        cited = (c for row in self.rows for cell in row.cells for c in cell.citations)
        return list(dict.fromkeys(citation.passage for citation in cited))

    def after(self, lead: Cited, finish: Callable[[str], str]) -> Cited:
        """The list under what a model wrote. Marks that point at the summary go: it is no file."""
        kept: dict[Passage, Citation] = {}

        def renumbered(citations: Iterable[Citation]) -> list[Citation]:
            own = (citation for citation in citations if citation.origin != ORIGIN)
            return [kept.setdefault(c.passage, replace(c, number=len(kept) + 1)) for c in own]

        def marks(citations: Iterable[Citation]) -> str:
            return "".join(f"[{citation.number}]" for citation in renumbered(citations))

        text, end = "", 0
        for mark in marks_in(lead.text):
            new = marks(c for c in lead.citations if c.number in mark.numbers)
            before, end = lead.text[end : mark.start], mark.end
            text += f"{before}{new}" if new else before.rstrip(" ")
        claims = [replace(claim, citations=renumbered(claim.citations)) for claim in lead.claims]
        columns = ["\n".join(self._column(n, marks)) for n in range(len(self.questions))]
        parts = text + lead.text[end:], finish("\n\n".join([*columns, self.coverage]))
        return Cited("\n\n".join(filter(None, parts)), [*kept.values()], lead.warnings, claims)

    def _column(self, column: int, marks: Callable[[list[Citation]], str]) -> Iterator[str]:
        yield f"{disarmed(as_text(self.questions[column]))}\n"
        for value, named in self._by_value(column).items():
            if value is None:
                sampled = sum(cell.sampled for _, cell in named)
                note = f" Of {sampled:,} of those, only the passages that best match were read."
                yield f"- Not said in {len(named):,}.{note if sampled else ''}"
                continue
            names = (
                f"{as_code(path)} {marks(cell.citations)}"
                + " (unsure)" * (cell.status == "partial")
                for path, cell in named
            )
            count = f" ({len(named):,})" if len(named) > 1 else ""
            yield f"- {disarmed(as_text(value))}{count}: {', '.join(names)}"

    def _by_value(self, column: int) -> dict[str | None, _Named]:
        """Yes leads, and then the commonest. `None`, the last, has those that don't say."""
        groups: dict[str | None, _Named] = {}
        for row in self.rows:
            if (cell := row.cells[column]).status != "failed":
                groups.setdefault(cell.value, []).append((row.path, cell))
        order = sorted(groups, key=lambda value: (not value, value != "yes", -len(groups[value])))
        return {value: groups[value] for value in order}


def survey_briefing(survey: Survey) -> str:
    """The table as plain lines, for another model to read."""
    lines = [f"{n}. {question}" for n, question in enumerate(survey.questions, 1)]
    for row in survey.rows:
        lines += [f"{row.path}:", *(f"{n}. {_brief(cell)}" for n, cell in enumerate(row.cells, 1))]
    lines += [f"warning: {warning}" for warning in survey.warnings]
    return "\n".join(map(one_line, lines))


def _brief(cell: Cell) -> str:
    if not cell.citations:
        return f"{cell.status}: {cell.text}"
    return f'{cell.status}: {cell.value or ""} "{excerpt(cell.text, "", 300)}" ({cell.place})'


def _verb(value: str | None) -> str:
    return "don't say" if value is None else f'say "{value}"'
