"""Finds the unit that the author wrote around a passage: its section, list, table or function."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter, itemgetter

from citescout.core.passage import Passage
from citescout.documents.sentences import is_item, is_source, leads_in
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document, Section
from citescout.documents.structure.splitting import split
from citescout.documents.tables import is_csv, is_row, table_heads

_REACH = 20_000
"""Characters on either side of a passage within which the start of its list or table is sought."""
_LONGEST_LEAD_IN = 500
_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) [^\n]*|(?:[^\w\s]{3,}\n)?[^\n]+\n[=~^*#+-]{3,}")
_LOOSE_END = re.compile(r"\n\n(?:[^\n]+\n){0,3}[^\n]*[:：]\s*\Z|\n\|[^\n]*\n\|[-|: ]+\Z")
_SIGNATURE = re.compile(r"(?s:.{0,400}?)[:{][ \t]*(?:(?:#|//).*)?$", re.MULTILINE)


class Outline:
    """One document. Every passage that it gives is whole lines, exactly as they stand."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._text = document.text

    def holds_whole(self, passage: Passage) -> bool:
        """False for a piece of one very long line, and for a file that has changed since."""
        is_there = passage.last_line < len(self._line_starts)
        return is_there and self._text[slice(*self._span(passage))] == passage.text

    def section(self, passage: Passage, limit: int) -> Passage | None:
        """The section that the passage is in, unless that is longer than `limit`."""
        start, end = self._section_span(passage)
        return self._passage(passage, start, end) if end - start <= limit else None

    def by_section(self, passage: Passage) -> list[Passage]:
        """A range of lines, cut wherever a section begins."""
        own, sections = self._span(passage), self._document.sections
        inner = [
            s for s in sections if own.start < s.start < own.end and self._text[s.start - 1] == "\n"
        ]
        starts = [Section(own.start, passage.heading, passage.place), *inner]
        ends = [*(section.start for section in inner), own.end]
        return (
            [
                self._passage(replace(passage, heading=s.heading, place=s.place), s.start, end)
                for s, end in zip(starts, ends, strict=True)
                if self._text[s.start : end].strip()
            ]
            if inner
            else [passage]
        )

    def with_body(self, passage: Passage) -> Passage | None:
        """The passage; or for a heading alone, the opening of its first subsection, if any."""
        if is_source(passage) or not _HEADING.fullmatch(passage.text.strip()):
            return passage
        sections = self._document.sections
        after = bisect_right(sections, self._span(passage).end, key=itemgetter(0))
        if (body := self._paragraph_after(self._span(passage).end)) is None:
            return None
        if after == len(sections) or body.start < sections[after].start:
            return self._passage(passage, self._span(passage).start, body.end)
        if not sections[after].heading.startswith(passage.heading):
            return None
        inner = replace(passage, heading=sections[after].heading, place=sections[after].place)
        return self.with_body(self._passage(inner, *body))

    def blocks(self, passage: Passage) -> list[Passage]:
        """The section near the passage, in the smallest pieces that make sense alone.

        A paragraph is one. A list, a table or a code block is one with the sentence before it.
        """
        groups: list[list[Passage]] = []
        for paragraph, is_fixed in self._paragraphs(passage):
            if groups and not is_source(passage) and _continues(groups[-1], paragraph, is_fixed):
                groups[-1].append(paragraph)
            else:
                groups.append([paragraph])
        return [self.joined(group[0], group[-1]) for group in groups]

    def context(self, passage: Passage) -> list[Passage]:
        """What a passage from the middle of a unit needs: signature, lead-in or table header."""
        start, end = self._section_span(passage)
        if is_source(passage):
            found = _SIGNATURE.match(self._text, start, end) if passage.heading else None
            wanted = [self._passage(passage, start, found.end())] if found else []
        elif is_csv(passage):
            top = self._passage(passage, 0, self._end_of_line(min(_REACH, len(self._text))))
            wanted = [head.lines for head in table_heads(top)]
        else:
            wanted = self._lead_in(passage)
            if not any(map(table_heads, wanted)):
                wanted += self.header_far_above(passage)
        return [piece for piece in wanted if piece.last_line < passage.first_line]

    def header_far_above(self, passage: Passage) -> list[Passage]:
        """For a row of a long table, or of a sheet, where each row is a section."""
        if not is_row(passage) or is_csv(passage) or table_heads(passage):
            return []
        every = self._passages
        above = bisect_left(every, passage.first_line, key=attrgetter("first_line"))
        for earlier in reversed(every[:above]):
            if earlier.heading != passage.heading:
                break
            if heads := table_heads(earlier.lines(earlier.first_line, passage.first_line - 1)):
                return [heads[-1].lines]
            if not is_row(earlier):
                break
        return []

    def has_base64(self, passage: Passage) -> bool:
        if not (encoded := self._document.encoded):
            return False
        own = self._span(passage)
        return any(start < own.end and own.start < end for start, end in encoded)

    def header_within_line(self, passage: Passage) -> list[Passage]:
        """`context` for rows that only a bare CR divides, so that the whole table is one line."""
        every = self._passages if is_row(passage) and not table_heads(passage) else []
        for earlier in reversed(every[: every.index(passage)] if passage in every else []):
            if heads := table_heads(earlier):
                return [heads[-1].lines]
            if not is_row(earlier):
                break
        return []

    def joined(self, first: Passage, last: Passage) -> Passage:
        return self._passage(first, self._span(first).start, self._span(last).end)

    def are_adjacent(self, one: Passage, other: Passage) -> bool:
        first, second = sorted([self._span(one), self._span(other)])
        return not self._text[first.end : second.start].strip()

    def without_loose_ends(self, passage: Passage) -> Passage:
        """Less a lead-in or a table's header at its end, whose list or rows come after it."""
        text = passage.text
        while (loose := _LOOSE_END.search(text)) and not is_source(passage):
            text = text[: loose.start()]
        start = self._span(passage).start
        return self._passage(passage, start, start + len(text)) if text.strip() else passage

    def _lead_in(self, passage: Passage) -> list[Passage]:
        block = next((block for block in self.blocks(passage) if block.overlaps(passage)), None)
        if block is None or block.first_line >= passage.first_line:
            return []
        above = block.lines(block.first_line, passage.first_line - 1)
        paragraphs = [p for p, _ in self._paragraphs(passage) if p.overlaps(above)]
        lead_in = [
            paragraph
            for paragraph in paragraphs[:2]
            if leads_in(paragraph) and len(paragraph.text) <= _LONGEST_LEAD_IN
        ][:1]
        if not lead_in:  # with no blank line between it and the list
            lines = (above.lines(n, n) for n in range(above.first_line, above.first_line + 3))
            lead_in = [line for line in lines if leads_in(line) and not is_item(line)][:1]
        heads = [head.lines for head in table_heads(above)][-1:] if is_row(passage) else []
        return [*lead_in, *heads]

    def _paragraphs(self, passage: Passage) -> Iterator[tuple[Passage, bool]]:
        """Each with whether it is code or a table, which a blank line doesn't end."""
        (start, end), own = self._section_span(passage), self._span(passage)
        start = max(start, self._text.rfind("\n", 0, max(0, own.start - _REACH)) + 1)
        end = min(end, self._end_of_line(own.end + _REACH))
        fixed = self._document.unbroken
        while found := _PARAGRAPH.search(self._text, start, end):
            first, start = found.span()
            index = bisect_right(fixed, start, key=itemgetter(0)) - 1
            is_fixed = index >= 0 and fixed[index].end > first
            if is_fixed:
                start = max(start, min(end, fixed[index].end))
            yield self._passage(passage, first, start), is_fixed and fixed[index].start <= first

    def _paragraph_after(self, offset: int) -> Span | None:
        found = _PARAGRAPH.search(self._text, offset + 1)
        return Span(*found.span()) if found else None

    def _section_span(self, passage: Passage) -> Span:
        sections, own = self._document.sections, self._span(passage)
        first = bisect_right(sections, own.start, key=itemgetter(0)) - 1
        after = bisect_right(sections, max(own.start, own.end - 1), key=itemgetter(0))
        end = sections[after].start if after < len(sections) else len(self._text)
        return Span(self._text.rfind("\n", 0, sections[first].start) + 1, max(end, own.end))

    def _span(self, passage: Passage) -> Span:
        starts = self._line_starts
        return Span(starts[passage.first_line - 1], starts[passage.last_line] - 1)

    def _end_of_line(self, offset: int) -> int:
        return found if (found := self._text.find("\n", offset)) >= 0 else len(self._text)

    def _passage(self, like: Passage, start: int, end: int) -> Passage:
        """The lines that have any text between two offsets."""
        text = self._text[start:end]
        first = bisect_right(self._line_starts, start + len(text) - len(text.lstrip()))
        last = max(first, bisect_right(self._line_starts, start + len(text.rstrip()) - 1))
        span = self._line_starts[first - 1], self._line_starts[last] - 1
        return replace(like, first_line=first, last_line=last, text=self._text[slice(*span)])

    @cached_property
    def _passages(self) -> list[Passage]:
        return split(self._document)

    @cached_property
    def _line_starts(self) -> list[int]:
        """With one more for the end of the text."""
        ends = (found.end() for found in re.finditer("\n", self._text))
        return [0, *ends, len(self._text) + 1]


def _continues(group: list[Passage], paragraph: Passage, is_fixed: bool) -> bool:
    last = group[-1]
    unindented = next((p for p in reversed(group) if not p.text[0].isspace()), last)
    is_in_list = any(is_item(replace(last, text=line)) for line in unindented.text.split("\n"))
    return (
        is_fixed
        or leads_in(last)
        or paragraph.text[0].isspace()
        or (is_item(paragraph) and (is_in_list or len(group) == 1))
        or bool(_HEADING.fullmatch(last.text.strip()))
    )
