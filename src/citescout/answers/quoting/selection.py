"""Chooses what to quote: the text that answers, and only what completes or rivals it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citescout.core.passage import Passage
from citescout.documents.formats.kinds import is_source
from citescout.documents.structure.implied import leads_in
from citescout.evidence.candidates import has_steps
from citescout.evidence.judge import Judge, Judged
from citescout.evidence.quotes import Candidate, Quote
from citescout.evidence.score import SURE
from citescout.planning.topic import Topic, terms_of
from citescout.ranking.duplicates import are_copies
from citescout.text.words import holds_phrase, terms, words

ROOM = 900
"""Characters for the answer to one question. The best text itself may run over."""
_ROOM_WITH_OTHERS = 1400
_CLOSE, _CLOSE_IF_UNSURE = 1.0, 1.8
"""A text whose merit is this near the best may as well be the answer."""
_MOST_RIVALS = 2
_ECHOED = 4
"""Words in a row, which a question has from a message only if it was pasted."""
_LINK = 0.15
"""How much more of the question a text must hold to be added for that alone."""
_LINKED_PLACES = 6
_BLANK_LINES = 6


def completed(judge: Judge, best: Candidate, room: int) -> list[Candidate]:
    """The best candidate, as it is to be shown, and what goes on from it while there is room.

    Other texts of its section are added only if they may as well be the answer.
    """
    first = judge.ranked[0]
    if best.core.is_row or is_source(best.words.path):
        return [best]
    section = [c for c in judge.places if c.section == best.section and not c.core.is_row]
    section.sort(key=lambda each: each.core.span)
    close = {each.candidate for each in judge.ranked if each.merit >= first.merit - _CLOSE}
    chosen, following = [best], _after(first.candidate, section)
    if following and _echoes(best, judge.query.text):  # the asker wants its remedy
        remedy = following.pop(0)
        chosen = [best, remedy] if size([best]) <= room / 2 else [remedy]
    for other in following:
        is_needed = bool(best.section[1]) or other in close or has_steps(other.core.blocks)
        if not is_needed or size([*chosen, other]) > room:
            break
        chosen.append(other)
    if len(chosen) > 1 and leads_in(chosen[-1].quotes[-1].blocks[-1]):  # to what isn't shown
        chosen.pop()
    for other in section if first.candidate in chosen else ():
        if other in close and other not in chosen and size([*chosen, other]) <= room:
            chosen.append(other)
    return chosen


def rivals(ranked: Sequence[Judged], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Rows, and texts of other sections, so nearly as good that the reader should see them too."""
    best, found = ranked[0], list[Candidate]()
    least = best.merit - (_CLOSE if best.probability >= SURE else _CLOSE_IF_UNSURE)
    for other in (each for each in ranked[1:] if each.merit >= least):
        candidate = other.candidate
        if (
            (candidate.section != best.candidate.section or candidate.core.is_row)
            and not _is_lesser_row(other, best)
            and not any(_repeats(candidate.core, each.core) for each in (*chosen, *found))
            and size([*chosen, *found, candidate]) <= _ROOM_WITH_OTHERS
        ):
            found.append(candidate)
    return found[:_MOST_RIVALS]


def links(judge: Judge, chosen: Sequence[Candidate]) -> Iterator[Candidate]:
    """Texts that hold what those chosen lack, as the steps of a chained question do.

    A text that shares one word with the question does so by chance.
    """
    topic, held = judge.query.topic, list(chosen)
    leading = (each for each in judge.ranked if each.place < _LINKED_PLACES)
    for other in sorted(leading, key=lambda each: not _is_named_in(each.candidate, chosen)):
        candidate, said = other.candidate, [each.words for each in held]
        if (
            topic.covered_by(*said, candidate.words) - topic.covered_by(*said) >= _LINK
            and not other.signals.code
            and (_is_named_in(candidate, held) or len(topic.held_in(terms_of(candidate.words))) > 1)
            and size([*held, candidate]) <= 2 * _ROOM_WITH_OTHERS
        ):
            held.append(candidate)
            yield candidate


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
    in_header = set(topic.held_in(terms(best.header.text))) if best.header else set()
    if not in_header or not in_header.issuperset(topic.held_in(terms(best.stretch.text))):
        return list(quotes)
    return [replace(quote, cites_header=quote.header == best.header) for quote in quotes]


def _after(best: Candidate, section: Sequence[Candidate]) -> list[Candidate]:
    """Those that follow it without a break. The evidence may have only some of the section."""
    found = [best]
    for other in section[section.index(best) + 1 :]:
        if other.core.stretch.first_line > found[-1].core.stretch.last_line + _BLANK_LINES:
            break
        found.append(other)
    return found[1:]


def _echoes(best: Candidate, query: str) -> bool:
    """Whether it ends in a message that the question quotes."""
    last, asked = best.core.blocks[-1], words(query)
    runs = (" ".join(asked[n : n + _ECHOED]) for n in range(len(asked) - _ECHOED + 1))
    shown = " ".join(words(last.text)) if last.kind == "code" else ""
    return any(run in shown for run in runs)


def _is_lesser_row(row: Judged, best: Judged) -> bool:
    """Rows of one table share so many words that a small difference between them is the point."""
    ours, theirs = row.signals, best.signals
    is_same_table = ours.row and theirs.row and row.candidate.section == best.candidate.section
    return is_same_table and (ours.covered, ours.phrases) < (theirs.covered, theirs.phrases)


def _is_named_in(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    title = tuple(words(candidate.words.heading.rpartition(" > ")[2]))
    elsewhere = (other for other in others if other.section != candidate.section)
    return bool(title) and any(holds_phrase(other.core.text, title) for other in elsewhere)


def _repeats(quote: Quote, other: Quote) -> bool:
    if quote.holds(other) or other.holds(quote):
        return True
    if quote.is_row:
        return quote.text == other.text
    return set(terms(quote.text)) <= set(terms(other.text)) or are_copies(quote.text, other.text)


def _section(stretch: Passage) -> tuple[str, str]:
    return stretch.path, stretch.heading
