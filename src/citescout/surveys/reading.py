"""Chooses what a searcher reads of its one document: all of a short one, or the best passages."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, zip_longest

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.folder.disk import digest_of
from citescout.documents.structure.splitting import split
from citescout.library import Library
from citescout.planning.topic import Topic
from citescout.text.words import terms

_FOUND = 12
"""Passages for each query."""


@dataclass(frozen=True)
class Room:
    """How many characters of a document one call may hold."""

    evidence_chars: int
    window: int
    """The model's, in tokens. At four characters each, a quarter is filled: half to read on."""

    def for_questions(self, count: int) -> int:
        return min(self.evidence_chars * (count + 1) // 4, self.window)

    def for_document(self, size: int, questions: int) -> int:
        """One that would fit in a question's evidence is short, and is simply read."""
        is_short = size <= min(self.evidence_chars, self.window)
        return size if is_short else min(size, self.for_questions(questions))


class Reading:
    """One document as it is now. Raises `UsageError` if it can't be read."""

    def __init__(self, library: Library, path: str) -> None:
        self.path = path
        self._library = library
        self._document = library.reader.document(path)
        self.size = len(self._document.text)
        content = self._document.text.encode(errors="surrogatepass")
        self.digest = digest_of(content)
        self.bytes_per_char = len(content) / max(1, self.size)

    @cached_property
    def passages(self) -> list[Passage]:
        return split(self._document)

    @property
    def is_current(self) -> bool:
        """Whether the file still has this text, and the index has it too."""
        is_indexed = all(map(self._library.index.freshness(), self.passages[:1]))
        return is_indexed and self._library.reader.document(self.path) == self._document

    def search(self, query: str, limit: int = _FOUND) -> list[Passage]:
        return self._library.search_file(self.path, query, limit)

    def first(self, questions: Sequence[str], room: Room) -> list[Excerpt]:
        """Each question's best in turn. The opening comes too, since it says who and what."""
        chars = room.for_document(self.size, len(questions))
        if chars >= self.size:
            return self._fitting(self.passages, math.inf)
        found = _in_turn(map(self._across_cuts, questions))
        best = len(questions)
        return self._fitting([*found[:best], *self.passages[:1], *found, *self.passages], chars)

    def further(
        self, leads: dict[str, str], read: Collection[Passage], room: Room
    ) -> list[Excerpt]:
        """What each question's new words find unread, beside the passages that led to them."""
        found = _in_turn(self.search(words, _FOUND + len(read)) for words in leads.values())
        unread = (passage for passage in [*found, *self.passages] if passage not in read)
        new = self._fitting(unread, room.for_questions(len(leads)))
        both = {each.passage: each for each in [*self.first([*leads], room), *new]}
        return sorted(both.values(), key=lambda each: each.span)

    def _across_cuts(self, query: str) -> Iterator[Passage]:
        """A passage that matches best at its very end is followed by what goes on from there."""
        topic, following = Topic.of(self._library, query), dict(pairwise(self.passages))
        for passage in self.search(query):
            yield passage
            parts = self._library.reader.excerpt(passage).parts
            *others, last = [0.0, *(topic.share(set(terms(part.text))) for part in parts)]
            if len(parts) > 1 and last > max(others) and passage in following:
                yield following[passage]

    def _fitting(self, passages: Iterable[Passage], chars: float) -> list[Excerpt]:
        """As many as come nearest to that size, in the document's order."""
        chosen, used = list[Excerpt](), 0
        for excerpt in map(self._library.reader.excerpt, dict.fromkeys(passages)):
            if chosen and used + len(excerpt.text) / 2 > chars:
                break
            chosen.append(excerpt)
            used += len(excerpt.text)
        return sorted(chosen, key=lambda each: each.span)


def _in_turn(rankings: Iterable[Iterable[Passage]]) -> list[Passage]:
    return list(filter(None, chain(*zip_longest(*rankings))))
