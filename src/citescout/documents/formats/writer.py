"""Sets out a file that has no lines of its own, in the same way whatever its format."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document, Section, Trail, tidy
from citescout.documents.structure.grid import (
    Row,
    between_bars,
    header_of,
    lay_out,
    names_of,
    texts_of,
    with_groups,
)

EXTRACTED_TEXT = "extracted text"
"""The `place` in a file without fixed pages, so that a citation says what its lines are."""

_NOISE = re.compile(r"[\0-\x08\x0e-\x1f\xad\ud800-\udfff\ufffe\uffff]")
_PRIVATE = re.compile(r"[\uf020-\uf0ff]")  # characters that only their own font explains
_SPACES = re.compile(r"[ \t\xa0]+")
_BREAKS = re.compile(r" ?[\n-\r][ \n-\r]*")


@dataclass(frozen=True, slots=True)
class Run:
    """Text in one style."""

    text: str = ""
    raised: bool = False
    lowered: bool = False
    struck: bool = False
    hidden: bool = False
    bold: bool = False


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def note_mark(label: object) -> str:
    """Apart from the figure before it, and unlike both an exponent and a citation."""
    return f" [note {label}]"


def raised(before: str, text: str) -> str:
    """Raised text with a `^` if it needs one, or 10³ would read as 103. The `st` of 1st doesn't."""
    if before[-1:].strip() and re.fullmatch(r"[-−]?\d*[a-z] ?[-+−] ?\w+", text):
        return f"^({text})"
    is_exponent = re.match(r"[-+−–(]?\d|[a-z]$", text) and before[-1:].strip()
    return f"^{text}" if is_exponent else text


def lowered(before: str, text: str) -> str:
    """H₂O reads well enough as H2O, but 101₂ is not 1012."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text


def cleaned(text: str) -> str:
    return _BREAKS.sub("\n", _SPACES.sub(" ", _NOISE.sub("", text))).strip()


def remark_on(left_out: Counter[str]) -> str:
    """`left_out` counts things by a noun whose plural ends in `s`."""
    things = [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in left_out.items() if count]
    return f"not read: {', '.join(things)}" if things else ""


class Writer:
    def __init__(self, path: str, place: str = EXTRACTED_TEXT, title: str = "") -> None:
        self._path, self._place, self._trail = path, place, Trail(title)
        self._parts: list[str] = []
        self._length = 0
        self._sections = [Section(0, str(self._trail), place)]
        self._blocks: list[Span] = []
        self._upcoming: tuple[str, str] | None = None  # a section, until it has some text
        self._in_list = False
        self.left_out = Counter[str]()
        self.remarks: list[str] = []

    def document(self) -> Document:
        remark = "; ".join(filter(None, [*self.remarks, remark_on(self.left_out)]))
        return Document(self._path, "".join(self._parts), self._sections, self._blocks, remark)

    def inline(self, runs: Iterable[Run]) -> str:
        """The runs as one text, with marks for the styles that change its meaning."""
        text = ""
        for style, group in groupby(runs, lambda r: (r.hidden, r.struck, r.raised, r.lowered)):
            is_hidden, is_struck, is_raised, is_lowered = style
            words = "".join(run.text for run in group)
            if is_hidden:
                self.left_out["hidden phrase"] += bool(words.strip())
                continue
            if is_raised or is_lowered:
                words = (raised if is_raised else lowered)(text, words)
            if is_struck and (inner := words.strip()):
                words = words.replace(inner, f"~~{inner}~~", 1)
            text += words
        self.left_out["unknown symbol"] += len(_PRIVATE.findall(text))
        return text

    def go_to(self, place: str, heading: str | None = None) -> None:
        """Begin a sheet, slide or the like. With a `heading`, leave the earlier ones behind."""
        self._place = tidy(place)
        if heading is not None:
            self._trail = Trail(heading)
        self._upcoming = str(self._trail), self._place

    def heading(self, level: int, text: str) -> None:
        if title := " ".join(cleaned(text).split()):
            self._upcoming = self._trail.enter(level, title), self._place
            self.write(f"{'#' * min(max(level, 1), 6)} {title}")

    def paragraph(self, text: str) -> None:
        self.write(cleaned(text))

    def item(self, label: str, text: str, depth: int = 0) -> None:
        """A label such as `4.2` or `(a)` follows a dash, so that it still reads as an item."""
        if text := cleaned(text):
            marker = label if re.fullmatch(r"\d+[.)]", label) else f"- {label}".rstrip()
            self.write(f"{'  ' * depth}{marker} {text}", "\n" if self._in_list else "\n\n")
            self._in_list = True

    def code(self, text: str) -> None:
        if text.strip():
            self._block(f"```\n{_NOISE.sub('', text).rstrip()}\n```")

    def table(self, rows: Sequence[Row]) -> None:
        filled = [row for row in lay_out(rows) if any(cell.text for cell in row)]
        grid = with_groups(filled, header := header_of(filled))
        lines = [table_row(texts_of(row)) for row in grid]
        if header:
            names = names_of(grid[header.start : header.stop])
            lines[header.start : header.stop] = [table_row(names), "|---" * len(names)]
        if lines:
            self._block("\n".join(lines))

    def include(self, document: Document, place: str) -> None:
        """A document within this one, such as a chapter or an attachment."""
        if document.text.strip():
            self._upcoming = None
            start, above = self.write(document.text), str(self._trail)
            for offset, heading, within in document.sections:
                heading = " > ".join(filter(None, [above, heading]))
                where = place if within in ("", EXTRACTED_TEXT) else f"{place}, {within}"
                self._begin(Section(start + offset, heading, where))
            self._blocks += [Span(start + a, start + b) for a, b in document.unbroken]
            self.go_to(self._place)

    def write(self, text: str, gap: str = "\n\n") -> int:
        """Add text as it is, and return its offset."""
        if not text:
            return self._length
        start = self._length + len(gap) if self._parts else 0
        if self._upcoming:
            self._begin(Section(start, *self._upcoming))
        self._parts += [gap, text] if self._parts else [text]
        self._length, self._upcoming, self._in_list = start + len(text), None, False
        return start

    def _begin(self, section: Section) -> None:
        if self._sections[-1].start == section.start:
            self._sections.pop()
        self._sections.append(section)

    def _block(self, text: str) -> None:
        self._blocks.append(Span(self.write(text), self._length))


def table_row(texts: Sequence[str]) -> str:
    return between_bars([cleaned(text).replace("\n", " ") for text in texts])
