"""The stretches of a passage that make sense when quoted alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citescout.core.passage import Passage
from citescout.documents.formats.markup.includes import includes_in
from citescout.documents.sentences import (
    is_code,
    is_item,
    is_source,
    leads_in,
    plain,
    statements,
    tab_of,
)
from citescout.documents.tables import (
    cells,
    fits_under,
    header_above,
    is_row,
    is_rule,
    records,
    table_heads,
)

_LONGEST_LIST = 600
_LONGEST_SOURCE = 1300
_CODE_INDENT = 4
_DEPENDENT = re.compile(r"(?:It|They|This|These|That|He|She|However|Otherwise|Instead)\b")
_POINTS_AHEAD = re.compile(r"\b(?:following|below|example)\b")
_FURNITURE = re.compile(
    r"#{1,6} |<!--|(?:<[^<>]*>\s*)+$|!\[|(?:[-+*] )?\[[^\]]*\](?:\([^)]*\)|: \S+)\W*$"
    r"|\*\*[^*]*\*\*$|\W*$|={1,6}[!+]* |\.\. [\w-]*tab[\w-]*::[^\n]*$|[:/]{3,} ?\{?tab[^\n]*$"
    r"|(?:[^\w\s]{3,}[\r\n])?[^\r\n]+[\r\n][=~^*#+-]{3,}$"
)
"""Headings, comments, lone tags, images and links: they lead to answers, and are none."""


@dataclass(frozen=True)
class Quote:
    stretch: Passage
    header: Passage | None = None
    """For a table row, the names of the columns."""
    cites_header: bool = False
    """Whether the header is itself what answers, as a first row that was taken for one may be."""
    tab: str = ""
    """The label of the tab that it stands in."""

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


def quotes_in(passage: Passage, evidence: Sequence[Passage]) -> Iterator[Quote]:
    """They may overlap. The rest of the `evidence` may hold the header of the passage's rows."""
    if is_source(passage) and len(passage.text) <= _LONGEST_SOURCE:
        yield Quote(passage)
        return
    found = statements(passage)
    header = header_above(passage, evidence)
    headers = [head.names for head in table_heads(passage)]
    for n, statement in enumerate(found):
        if statement in headers:
            header = statement
        elif is_row(statement) and not is_rule(statement):
            names = header if header and fits_under(statement, header) else None
            yield Quote(statement, names, tab=tab_of(statement, passage))
        elif statement.text.lower().startswith("</table"):
            header = None
        elif is_source(passage) or is_code(statement) or not _FURNITURE.match(statement.text):
            stretch = joined(passage, found[_start(found, n)], found[_end(passage, found, n)])
            yield Quote(stretch, tab=tab_of(stretch, passage))


def joined(passage: Passage, first: Passage, last: Passage) -> Passage:
    """The stretch of the passage from one of its statements to a later one."""
    lines = passage.lines(first.first_line, last.last_line)
    start = lines.text.index(first.text)
    last_line_starts = len(lines.text) - len(passage.lines(last.first_line, last.last_line).text)
    end = lines.text.index(last.text, max(start, last_line_starts)) + len(last.text)
    return replace(lines, text=lines.text[start:end])


def _start(found: Sequence[Passage], n: int) -> int:
    """Goes back a sentence for one that would dangle, as "It defaults to 5" does."""
    if n == 0 or is_code(found[n - 1]) or is_row(found[n - 1]):
        return n
    dangles = is_code(found[n]) or _DEPENDENT.match(found[n].text)
    return n - 1 if dangles and not _FURNITURE.match(found[n - 1].text) else n


def _end(passage: Passage, found: Sequence[Passage], n: int) -> int:
    """Goes on through the code block, include, list or table that a sentence introduces."""
    following = found[n + 1 :]
    if not following or is_code(found[n]):
        return n
    if includes_in(passage.path, following[0].text):
        return n + 1
    if is_code(following[0]) and (leads_in(found[n]) or _POINTS_AHEAD.search(found[n].text)):
        return n + 1
    end, size = n, 0
    if leads_in(found[n]) or found[n].text.endswith("?"):
        for statement in following:
            size += len(statement.text)
            if is_row(statement) and not statement.text.lstrip().startswith("|"):
                return n  # rows of HTML are quoted one by one, without their tags
            listed = end == n or is_item(statement) or is_row(statement)
            indent = _indent(passage, statement)
            under = indent is None or indent >= (_indent(passage, found[n]) or 0) + _CODE_INDENT
            if not (listed or under) or size > _LONGEST_LIST:
                break
            end += 1
    return end


def _indent(passage: Passage, statement: Passage) -> int | None:
    """`None` if it begins in the middle of a line."""
    lines = passage.lines(statement.first_line, statement.last_line).text
    before = lines[: lines.index(statement.text)].rpartition("\r")[2]
    return None if before.strip() else len(before.expandtabs(_CODE_INDENT))
