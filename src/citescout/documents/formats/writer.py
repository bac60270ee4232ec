"""Sets out a file that has no lines of its own, in the same way whatever its format."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from citescout.documents.formats.blocks import blocks_of
from citescout.documents.formats.remarks import remark_on
from citescout.documents.formats.signs import lowered, raised
from citescout.documents.structure.blocks import Block, BlockKind, LabelKind, Span
from citescout.documents.structure.builder import Builder
from citescout.documents.structure.document import Document, tidy
from citescout.documents.structure.grid import Row, between_bars, lay_out
from citescout.documents.structure.groups import Text
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.rows import numbered_blocks, with_column_names
from citescout.documents.structure.table import Table, in_words, tables_of

EXTRACTED_TEXT = "extracted text"
"""The `place` in a file without fixed pages, so that a citation says what its lines are."""

_NOISE = re.compile(r"[\0-\x08\x0e-\x1f\xad\ud800-\udfff\ufffe\uffff]")
_PRIVATE = re.compile(r"[\uf020-\uf0ff]")  # characters that only their own font explains
_SPACES = re.compile(r"[ \t\xa0]+")
_BREAKS = re.compile(r" ?[\n-\r][ \n-\r]*")
_TICKS = "☐☑☒✓✗"
_STRIKE, _UNSTRIKE = "\ufdd0", "\ufdd1"
"""Around struck text until it is written. They are no characters, so no author's `~~` is one."""
_STRUCK = re.compile(f"{_STRIKE}[^{_UNSTRIKE}]*{_UNSTRIKE}?")


@dataclass(frozen=True, slots=True)
class Run:
    """Text in one style."""

    text: str = ""
    raised: bool = False
    lowered: bool = False
    struck: bool = False
    hidden: bool = False
    bold: bool = False


def cleaned(text: str) -> str:
    return _BREAKS.sub("\n", _SPACES.sub(" ", _NOISE.sub("", text))).strip()


def one_line(text: str) -> str:
    return " ".join(_NOISE.sub("", text).split())


def marked(text: str) -> str:
    """As the extracted text has it."""
    return text.replace(_STRIKE, "~~").replace(_UNSTRIKE, "~~")


def unstruck(text: str) -> str:
    """As a block has it: only what still holds."""
    return cleaned(_STRUCK.sub("", text))


