"""Plain text, whose structure is in its layout: what is indented, underlined or set in columns."""

import re
from itertools import accumulate, zip_longest
from textwrap import dedent

from citescout.documents.formats.markup.front_matter import front_matter
from citescout.documents.formats.markup.pipes import grid_of, table_at
from citescout.documents.formats.numbered_titles import numbered_sections
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import FRONT_MATTER, Document
from citescout.documents.structure.grid import Cell
from citescout.documents.structure.lists import MINOR, ListBuilder
from citescout.documents.structure.outline import document_of
from citescout.text.sentences import ends_sentence, unwrapped

_RULE = re.compile(r"([-=~*_#])\1{2,}")
_HASHES = re.compile(r"(#{1,6})[ \t]+(?![a-z])(.*?)(?: #+)?")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}(?=\w)")
_COUNTER = r"(?:\d{1,3}|[a-z]|[ivx]+)"
_ITEM = re.compile(rf"([-*•]|{_COUNTER}[.)]|\({_COUNTER}\))[ \t]+(?=\S)")
_CLAUSE = re.compile(r"\d+(?:\.\d+)+\.?\s")
_OPTION = re.compile(r"(--?\w.*?)(?: {2,}|\t)(?!-)\s*(\S.*)")
_GAP = re.compile(r"(?<![.!?:\s])(?!  \d \S)(?: {2,}|\t)")
"""Between columns; not after a full stop, and not the padding of a day of the month."""
_FRAMED = re.compile(r"^([*#])( .{40,} )\1$", re.MULTILINE)
_LONGEST_TITLE = 60
_LONGEST_CODE = 2000
"""Lines. A fence that isn't closed by then is none."""
_NUMBERED, _WITHIN_NUMBERED = MINOR + 1, MINOR + 2
"""The levels of headings."""
_MOST_LINES = 60
"""In a block. A log has no blank line to end one."""


def read_text(path: str, text: str) -> Document:
    title, settings, end = front_matter(layout := text.replace("\r", "\n"))
    builder = ListBuilder(title)
    builder.add("code", Span(0, end), settings, place=FRONT_MATTER)
    _Reader(builder, _FRAMED.sub(r" \2 ", layout), end).read()
    return document_of(path, text, builder.blocks())


