"""Widens each passage that was found to the largest whole unit that there is room for."""

import sys
from collections.abc import Iterator, Sequence

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.formats.kinds import is_source
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.implied import leads_in
from citescout.documents.structure.rendering import in_context
from citescout.library import Library
from citescout.planning.topic import Topic
from citescout.text.words import terms

_LONGEST_FUNCTION = 4000
_NEVER_PRUNED = 500
_OVERRUN = 600
"""Characters by which a passage may always grow, to finish its list or regain its lead-in."""
_KEPT = 0.75
"""Pruning keeps the units that hold this much of what the best one holds of the query."""


class Evidence:
    """Passages in the order that they came. Those that meet within a section are joined."""

    def __init__(self, library: Library, shown: Sequence[Passage] = ()) -> None:
        self._excerpts: list[Excerpt] = []
        self._reader = library.reader
        self._shown = shown

    @property
    def passages(self) -> list[Passage]:
        return [excerpt.passage for excerpt in self._excerpts]

    @property
    def size(self) -> int:
        return _size(self._excerpts)

    def add(
        self,
        found: Passage,
        topic: Topic,
        *,
        limit: int,
        room: int,
        prune: bool = False,
        must: bool = False,
    ) -> int:
        """Returns the characters that it took. If it `must`, an opening is better than nothing."""
        if any(_repeats(found, other) for other in (*self._shown, *self.passages)):
            return 0
        before, excerpt = self.size, self._reader.excerpt(found)
        asked = " ".join(topic.spellings.values())
        for unit in [excerpt] if found.origin else _units(excerpt, topic, limit, prune):
            pieces = [unit, *map(self._reader.excerpt, self._reader.included(unit.passage, asked))]
            new = [p for p in pieces if not any(_repeats(p.passage, s) for s in self._shown)]
            joined = _joined(self._excerpts, new)
            if _size(joined) - before <= room:
                self._excerpts = joined
                return self.size - before
        if must and len(found.text) >= room > 1 and not any(map(found.overlaps, self.passages)):
            opening = self._reader.excerpt(found.cut(room - 1)[0])
            is_worth_it = len(opening.passage.text) > room / 2 or not before
            self._excerpts += [opening] if opening.blocks and is_worth_it else []
        return self.size - before


def widened(library: Library, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """Each as a reader should see it: whole."""
    evidence, topic = Evidence(library), Topic.of(library, "")
    for passage in passages:
        evidence.add(passage, topic, limit=limit, room=sys.maxsize)
    return evidence.passages or list(passages)


def _units(found: Excerpt, topic: Topic, limit: int, prune: bool) -> Iterator[Excerpt]:
    """The ways to show a passage, from the widest to the narrowest."""
    if own := found if found.blocks else _opening_under(found):
        for span in _spans(own, topic, limit, prune):
            if not any(map(span.overlaps, own.page.document.encoded)):
                yield Excerpt.of(own.page, span)
        yield own


def _spans(found: Excerpt, topic: Topic, limit: int, prune: bool) -> Iterator[Span]:
    page, own = found.page, list(found.blocks)
    if is_code := is_source(found.passage.path):  # half a function misleads
        limit, prune = max(limit, _LONGEST_FUNCTION), False
    around = page.extent([*page.with_neighbours(own[0]), *page.with_neighbours(own[-1])])
    section = page.section(found.span if own[0].kind != "row" else around)
    if section.size <= (_NEVER_PRUNED if prune else limit):
        yield section
    if is_code:
        return
    units = [u for u in page.units(found.span) if any(b.span.overlaps(found.span) for b in u)]
    best = _bearing(units, topic)
    for kept in [best] if prune else [units, best]:
        whole = page.extent([*kept[0], *kept[-1]])
        if whole.size <= max(limit, found.span.size + _OVERRUN):
            yield whole
    # What is left is part of a list or a table that is too long to show.
    yield page.extent(own[:-1] if len(own) > 1 and leads_in(own[-1]) else own)
    if all(block.kind == "row" for block in own):
        rows = _bearing([page.with_neighbours(row) for row in own], topic)
        yield page.extent([*rows[0], *rows[-1]])


def _opening_under(heading: Excerpt) -> Excerpt | None:
    """For a passage that is a heading alone, the first block of its subsections."""
    block = heading.page.after(heading.span)
    if block and any(label.span and label.span.overlaps(heading.span) for label in block.labels):
        return Excerpt.of(heading.page, heading.page.extent([block]))
    return None


def _bearing(units: Sequence[list[Block]], topic: Topic) -> list[list[Block]]:
    """All of them, if the passage was found by its meaning and has none of the words."""
    texts = (" ".join(in_context(block, ["tab", "group"]) for block in unit) for unit in units)
    shares = [topic.share(terms(text)) for text in texts]
    return [u for u, share in zip(units, shares, strict=True) if share >= _KEPT * max(shares)]


def _joined(excerpts: Sequence[Excerpt], pieces: Sequence[Excerpt]) -> list[Excerpt]:
    joined = list(excerpts)
    for piece in pieces:
        if met := [each for each in joined if _meets(each, piece)]:
            spans = [each.span for each in (piece, *met)]
            whole = Span(min(span.start for span in spans), max(span.end for span in spans))
            joined[joined.index(met[0])] = Excerpt.of(piece.page, whole)
            joined = [each for each in joined if each not in met[1:] or each.span == whole]
        elif not any(_repeats(piece.passage, each.passage) for each in joined):
            joined.append(piece)
    return joined


def _meets(one: Excerpt, other: Excerpt) -> bool:
    if one.page is not other.page:
        return False
    first, second = sorted([one.span, other.span])
    is_adjacent = not one.page.document.text[first.end : second.start].strip()
    where = {(each.passage.heading, each.passage.place) for each in (one, other)}
    return first.overlaps(second) or (is_adjacent and len(where) == 1)


def _repeats(passage: Passage, other: Passage) -> bool:
    """The same words under the same heading add nothing, even from another file."""
    is_alike = passage.overlaps(other) or (passage.heading == other.heading and bool(other.heading))
    return is_alike and passage.text.strip() in other.text


def _size(excerpts: Sequence[Excerpt]) -> int:
    return sum(len(excerpt.passage.text) + 1 for excerpt in excerpts)
