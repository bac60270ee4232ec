"""Notes how a quote stood in its document, and finds it again in the document as it is now."""

import re
from bisect import bisect_right
from operator import itemgetter

from citescout.core.citation import Snapshot
from citescout.core.passage import Passage
from citescout.core.view import Fate
from citescout.documents.folder.disk import digest_of
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document

NOWHERE = Span(0, 0)


def snapshot_of(document: Document, quote: Passage) -> Snapshot | None:
    """`None` if the quote is not at its lines."""
    if (start := _at_its_lines(document.text, quote)) is None:
        return None
    heading = _heading_at(document, start)
    return Snapshot(_digest(document), heading, len(_copies(document, quote, heading)))


def has_changed(document: Document, then: Snapshot | None) -> bool:
    return then is not None and then.digest != _digest(document)


def found_again(document: Document, quote: Passage, then: Snapshot | None) -> tuple[Span, Fate]:
    """The same words under another heading say something else, so they are not the quote.

    Nor is it followed where one of several copies has gone, since that may be the one quoted.
    """
    start = _at_its_lines(document.text, quote)
    if start is not None and (then is None or _heading_at(document, start) == then.heading):
        return Span(start, start + len(quote.text)), "stands"
    copies = _copies(document, quote, then.heading) if then and quote.text else []
    if not then or not copies or len(copies) < then.copies:
        return NOWHERE, "gone"
    home = offset_of(document.text, quote.first_line)
    start = min(copies, key=lambda at: abs(at - home))
    return Span(start, start + len(quote.text)), "moved"


def offset_of(text: str, line: int) -> int:
    """Where a line begins, or the last does."""
    return max(0, min(len(text) - len(text.split("\n", max(line, 1) - 1)[-1]), len(text) - 1))


def _at_its_lines(text: str, quote: Passage) -> int | None:
    start = text.find(quote.text, offset_of(text, quote.first_line)) if quote.text else -1
    is_there = start >= 0 and quote.first_line <= text.count("\n", 0, start) + 1 <= quote.last_line
    return start if is_there else None


def _copies(document: Document, quote: Passage, heading: str) -> list[int]:
    starts = (found.start() for found in re.finditer(re.escape(quote.text), document.text))
    return [start for start in starts if _heading_at(document, start) == heading]


def _heading_at(document: Document, offset: int) -> str:
    sections = document.sections
    return sections[bisect_right(sections, offset, key=itemgetter(0)) - 1].heading


def _digest(document: Document) -> str:
    return digest_of(document.text.encode(errors="surrogatepass"))
