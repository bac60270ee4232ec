"""Chooses the candidates to quote: the best for each part, and only what completes or rivals it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from citescout.answers.quoting.candidates import has_steps
from citescout.answers.quoting.quotes import Candidate, Quote
from citescout.answers.quoting.scoring import Scored
from citescout.core.passage import Passage
from citescout.documents.formats.kinds import is_source
from citescout.planning.questions import Topic, terms_of
from citescout.ranking.duplicates import are_copies
from citescout.ranking.fusion import best_first
from citescout.text.words import Phrase, holds_phrase, terms, words

_ROOM = 1500
"""Characters. Only the best candidate for each part may run over."""
_SHORT_SECTION = 1500
"""Characters. An author who wrote no more under a heading meant it to be read together."""
_MOST_RIVALS = 3
_NEIGHBOUR = 0.6
_RIVAL, _RIVAL_ROW = 0.55, 0.7
"""How far below the best a candidate may score: next to it, elsewhere, and if it is a row."""
_LINK, _LINK_BY_ROW = 0.2, 0.1
"""How much more of the question a candidate must hold to be added for that alone."""


def completed(
    rankings: Sequence[Sequence[Scored]], places: Mapping[Candidate, int]
) -> list[list[Candidate]]:
    """For each ranking its best, with the neighbours that go on with it while they fit."""
    groups = [[ranking[0].candidate] for ranking in rankings]
    offers = [_continuations(ranking, places) for ranking in rankings]
    while offers and any(nexts := [next(offer, None) for offer in offers]):
        for group, candidate in zip(groups, nexts, strict=True):
            if candidate and size([*chain(*groups), candidate]) <= _ROOM:
                group.append(candidate)
    return groups


def rivals(
    ranking: Sequence[Scored], topic: Topic, names: Sequence[Phrase], chosen: Sequence[Candidate]
) -> list[Candidate]:
    """Candidates that score so nearly as well as the best that the reader should see them too."""
    best, found = ranking[0], list[Candidate]()
    for other in ranking[1:]:
        if (
            other.score >= best.score - (_RIVAL_ROW if other.candidate.core.is_row else _RIVAL)
            and not _is_lesser_row(names, topic, other.candidate.core, best.candidate.core)
            and not any(_repeats(other.candidate.core, b.core) for b in (*chosen, *found))
            and size([*chosen, *found, other.candidate]) <= _ROOM
        ):
            found.append(other.candidate)
    return found[:_MOST_RIVALS]


def links(
    topic: Topic, chosen: Sequence[Candidate], places: Mapping[Candidate, int]
) -> list[Candidate]:
    """Candidates that hold what those chosen lack, as the steps of a chained question do."""
    found: list[Candidate] = []
    for _ in range(2):
        held = [candidate.words for candidate in (*chosen, *found)]
        worth = {
            candidate: gain + 0.2 * _is_named_in(candidate.words, held[-1]) - 0.02 * place
            for candidate, place in places.items()
            if place < 6
            and (gain := topic.covered_by(*held, candidate.words) - topic.covered_by(*held))
            and gain >= (_LINK_BY_ROW if candidate.core.is_row else _LINK)
            and size([*chosen, *found, candidate]) <= 2 * _ROOM
            and any(_are_linked(topic, candidate.core, other) for other in held)
        }
        if not worth:
            break
        found.append(best_first(worth)[0])
    return found


def in_reading_order(candidates: Sequence[Candidate]) -> list[Quote]:
    """Section by section as they were chosen, and within one as it reads. Nothing comes twice."""
    quotes: list[Quote] = []
    for quote in sorted(
        (quote for candidate in candidates for quote in candidate.quotes),
        key=lambda q: -len(q.stretch.text),
    ):
        if not any(other.holds(quote) for other in quotes):
            quotes.append(quote)
    sections = [_section(q.stretch) for candidate in candidates for q in candidate.quotes]
    quotes.sort(key=lambda q: (sections.index(_section(q.stretch)), q.span))
    return quotes


def size(candidates: Sequence[Candidate]) -> int:
    return sum(
        len(text)
        for text in {
            q.stretch.text if q.is_row else q.text
            for candidate in candidates
            for q in candidate.quotes
        }
    )


def citing_header(topic: Topic, best: Quote, quotes: Sequence[Quote]) -> list[Quote]:
    """Cites the header too, if that is where the question's words are."""
    if not best.header or topic.covered_by(best.header, best.stretch) > topic.covered_by(
        best.header
    ):
        return list(quotes)
    return [replace(quote, cites_header=quote.header == best.header) for quote in quotes]


def _continuations(
    ranking: Sequence[Scored], places: Mapping[Candidate, int]
) -> Iterator[Candidate]:
    """Outwards from the best candidate, for as long as its section keeps to the subject."""
    best = ranking[0].candidate
    if best.core.is_row or is_source(best.words.path):
        return
    section = [b for b, place in places.items() if place == places[best] and not b.core.is_row]
    at, scores = section.index(best), {each.candidate: each.score for each in ranking}
    is_short = bool(best.words.heading) and size(section) <= _SHORT_SECTION

    def goes_on(candidate: Candidate, previous: Candidate) -> bool:
        is_example = previous is best and has_steps(candidate.core.blocks) > has_steps(
            best.core.blocks
        )
        is_close = candidate in scores and scores[candidate] >= scores[best] - _NEIGHBOUR
        is_table = any(quote.is_row for quote in candidate.after)
        return (
            (is_short and not is_table)
            or is_close
            or (is_example and section.index(candidate) > at)
        )

    for side in (section[at + 1 :], section[:at][::-1]):
        for previous, candidate in zip([best, *side], side, strict=False):
            if not goes_on(candidate, previous):
                break
            yield candidate


def _is_lesser_row(names: Sequence[Phrase], topic: Topic, quote: Quote, best: Quote) -> bool:
    """Rows of one table share so many words that a small difference between them is the point."""

    def fit(row: Passage) -> tuple[float, int]:
        # `us-east` is not `ap-east`, though `us` is filler.
        return topic.covered_by(row), sum(holds_phrase(row.text, name) for name in names)

    if best.header is None or not quote.is_row:
        return best.header is not None and quote.stretch.path == best.stretch.path
    if quote.stretch.path != best.stretch.path or quote.blocks[0].columns != best.blocks[0].columns:
        return False
    return fit(quote.words) < fit(best.words)


def _are_linked(topic: Topic, quote: Quote, other: Passage) -> bool:
    """One word in common is more often chance than a step. In a manual, even several are."""
    is_manual = "`" in quote.text + other.text and not quote.is_row
    shares_words = not is_manual and len(topic.held_in(terms_of(quote.words))) > 1
    return shares_words or _is_named_in(quote.words, other)


def _is_named_in(passage: Passage, other: Passage) -> bool:
    title = tuple(words(passage.heading.rpartition(" > ")[2]))
    return bool(title) and passage.heading != other.heading and holds_phrase(other.text, title)


def _repeats(quote: Quote, other: Quote) -> bool:
    if quote.holds(other) or other.holds(quote):
        return True
    if quote.is_row:
        return quote.text == other.text
    return set(terms(quote.text)) <= set(terms(other.text)) or are_copies(quote.text, other.text)


def _section(stretch: Passage) -> tuple[str, str]:
    return stretch.path, stretch.heading
