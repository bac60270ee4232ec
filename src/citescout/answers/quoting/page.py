"""One document as a reader sees it, in which a bare CR breaks the text as a line end does."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from citescout.core.passage import Passage
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document
from citescout.evidence.outline import Outline


class Page:
    def __init__(self, document: Document) -> None:
        self._text, self._layout = document.text, document.text.replace("\r", "\n")
        self._starts, self._layout_starts = _line_starts(self._text), _line_starts(self._layout)
        fixed = [self._without_lead_in(span) for span in document.unbroken]
        self._outline = Outline(replace(document, text=self._layout, unbroken=fixed))

    def holds(self, passage: Passage) -> bool:
        """False if the file has changed since it was searched."""
        return passage.last_line < len(self._starts) and self.span(passage).start >= 0

    def blocks(self, passage: Passage) -> list[Passage]:
        """`Outline.blocks`, with the lines of the file."""
        starts, (start, end) = self._layout_starts, self.span(passage)
        first, last = bisect_right(starts, start), bisect_right(starts, max(start, end - 1))
        found = self._outline.blocks(replace(passage, first_line=first, last_line=last))
        return [self.stretch(b, starts[b.first_line - 1], starts[b.last_line] - 1) for b in found]

    def span(self, passage: Passage) -> Span:
        lines = self._starts[passage.first_line - 1], self._starts[passage.last_line]
        start = self._text.find(passage.text, *lines)
        return Span(start, start + len(passage.text))

    def stretch(self, like: Passage, start: int, end: int) -> Passage:
        """The text between two offsets, less the blank lines at either end."""
        text = self._layout[start:end].rstrip()
        end = start + len(text)
        start += text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
        first, last = (bisect_right(self._starts, at) for at in (start, max(start, end - 1)))
        return replace(like, first_line=first, last_line=last, text=self._text[start:end])

    def joined(self, first: Passage, last: Passage) -> Passage:
        return self.stretch(first, self.span(first).start, self.span(last).end)

    def meet(self, one: Passage, other: Passage) -> bool:
        first, second = sorted([self.span(one), self.span(other)])
        return second.start < first.end

    def _without_lead_in(self, code: Span) -> Span:
        """In reStructuredText, "Run this::" opens its code, and yet begins a block of its own."""
        end = self._layout.find("\n", *code)
        line = self._layout[code.start : max(end, code.start)].strip()
        is_lead_in = line.endswith("::") and not line.startswith((".. ", "::"))
        return Span(end + 1, code.end) if is_lead_in else code


def _line_starts(text: str) -> list[int]:
    """With one more for the end of the text."""
    return list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