class _Reader:
    """Each method that takes a line's number reads a block there, and gives the line after it."""

    def __init__(self, builder: ListBuilder, text: str, start: int) -> None:
        self._builder = builder
        self._raw = [*text[start:].split("\n"), "", ""]
        self._starts = list(accumulate((len(line) + 1 for line in self._raw), initial=start))
        self._lines = [line.strip() for line in self._raw]
        self._open: list[tuple[int, bool]] = []
        """The indent of each open term and item, and whether it is an item."""
        self._margin = 0
        """The indent of the last prose."""
        self._sections = {s.start: s for s in numbered_sections(self._lines)}
        self._section = range(0)
        """The lines of the numbered section that is open."""

    def read(self) -> None:
        at = 0
        while at < len(self._lines) - 2:
            if not self._lines[at]:
                at += 1
                continue
            self._close(0 if at in self._sections else self._indent(at))
            if self._section and at >= self._section.stop:
                self._builder.heading(_NUMBERED, "")
                self._section = range(0)
            at = (
                self._code(at)
                or self._heading(at)
                or self._table(at)
                or self._sample(at)
                or self._entry(at)
            )
        self._close(0)

    def _code(self, at: int) -> int | None:
        if not (fence := _FENCE.match(self._lines[at])):
            return None
        rest = range(at + 1, min(at + _LONGEST_CODE, len(self._lines)))
        if not (end := next((n for n in rest if self._lines[n] == fence[0]), 0)):
            return None
        code, language = dedent("\n".join(self._raw[at + 1 : end])), self._lines[at][fence.end() :]
        self._builder.inside("code", self._span(at, end + 1), code, language)
        return end + 1

    def _heading(self, at: int) -> int | None:
        line, below = self._lines[at : at + 2]
        if _RULE.fullmatch(line):
            return at + 1
        if _RULE.fullmatch(below) and any(map(str.isalpha, line)) and not _GAP.search(line):
            level, title, end = 1 if below[0] == "=" else 2, line, at + 2
        elif not self._indent(at) and (hashes := _HASHES.fullmatch(line)):
            level, title, end = len(hashes[1]), hashes[2], at + 1
        elif at in self._sections:
            level, title, end = _NUMBERED, line.removesuffix("."), at + 1
            self._section = self._sections[at]
        elif at in self._section and _CLAUSE.match(line):
            return None  # a clause ends at the next number, and a heading would run on
        elif _is_in_capitals(line) and (not below or self._indent(at + 1) > self._indent(at)):
            # Just above a numbered title it heads the sections that follow, as `PART TWO` does.
            stop = self._section.stop
            is_within = stop in self._sections and any(self._lines[n] for n in range(at + 1, stop))
            level, title, end = _WITHIN_NUMBERED if is_within else MINOR, line, at + 1
        else:
            return None
        self._builder.heading(level, title, self._span(at, end))
        self._margin = self._indent(end) if self._lines[end] else self._margin
        return end

    def _table(self, at: int) -> int | None:
        if not (rows := table_at(lambda n: self._lines[at + n])):
            return None
        spans = [self._span(n, n + 1) for n in range(at, at + len(rows))]
        self._builder.table(*grid_of(rows, spans, str))
        return at + len(rows)

    def _sample(self, at: int) -> int | None:
        """What is set in, and is made of no sentences, is kept as it stands."""
        line, indent, end = self._lines[at], self._indent(at), at
        if indent <= self._margin or _ITEM.match(line) or line[0] == "-":
            return None
        while self._lines[end] and self._indent(end) >= indent:
            end += 1
        is_centred = end == at + 1 and not "".join(self._lines[max(0, at - 2) : at]).endswith(":")
        if is_centred or any(each.endswith((".", "!", "?", "。")) for each in self._lines[at:end]):
            return None
        self._builder.inside("code", self._span(at, end), dedent("\n".join(self._raw[at:end])))
        return end

    def _entry(self, at: int) -> int:
        """An item, an option, a term with its definition indented under it, or else a paragraph."""
        line, indent = self._lines[at], self._indent(at)
        if item := _ITEM.match(line):
            self._builder.begin_item("-" if item[1] in "*•" else item[1])
            self._open.append((indent, True))
            return self._prose(at, line[item.end() :], hangs=True)
        option = _OPTION.fullmatch(line)
        if option or self._is_term(at):
            self._builder.open(
                "term", option[1] if option else line.rstrip(":"), self._span(at, at + 1)
            )
            self._open.append((indent, False))
            self._margin = self._indent(at + 1)
            return self._prose(at, option[2], hangs=True) if option else at + 1
        return self._prose(at, line, hangs=False)

    def _prose(self, at: int, first: str, *, hangs: bool) -> int:
        end = at + 1
        while self._lines[end] and not self._begins_block(at, end, hangs=hangs):
            end += 1
        lines, span = [first, *self._lines[at + 1 : end]], self._span(at, end)
        is_in_columns = sum(bool(_GAP.search(line)) for line in lines) > len(lines) / 2 > 0.5
        if is_in_columns and not hangs:
            self._columns(at, end)
        else:
            self._builder.paragraph(span, unwrapped(lines))
            self._margin = self._indent(at) + len(self._lines[at]) - len(first)
        return end

    def _columns(self, at: int, end: int) -> None:
        """A table if they line up, and otherwise the lines as they stand."""
        own = [n for n in range(at, end) if self._lines[n].strip("-= ")]
        if grid := _aligned([self._raw[n].rstrip(" ") for n in own]):
            self._builder.table(grid, [self._span(n, n + 1) for n in own])
        else:
            self._builder.inside("code", self._span(at, end), dedent("\n".join(self._raw[at:end])))

    def _begins_block(self, first: int, at: int, *, hangs: bool) -> bool:
        """A wrapped line may happen to begin like an item, but not after a finished sentence."""
        line, above = self._lines[at], self._lines[at - 1]
        has_ended = ends_sentence(above) or len(above) < _LONGEST_TITLE
        is_finished = has_ended or above[-1] in ";,"
        step = self._indent(at) - self._indent(first)
        if at - first >= _MOST_LINES and (is_finished or at - first >= 4 * _MOST_LINES):
            return True
        if line[0].isalpha() and _ITEM.match(line):  # or it is the "v." or "p." of a reference
            return above[-1] in ".:;" or (hangs and not step and self._lines[first][0].isalpha())
        if not line[0].isalpha() and (
            _FENCE.match(line)
            or line[0] == "|"
            or (_OPTION.fullmatch(line) and step <= 0)
            or ((hangs or is_finished) and (_ITEM.match(line) or _CLAUSE.match(line)))
            or (_HASHES.fullmatch(line) and not self._indent(at))
        ):
            return True
        if step > 0:
            return above.endswith(":") and not self._indent(at - 1) - self._indent(first)
        is_outside = bool(self._open) and self._indent(at) <= self._open[-1][0]
        return (has_ended and is_outside) or (is_finished and self._is_term(at))

    def _is_term(self, at: int) -> bool:
        """With text set in below it. Not a sentence, finished or wrapped, nor a lead-in."""
        line, below = self._lines[at : at + 2]
        if not below or self._indent(at + 1) <= self._indent(at):
            return False
        runs_on = below[0].islower() and self._indent(at) + len(line) > _LONGEST_TITLE
        if len(line) > _LONGEST_TITLE or runs_on or _GAP.search(line) or _CLAUSE.match(line):
            return False
        if line.endswith(":"):
            return " " not in line
        return not ends_sentence(line) and line[-1] not in ",;{"

    def _close(self, indent: int) -> None:
        while self._open and self._open[-1][0] >= indent:
            self._margin, is_item = self._open.pop()
            (self._builder.end_item if is_item else self._builder.close)()

    def _indent(self, at: int) -> int:
        raw = self._raw[at]
        return len(raw[: len(raw) - len(raw.lstrip())].expandtabs())

    def _span(self, first: int, end: int) -> Span:
        return Span(self._starts[first], self._starts[end - 1] + len(self._raw[end - 1].rstrip()))


def _aligned(lines: list[str]) -> list[list[Cell]]:
    """Cells are parted by tabs, or by two spaces or more that run down all of the lines."""
    if all("\t" in line for line in lines):
        rows = [line.split("\t") for line in lines]
    else:
        lines = [line.expandtabs() for line in lines]
        ink = "".join(
            "x" if "".join(column).strip() else " " for column in zip_longest(*lines, fillvalue="")
        )
        spans = [column.span() for column in re.finditer("x+(?: x+)*", ink)]
        rows = [[line[start:end] for start, end in spans] for line in lines]
    is_table = len({len(row) for row in rows}) == 1 and len(rows[0]) > 1
    return [[Cell(" ".join(cell.split())) for cell in row] for row in rows] if is_table else []


def _is_in_capitals(line: str) -> bool:
    """As `SCHEDULE A` is. `TOTAL 1150` and a sentence that shouts are no titles."""
    is_short = len(line) <= _LONGEST_TITLE and not (_GAP.search(line) or ": " in line)
    has_word = sum(map(str.isalpha, line[:_LONGEST_TITLE])) > 3
    return (
        line.isupper() and is_short and has_word and line[-1].isalnum() and not line[-3:].isdigit()
    )
