"""Chooses the blocks to quote: the best for each part, and only what completes or rivals it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from citescout.answers.quoting.blocks import has_code
from citescout.answers.quoting.quotes import Block, Quote
from citescout.answers.quoting.scoring import Scored
from citescout.core.passage import Passage
from citescout.documents.sentences import is_source
from citescout.documents.tables import is_row
from citescout.planning.questions import Topic, terms_of
from citescout.ranking.duplicates import are_copies
from citescout.ranking.fusion import best_first
from citescout.text.words import Phrase, holds_phrase, terms, words

_ROOM = 1500
"""Characters. Only the best block for each part may run over."""
_SHORT_SECTION = 1500
"""Characters. An author who wrote no more under a heading meant it to be read together."""
_MOST_RIVALS = 3
_NEIGHBOUR = 0.6
_RIVAL, _RIVAL_ROW = 0.55, 0.7
"""How far below the best a block may score: next to it, elsewhere, and if it is a row."""
_LINK, _LINK_BY_ROW = 0.2, 0.1
"""How much more of the question a block must hold to be added for that alone."""


def completed(
    rankings: Sequence[Sequence[Scored]], places: Mapping[Block, int]
) -> list[list[Block]]:
    """For each ranking its best block, with the neighbours that go on with it while they fit."""
    groups = [[ranking[0].block] for ranking in rankings]
    offers = [_continuations(ranking, places) for ranking in rankings]
    while offers and any(nexts := [next(offer, None) for offer in offers]):
        for group, block in zip(groups, nexts, strict=True):
            if block and size([*chain(*groups), block]) <= _ROOM:
                group.append(block)
    return groups


def rivals(
    ranking: Sequence[Scored], topic: Topic, names: Sequence[Phrase], chosen: Sequence[Block]
) -> list[Block]:
    """Blocks that score so nearly as well as the best that the reader should see them too."""
    best, found = ranking[0], list[Block]()
    for other in ranking[1:]:
        if (
            other.score >= best.score - (_RIVAL_ROW if is_row(other.block.stretch) else _RIVAL)
            and not _is_lesser_row(names, topic, other.block.core, best.block.core)
            and not any(_repeats(other.block.stretch, b.stretch) for b in (*chosen, *found))
            and size([*chosen, *found, other.block]) <= _ROOM
        ):
            found.append(other.block)
    return found[:_MOST_RIVALS]


def links(topic: Topic, chosen: Sequence[Block], places: Mapping[Block, int]) -> list[Block]:
    """Blocks that hold what those chosen lack, as the steps of a chained question do."""
    found: list[Block] = []
    for _ in range(2):
        held = [block.stretch for block in (*chosen, *found)]
        worth = {
            block: gain + 0.2 * _is_named_in(block.stretch, held[-1]) - 0.02 * place
            for block, place in places.items()
            if place < 6
            and (gain := topic.covered_by(*held, block.stretch) - topic.covered_by(*held))
            and gain >= (_LINK_BY_ROW if is_row(block.stretch) else _LINK)
            and size([*chosen, *found, block]) <= 2 * _ROOM
            and any(_are_linked(topic, block.stretch, other) for other in held)
        }
        if not worth:
            break
        found.append(best_first(worth)[0])
    return found


def in_reading_order(blocks: Sequence[Block]) -> list[Quote]:
    """Section by section as they were chosen, and within one as it reads. Nothing comes twice."""
    quotes: list[Quote] = []
    for quote in sorted(
        (quote for block in blocks for quote in block.quotes), key=lambda q: -len(q.stretch.text)
    ):
        if not any(_holds(other.stretch, quote.stretch) for other in quotes):
            quotes.append(quote)
    sections = [_section(q.stretch) for block in blocks for q in block.quotes]
    quotes.sort(key=lambda q: (sections.index(_section(q.stretch)), q.stretch.first_line))
    return quotes


def size(blocks: Sequence[Block]) -> int:
    return sum(len(text) for text in {q.stretch.text for block in blocks for q in block.quotes})


def citing_header(topic: Topic, best: Quote, quotes: Sequence[Quote]) -> list[Quote]:
    """Cites the header too, if that is where the question's words are."""
    if not best.header or topic.covered_by(best.header, best.stretch) > topic.covered_by(
        best.header
    ):
        return list(quotes)
    return [replace(quote, cites_header=quote.header == best.header) for quote in quotes]


def _continuations(ranking: Sequence[Scored], places: Mapping[Block, int]) -> Iterator[Block]:
    """Outwards from the best block, for as long as its section keeps to the subject."""
    best = ranking[0].block
    if is_row(best.stretch) or is_source(best.stretch):
        return
    section = [b for b, place in places.items() if place == places[best] and not is_row(b.stretch)]
    at, scores = section.index(best), {each.block: each.score for each in ranking}
    is_short = bool(best.stretch.heading) and size(section) <= _SHORT_SECTION

    def goes_on(block: Block, previous: Block) -> bool:
        is_example = previous is best and has_code(block) and not has_code(best)
        is_close = block in scores and scores[block] >= scores[best] - _NEIGHBOUR
        is_table = any(is_row(quote.stretch) for quote in block.after)
        return (is_short and not is_table) or is_close or (is_example and section.index(block) > at)

    for side in (section[at + 1 :], section[:at][::-1]):
        for previous, block in zip([best, *side], side, strict=False):
            if not goes_on(block, previous):
                break
            yield block


def _is_lesser_row(names: Sequence[Phrase], topic: Topic, quote: Quote, best: Quote) -> bool:
    """Rows of one table share so many words that a small difference between them is the point."""

    def fit(row: Passage) -> tuple[float, int]:
        # `us-east` is not `ap-east`, though `us` is filler.
        return topic.covered_by(row), sum(holds_phrase(row.text, name) for name in names)

    if best.header is None or not is_row(quote.stretch):
        return best.header is not None and quote.stretch.path == best.stretch.path
    if quote.header != best.header:
        return False
    return fit(quote.stretch) < fit(best.stretch)


def _are_linked(topic: Topic, passage: Passage, other: Passage) -> bool:
    """One word in common is more often chance than a step. In a manual, even several are."""
    is_manual = "`" in passage.text + other.text and not is_row(passage)
    shares_words = not is_manual and len(topic.held_in(terms_of(passage))) > 1
    return shares_words or _is_named_in(passage, other)


def _is_named_in(passage: Passage, other: Passage) -> bool:
    title = tuple(words(passage.heading.rpartition(" > ")[2]))
    return bool(title) and passage.heading != other.heading and holds_phrase(other.text, title)


def _repeats(quote: Passage, other: Passage) -> bool:
    if _holds(quote, other) or _holds(other, quote):
        return True
    if is_row(quote):
        return quote.text == other.text
    return set(terms(quote.text)) <= set(terms(other.text)) or are_copies(quote.text, other.text)


def _holds(stretch: Passage, other: Passage) -> bool:
    return stretch.overlaps(other) and other.text in stretch.text


def _section(stretch: Passage) -> tuple[str, str]:
    return stretch.path, stretch.heading
