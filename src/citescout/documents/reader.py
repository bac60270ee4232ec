"""Reads the docs as they are now: by passage, by line range, or by exact text."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from operator import itemgetter
from typing import Self

from citescout.core.errors import UnreadableError, UsageError
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt, sample_by_lines
from citescout.documents.filters import Filters, passing
from citescout.documents.folder import NOT_A_DOCUMENT
from citescout.documents.formats.blocks import blocks_of, window_for
from citescout.documents.formats.kinds import is_markdown
from citescout.documents.formats.markup.includes import includes_in
from citescout.documents.matching import Literal, Regex, matcher
from citescout.documents.references import Definition, definitions_from, worth_showing
from citescout.documents.scope import Scope
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import FRONT_MATTER, Document
from citescout.documents.structure.page import Page
from citescout.documents.structure.splitting import split
from citescout.documents.web_pages import KeptPages, is_url, source_of
from citescout.text.words import terms

_RANGE = re.compile(r"(?P<path>.+):(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?", re.DOTALL)
_ID = re.compile(r"[a-z2-7]{8}")
_MOST_PARSED = 64
_MOST_INCLUDED = 6
"""Passages, for one that includes them. A page may include a whole changelog, or itself."""


@dataclass(frozen=True)
class Match:
    """A line that holds the text looked for."""

    passage: Passage
    line: int
    text: str


class Reader(ABC):
    """Raises `UsageError` for anything that is not in the docs."""

    def __init__(self, owner: str) -> None:
        self.pages = KeptPages(owner)
        self._scope = Scope()
        self._parsed: dict[object, Page] = {}

    def within(self, scope: Scope) -> Self:
        """A view to which a file outside the scope is one that doesn't exist."""
        view = copy(self)
        view._scope = scope
        return view

    def document(self, path: str) -> Document:
        """The text that a file's line numbers refer to, with its outline."""
        try:
            if is_url(path):
                return self.pages.document(path)
            if not self._scope.allows(path):
                raise UnreadableError(NOT_A_DOCUMENT)
            return self._read(path)
        except UnreadableError as error:
            name = path.encode(errors="backslashreplace").decode()
            # The reason may name a file outside the scope, such as a link's target.
            why = NOT_A_DOCUMENT if self._scope.is_limited and not is_url(path) else error
            raise UsageError(f"Can't read {name}: {why}. Use a path from a search.") from error

    def excerpt(self, passage: Passage) -> Excerpt:
        """Its blocks in its document; or, if that no longer holds it, those of its own text."""
        if not passage.origin:
            with suppress(UsageError):  # gone since the search, which `holds` will report
                document = self.document(passage.path)
                if (span := self._page(document, Span(0, 0)).span(passage)) is not None:
                    return Excerpt(passage, self._page(document, span), span)
        return Excerpt.alone(passage)

    def sample(self, passage: Passage) -> str:
        """`Excerpt.sample`, for a command that would otherwise have no need to parse the file."""
        if passage.origin or (is_markdown(passage.path) and not re.search(r"\||<t", passage.text)):
            return ""
        with suppress(UsageError):  # gone since the search, so it has no rows
            if window_for(document := self.document(passage.path), Span(0, 0)):
                return sample_by_lines(passage, document)
        return self.excerpt(passage).sample

    def page(self, path: str) -> Page:
        """Of a long CSV file, it has the blocks of only the first part."""
        return self._page(self.document(path), Span(0, 0))

    def _page(self, document: Document, near: Span) -> Page:
        """The last few are kept."""
        key = document.path, window_for(document, near)
        page = self._parsed.pop(key, None)
        if page is None or page.document != document:
            page = Page(document, blocks_of(document, key[1]))
        self._parsed[key] = page
        for oldest in list(self._parsed)[:-_MOST_PARSED]:
            self._parsed.pop(oldest, None)
        return page

    def url_of(self, path: str) -> str:
        """Where on the web a document came from; nothing if it didn't, or has just gone."""
        try:
            return source_of(self.document(path))
        except UsageError:
            return ""

    def lines(self, path: str, first_line: int = 1, last_line: int | None = None) -> Passage:
        """A range of lines, cut short where the file ends."""
        document = self.document(path)
        lines = document.text.removesuffix("\n").split("\n")
        last_line = len(lines) if last_line is None else min(last_line, len(lines))
        if not 1 <= first_line <= last_line:
            raise UsageError(f"{path} has lines 1 to {len(lines)}. Choose a range within them.")
        start = sum(len(line) + 1 for line in lines[: first_line - 1])
        section = document.sections[bisect_right(document.sections, start, key=itemgetter(0)) - 1]
        text = "\n".join(lines[first_line - 1 : last_line])
        return Passage(path, first_line, last_line, section.heading, text, section.place)

    def passage(self, passage_id: str) -> Passage:
        passage = self._find(passage_id)
        if passage is None or not self.holds(passage):
            raise UsageError(f"No passage has the id {passage_id!r} now. Search again.")
        return passage

    def locate(self, wanted: str) -> Passage:
        """The passage for an id, a `path:first-last`, a `path:line` or a whole `path`."""
        if lines := _RANGE.fullmatch(wanted):
            first = int(lines["first"])
            return self.lines(lines["path"], first, int(lines["last"] or first))
        if _ID.fullmatch(wanted) and not self._sees(wanted):
            return self.passage(wanted)
        return self.lines(wanted)

    def around(self, passage: Passage, neighbours: int) -> list[Passage]:
        """The passage, between as many as `neighbours` on either side."""
        passages = split(self.document(passage.path))
        inside = [i for i, other in enumerate(passages) if other.overlaps(passage)]
        if not inside:
            return [passage]
        before = passages[max(0, inside[0] - neighbours) : inside[0]]
        return [*before, passage, *passages[inside[-1] + 1 : inside[-1] + 1 + neighbours]]

    def included(self, passage: Passage, question: str = "") -> list[Passage]:
        """The text that the passage's include lines and `$ref`s stand for, where it stands.

        There are often more `$ref`s than can be shown, and a `question` chooses among them.
        """
        if definitions := self.referenced(passage):
            return worth_showing(definitions, set(terms(question)) - set(terms(passage.heading)))
        found: list[Passage] = []
        pending = [] if passage.origin else [passage]
        while pending and len(found) < _MOST_INCLUDED:
            with suppress(UsageError):  # gone since the last refresh, so it is told as missing
                new = [part for part in self._included(pending.pop(0)) if part not in found]
                found += new
                pending += new
        return found[:_MOST_INCLUDED]

    def referenced(self, passage: Passage) -> list[Definition]:
        """Whatever its `$ref`s lead to, and theirs in turn; the nearest first."""

        def page_of(path: str) -> Page | None:
            with suppress(UsageError):  # gone since the last refresh, so it defines nothing
                return self.page(path) if self._sees(path) else None
            return None

        return [] if passage.origin else list(definitions_from(passage, cache(page_of)))

    def _included(self, passage: Passage) -> Iterator[Passage]:
        page = self.document(passage.path).text if "/>" in passage.text else ""
        for include in includes_in(passage.path, passage.text, page):
            if path := next(filter(self._sees, include.candidates(passage.path)), None):
                document = self.document(path)
                parts = [part for part in split(document) if part.place != FRONT_MATTER]
                for lines in include.lines(document.text):
                    for part in parts:
                        first, last = max(part.first_line, lines[0]), min(part.last_line, lines[-1])
                        if first <= last:
                            yield part.lines(first, last)

    def holds(self, passage: Passage) -> bool:
        """Whether the passage's text stands at its lines in the file as it is now."""
        if passage.origin:  # there is no file, only what a retriever or a tool returned
            return True
        try:
            now = self.lines(passage.path, passage.first_line, passage.last_line)
        except UsageError:
            return False
        return passage.text in now.text

    def grep(
        self,
        text: str,
        glob: str = "",
        regex: bool = False,
        *,
        among: Iterable[str] | None = None,
        filters: Filters = (),
    ) -> Iterator[Match]:
        """Lines that hold `text`, in file order. Case counts only if `text` has a capital.

        `db.t2` also finds `db\\.t2`. `glob` is in the syntax of `.gitignore`. A bad pattern raises
        at once; a regular expression that runs out of time raises during the iteration. `among`
        names the files to look in, in place of the indexed ones.
        """
        wanted, filters = matcher(text, regex=regex), [*filters, [glob]] if glob else filters
        paths = self._candidates(wanted, filters) if among is None else passing(filters, among)
        return (
            match
            for path in filter(self._scope.allows, paths)
            for match in self._matches(path, wanted)
        )

    @abstractmethod
    def has(self, path: str) -> bool:
        """Whether a file of this name is indexed."""

    @abstractmethod
    def _read(self, path: str) -> Document:
        """Raises `UnreadableError` with the reason."""

    @abstractmethod
    def _find(self, passage_id: str) -> Passage | None: ...

    @abstractmethod
    def _candidates(self, wanted: Literal | Regex, filters: Filters) -> Iterable[str]:
        """In order, at least those indexed files that pass the filters and hold a match."""

    def _sees(self, path: str) -> bool:
        return self._scope.allows(path) and self.has(path)

    def _read_if_holding(self, path: str, wanted: Literal | Regex) -> Document | None:
        """`None` where a quick look shows that the file holds no match."""
        return self._read(path)

    def _matches(self, path: str, wanted: Literal | Regex) -> Iterator[Match]:
        try:
            if (document := self._read_if_holding(path, wanted)) is None:
                return
        except UnreadableError:  # gone since the last refresh, so it holds no match
            return
        passages = split(document)
        for passage, following in zip_longest(passages, passages[1:]):
            if wanted.is_in(passage.text):
                for number, line in enumerate(passage.text.split("\n"), passage.first_line):
                    rows = filter(wanted.is_in, line.split("\r"))
                    yield from (Match(passage, number, row) for row in rows)
            if following and following.first_line == passage.last_line:
                yield from _across_the_cut(passage, following, document.text, wanted)


def _across_the_cut(
    passage: Passage, following: Passage, text: str, wanted: Literal | Regex
) -> Iterator[Match]:
    """A match that begins in one passage of an over-long line and ends in the next."""
    left = passage.text.rpartition("\n")[2].rpartition("\r")[2]
    right = following.text.partition("\n")[0].partition("\r")[0]
    joined = left + right
    if (
        wanted.is_in(joined)
        and not wanted.is_in(left)
        and not wanted.is_in(right)
        and joined in text
    ):
        yield Match(passage, passage.last_line, joined)
