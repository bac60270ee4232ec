"""Widens each passage that was found to the largest whole unit that there is room for."""

import sys
from collections.abc import Iterator, Sequence

from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.sentences import is_source
from citescout.documents.tables import is_row
from citescout.evidence.outline import Outline
from citescout.library import Library
from citescout.planning.questions import Topic
from citescout.text.words import terms

_LONGEST_FUNCTION = 4000
_NEVER_PRUNED = 500
_OVERRUN = 600
"""Characters by which a passage may always grow, to finish its list or regain its lead-in."""
_KEPT = 0.75
"""Pruning keeps the blocks that hold this much of what the best one holds of the query."""


class Evidence:
    """Passages in the order that they came. Those that meet within a section are joined."""

    def __init__(self, library: Library, shown: Sequence[Passage] = ()) -> None:
        self.passages: list[Passage] = []
        self._library = library
        self._shown = shown
        self._outlines: dict[str, Outline | None] = {}

    @property
    def size(self) -> int:
        return _size(self.passages)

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
        before, outline = self.size, self._outline(found)
        for unit in _units(outline, found, topic, limit, prune):
            if outline and outline.holds_whole(found) and any(map(outline.has_base64, unit)):
                continue
            unit += [part for p in unit for part in self._library.reader.included(p)]
            new = [p for p in unit if not any(_repeats(p, other) for other in self._shown)]
            joined = _joined(self.passages, new, outline)
            if _size(joined) - before <= room:
                self.passages = joined
                return self.size - before
        if must and len(found.text) >= room > 1 and not any(map(found.overlaps, self.passages)):
            opening = found.cut(room - 1)[0]  # which may come to no more than its heading
            self.passages += [opening] if len(opening.text) > room / 2 or not before else []
        return self.size - before

    def _outline(self, passage: Passage) -> Outline | None:
        if passage.origin:
            return None
        if passage.path not in self._outlines:
            try:
                self._outlines[passage.path] = Outline(self._library.reader.document(passage.path))
            except UsageError:  # gone since the search, which the check of citations will report
                self._outlines[passage.path] = None
        return self._outlines[passage.path]


def widened(library: Library, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """Each as a reader should see it: whole, after any header or signature that it needs."""
    evidence, topic = Evidence(library), Topic.of(library, "")
    for passage in passages:
        evidence.add(passage, topic, limit=limit, room=sys.maxsize)
    return evidence.passages or list(passages)


def _units(
    outline: Outline | None, found: Passage, topic: Topic, limit: int, prune: bool
) -> Iterator[list[Passage]]:
    """The ways to show a passage, from the widest to the narrowest. None is a fragment."""
    if outline is None or not outline.holds_whole(found):
        yield [*(outline.header_within_line(found) if outline else ()), found]
        return
    if (passage := outline.with_body(found)) is None:
        return
    if is_source(passage):  # half a function misleads
        limit, prune = max(limit, _LONGEST_FUNCTION), False
    if section := outline.section(passage, _NEVER_PRUNED if prune else limit):
        yield [*outline.header_far_above(section), section]
    blocks = [block for block in outline.blocks(passage) if block.overlaps(passage)] or [passage]
    best = _bearing(blocks, topic)
    for kept in [blocks] if is_source(passage) else [best] if prune else [blocks, best]:
        whole = outline.joined(kept[0], kept[-1])
        if len(whole.text) <= max(limit, len(passage.text) + _OVERRUN):
            yield [*outline.context(whole), whole]
    # What is left is part of a list, table or function that is too long to show.
    part = outline.without_loose_ends(passage)
    yield [*outline.context(part), part]
    lines = [part.lines(n, n) for n in range(part.first_line, part.last_line + 1)]
    if all(map(is_row, lines)) and (header := outline.context(part)):
        rows = _bearing(lines, topic)
        yield [*header, part.lines(rows[0].first_line, rows[-1].last_line)]


def _bearing(blocks: Sequence[Passage], topic: Topic) -> list[Passage]:
    """All of them, if the passage was found by its meaning and has none of the words."""
    shares = [topic.share(terms(block.text)) for block in blocks]
    return [b for b, share in zip(blocks, shares, strict=True) if share >= _KEPT * max(shares)]


def _joined(
    passages: Sequence[Passage], pieces: Sequence[Passage], outline: Outline | None
) -> list[Passage]:
    joined = list(passages)
    for piece in pieces:
        met = [p for p in joined if _meets(p, piece, outline)]
        if not met:
            joined.append(piece)
        elif outline and all(map(outline.holds_whole, (piece, *met))):
            first = min(piece, *met, key=lambda p: p.first_line)
            last = max(piece, *met, key=lambda p: p.last_line)
            joined[joined.index(met[0])] = outline.joined(first, last)
            joined = [p for p in joined if p not in met[1:]]
        elif len(met) == 1 and met[0].text in piece.text:  # a header that was lent, on one line
            joined[joined.index(met[0])] = piece
    return joined


def _meets(passage: Passage, other: Passage, outline: Outline | None) -> bool:
    if passage.overlaps(other):
        return True
    if outline is None or (passage.path, passage.heading, passage.place) != (
        other.path,
        other.heading,
        other.place,
    ):
        return False
    return all(map(outline.holds_whole, (passage, other))) and outline.are_adjacent(passage, other)


def _repeats(passage: Passage, other: Passage) -> bool:
    """The same words under the same heading add nothing, even from another file."""
    is_alike = passage.overlaps(other) or (passage.heading == other.heading and bool(other.heading))
    return is_alike and passage.text.strip() in other.text


def _size(passages: Sequence[Passage]) -> int:
    return sum(len(passage.text) + 1 for passage in passages)