class Writer:
    """Writes the text that citations quote, and tells a `Builder` what each piece of it is."""

    def __init__(self, path: str, place: str = EXTRACTED_TEXT, title: str = "") -> None:
        self._path, self._builder = path, Builder(title)
        self._builder.place = place
        self._parts: list[str] = []
        self._length = 0
        self._in_list = False
        self._bare_heading: tuple[Span, str] | None = None
        self.left_out = Counter[str]()
        self.remarks: list[str] = []

    def document(self) -> Document:
        self.go_to("")
        remark = "; ".join(filter(None, [*self.remarks, remark_on(self.left_out)]))
        text, blocks = "".join(self._parts), self._builder.blocks()
        return with_column_names(document_of(self._path, text, blocks, remark))

    def inline(self, runs: Iterable[Run]) -> str:
        """The runs as one text to write, with marks for the styles that change its meaning."""
        text = ""
        for style, group in groupby(runs, lambda r: (r.hidden, r.struck, r.raised, r.lowered)):
            is_hidden, is_struck, is_raised, is_lowered = style
            words = "".join(run.text for run in group).replace(_STRIKE, "").replace(_UNSTRIKE, "")
            if is_hidden:
                self.left_out["hidden phrase"] += bool(words.strip())
                continue
            if is_raised or is_lowered:
                words = (raised if is_raised else lowered)(text, words)
            if is_struck and (inner := words.strip()):
                words = words.replace(inner, f"{_STRIKE}{inner}{_UNSTRIKE}", 1)
            text += words
        self.left_out["unknown symbol"] += len(_PRIVATE.findall(text))
        return text

    def go_to(self, place: str, heading: str | None = None) -> None:
        """Begin a sheet, slide or the like. With a `heading`, leave the earlier labels behind."""
        if self._bare_heading and self._builder.place != EXTRACTED_TEXT:
            self._builder.add("paragraph", *self._bare_heading)  # it is all that a slide says
        if heading is not None:
            self._builder.restart(heading)
        self._builder.place, self._bare_heading = tidy(place), None

    def heading(self, level: int, text: str) -> None:
        if title := one_line(text):
            span = self.write(f"{'#' * min(max(level, 1), 6)} {title}")
            self._builder.heading(level, unstruck(title), span)
            self._bare_heading = span, unstruck(title)

    def paragraph(self, text: str, depth: int = 0) -> None:
        """`depth` is how many list items it is inside."""
        self._add("paragraph", self.write(text := cleaned(text)), text, depth=depth)

    def item(self, label: str, text: str, depth: int = 0) -> None:
        """`label` is empty for a bullet. One such as `4.2` or `(a)` is written after a dash."""
        if text := cleaned(text):
            marker = label if re.fullmatch(r"\d+[.)]", label) else f"- {label}".rstrip()
            span = self.write(f"{'  ' * depth}{marker} {text}", "\n" if self._in_list else "\n\n")
            if label and label in _TICKS:  # which says something, as no bullet or number does
                label, text = "", f"{label} {text}"
            self._add("item", span, text, marker=label or "-", depth=depth)
            self._in_list = True

    def code(self, text: str, language: str = "") -> None:
        if text.strip():
            text = _NOISE.sub("", text).rstrip()
            span = self.write(f"```{language}\n{text}\n```")
            self._builder.add("code", span, _STRUCK.sub("", text), marker=language)

    def comment(self, text: str) -> None:
        """A reviewer's aside, which can be found and read but supports nothing."""
        self._builder.add("comment", self.write(text := cleaned(text)), marked(text))

    def open(self, kind: LabelKind, text: str) -> None:
        """Write a term, a caption or the title of a box. It labels all up to the next `close`."""
        span = self.write(text := cleaned(text))
        self._builder.open(kind, unstruck(text), span if text else None)

    def close(self) -> None:
        self._builder.close()

    @contextmanager
    def under(self, kind: LabelKind, text: str) -> Iterator[None]:
        self.open(kind, text)
        yield
        self.close()

    def table(self, rows: Sequence[Row], caption: str = "") -> None:
        """`rows` holds only the cells that begin in each, as HTML does."""
        for cell in (cell for row in rows for cell in row):
            cell.text = one_line(cell.text)
        with self.under("caption", caption):
            self.tables(tables_of(lay_out(rows)))

    def tables(self, tables: Iterable[Table], place: Callable[[int], str] | None = None) -> None:
        """One after another, however they stood. `place` names the place of a row of their grid."""
        spans: dict[Text, Span] = {}
        for table in tables:
            gap = "\n\n"
            for text, line in _lines(table):
                if text not in spans or text not in (*table.captions, *table.units):
                    is_row = line.startswith("|")
                    spans[text] = self.write(line, gap if is_row else "\n\n")
                    gap = "\n" if is_row else "\n\n"
            if table.header:
                spans[Text(table.header[-1], "")] = spans[Text(table.header[0], "")]
            blocks = numbered_blocks(table, lambda at: spans.get(at) or spans[Text(at.row, "")])
            self._builder.extend(
                [replace(_as_it_holds(b), place=place(row) if place else "") for row, b in blocks]
            )

    def include(self, document: Document, place: str) -> None:
        """A document within this one, such as a chapter or an attachment."""
        if document.text.strip():
            start = self.write(document.text).start
            self._builder.extend([_moved(block, start, place) for block in blocks_of(document)])

    def write(self, text: str, gap: str = "\n\n") -> Span:
        """Add text that is in no block, such as a running head."""
        if not text:
            return Span(self._length, self._length)
        start, text = self._length + len(gap) if self._parts else 0, marked(text)
        self._parts += [gap, text] if self._parts else [text]
        self._length, self._in_list, self._bare_heading = start + len(text), False, None
        return Span(start, self._length)

    def _add(self, kind: BlockKind, span: Span, text: str, **fields: Any) -> None:
        if words := unstruck(text):
            self._builder.add(kind, span, words, **fields)
        else:
            self._builder.add("comment", span, marked(text))


def _moved(block: Block, by: int, place: str) -> Block:
    where = place if block.place in ("", EXTRACTED_TEXT) else f"{place}, {block.place}"
    return replace(block.moved(by), place=where)


def _lines(table: Table) -> list[tuple[Text, str]]:
    """What each line of a table stands for, and the line. The tiers of its header become one."""
    rows = {record.row: between_bars(record.cells) for record in table.records}
    groups = {group for record in table.records for group in record.groups if group.row not in rows}
    if table.columns:
        rows[table.header[0]] = f"{between_bars(table.columns)}\n{'|---' * len(table.columns)}"
    first = min(rows, default=0)
    titles = *table.captions, *table.units
    lines = [(min(text.row, first), text, text.text) for text in titles]
    lines += ((text.row, text, text.text) for text in table.notes)
    lines += ((row, Text(row, ""), line) for row, line in rows.items())
    lines += ((text.row, text, between_bars([text.text])) for text in groups)
    return [(text, line) for _, text, line in sorted(lines, key=lambda line: line[0])]


def _as_it_holds(block: Block) -> Block:
    """A block of a table, without what is struck out in it or in its labels."""
    if _STRIKE not in block.text and not any(_STRIKE in label.text for label in block.labels):
        return block
    cells, columns = (tuple(map(unstruck, texts)) for texts in (block.cells, block.columns))
    if not (text := in_words(columns, cells) if cells else unstruck(block.text)):
        return Block("comment", block.span, marked(block.text))
    labels = (label._replace(text=unstruck(label.text)) for label in block.labels)
    kept = tuple(label for label in labels if label.text)
    return replace(block, text=text, labels=kept, cells=cells, columns=columns)
