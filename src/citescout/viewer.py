"""`Scout.documents`: what a person is shown of the documents themselves."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import BoundedSemaphore

from citescout.core.arguments import with_checked_arguments
from citescout.core.citation import Citation
from citescout.core.errors import UnreadableError, UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.core.view import Form, Listing, View
from citescout.documents.elements import (
    LONGEST_LINE,
    MARGIN,
    Window,
    contents_of,
    elements_in,
    lines_in,
)
from citescout.documents.excerpts import Excerpt
from citescout.documents.folder import NOT_A_DOCUMENT, Folder
from citescout.documents.formats.blocks import blocks_near
from citescout.documents.formats.kinds import Kind, is_markdown, is_source, kind_of
from citescout.documents.snapshots import NOWHERE, found_again, has_changed, offset_of
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document
from citescout.documents.structure.page import Page
from citescout.documents.web_pages import is_url
from citescout.library import Library
from citescout.text.words import words

Globs = str | Sequence[str] | None

PART = 10_000
"""Characters of a document that are set out at a time."""
WIDEST_PICTURE = 3000
_DRAWING = BoundedSemaphore(2)
"""Each drawing takes a process, and a reader who scrolls asks for many."""
_HALF_TYPED = re.compile(r"[^\W\d_]{2,}\Z")
_MOST_TRIED = 10


@with_checked_arguments
class Viewer:
    """Each method raises `UsageError` for a path that is not among the documents in the scope."""

    def __init__(self, seen: Callable[[Globs], Library], name: str) -> None:
        self._seen = seen
        self.name = name
        """Of the folder, or of the shared index."""

    def prepare(self, progress: Progress = unwatched) -> tuple[str, ...]:
        """Do now the indexing and downloads that a first question would wait for. Gives notices."""
        return self._seen(None).refresh(progress).notices

    def listing(self, *, scope: Globs = None) -> Listing:
        """What is indexed and what was skipped, as of the last indexing."""
        library = self._seen(scope)
        report = library.in_scope(library.index.report())
        count, paths = library.sample()
        return Listing(count, paths, report.skipped, report.left_out, report.remarks)

    def completed(self, typed: str, *, scope: Globs = None) -> str:
        """A query whose last word, if it is half typed, is the commonest that begins so."""
        if not (last := _HALF_TYPED.search(typed[-100:])) or len(found := words(last[0])) != 1:
            return typed
        library = self._seen(scope)
        longer = library.completions(found[0])
        # Each is looked up, since it may stand only beyond the scope.
        tried = dict.fromkeys([*found * (found[0] in longer), *longer[:_MOST_TRIED]])
        word = next((word for word in tried if library.lookup(word)[0] == word), found[0])
        return typed if word == found[0] else typed.removesuffix(last[0]) + word

    def sample(self, passage: Passage, *, scope: Globs = None) -> str:
        """Such as `4 of the table's 120 rows`, if the passage has only some rows of a table."""
        return self._seen(scope).reader.sample(passage)

    def view(
        self,
        path: str,
        quote: Citation | Passage | None = None,
        *,
        line: int | None = None,
        part: int | None = None,
        scope: Globs = None,
    ) -> View:
        """The document as it is now, with the quote marked. It opens there, or at the `line`.

        For more of it, give a view's `before` or `after` as the `part`.
        """
        library = self._seen(scope)
        document = _document(library, path)
        text, wanted = document.text, quote.passage if isinstance(quote, Citation) else quote
        then = quote.snapshot if isinstance(quote, Citation) else None
        marked, fate = found_again(document, wanted, then) if wanted else (NOWHERE, None)
        if line is None and marked.size:
            start = marked.start
        else:
            start = offset_of(text, line or (wanted.first_line if wanted else 1))
        view = View(path, _form_of(path), [], quote=fate, modified=_modified(library, path))
        number = start // PART if part is None else max(part, 0)
        if view.form == "code":
            if part is None:  # and a line in its first
                number = max(text.rfind("\n", 0, start) + 1, start - LONGEST_LINE) // PART
            elements = lines_in(document, _stretch(number), marked)
        else:
            page = _page(library, document, number)
            if part is None and (blocks := page.touched(Span(start, start + PART))):
                view = replace(view, page=next((b.boxes[0].page for b in blocks if b.boxes), 1))
                if marked.size and line is None and kind_of(path) is Kind.PDF:
                    view = replace(view, boxes=Excerpt.of(page, marked).boxes)
                if (first := blocks[0].span.start // PART) < number:  # a block is in its first part
                    number, page = first, _page(library, document, first)
            elements = elements_in(page, _stretch(number), marked)
        if kind_of(path) is Kind.ROWS:
            elements = (replace(each, marker=str(each.line)) for each in elements)
        return replace(
            view,
            elements=list(elements),
            has_changed=has_changed(document, then),
            line=text.count("\n", 0, start) + 1,
            lines=text.count("\n", 0, -1) + 1,
            before=number - 1 if number else None,
            after=number + 1 if _stretch(number).end < len(text) else None,
            contents=contents_of(document) if part is None else [],
        )

    def original(self, path: str, *, scope: Globs = None) -> bytes:
        """The file itself. A shared index has none."""
        library = self._seen(scope)
        _document(library, path)  # which refuses a file that holds a secret, too
        with _refusing(path):
            return library.folder.read(path)

    def page_sizes(self, path: str, *, scope: Globs = None) -> list[tuple[float, float]]:
        """The width and the height in points of each page of a PDF. Other files have none."""
        from citescout.documents.formats.isolation import page_sizes

        if kind_of(path) is not Kind.PDF or is_url(path) or not self._seen(scope).source.has_files:
            return []
        content = self.original(path, scope=scope)
        with _DRAWING, _refusing(path):
            return page_sizes(content)

    def picture(self, path: str, page: int, width: int = 1400, *, scope: Globs = None) -> bytes:
        """One page of a PDF as a PNG, `width` pixels wide."""
        from citescout.documents.formats.isolation import page_picture

        if not 1 <= width <= WIDEST_PICTURE:
            raise UsageError(f"width must be from 1 to {WIDEST_PICTURE}, not {width}.")
        content = self.original(path, scope=scope)
        with _DRAWING, _refusing(path):
            return page_picture(content, page, width)


def _document(library: Library, path: str) -> Document:
    with _refusing(path):
        if is_url(path) and library.scope.is_limited:  # someone else's question may have fetched it
            raise UnreadableError(NOT_A_DOCUMENT)
    return library.reader.document(path)


@contextmanager
def _refusing(path: str) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise UsageError(f"Can't show {path}: {error}.") from error


def _form_of(path: str) -> Form:
    if is_source(path):
        return "code"
    is_sheet = kind_of(path) in (Kind.ROWS, Kind.WORKBOOK) or path.lower().endswith(".ods")
    return "sheet" if is_sheet and not is_markdown(path) else "prose"


def _modified(library: Library, path: str) -> float | None:
    if is_url(path) or not isinstance(library.source, Folder):
        return None
    with _refusing(path):
        return library.source.locate(path).stat().st_mtime


def _stretch(part: int) -> Span:
    return Span(part * PART, (part + 1) * PART)


def _page(library: Library, document: Document, part: int) -> Page:
    start, end = _stretch(part)
    blocks = blocks_near(document, Span(start - MARGIN, end + MARGIN))
    return library.reader.page(document.path) if blocks is None else Window(document, blocks, start)
