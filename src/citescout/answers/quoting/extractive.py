"""An answer made of quotations, for when there is no model to write one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citescout.answers.quoting import selection
from citescout.answers.quoting.editions import with_other_edition
from citescout.answers.quoting.openings import from_the_answer_on
from citescout.answers.quoting.rows import with_matching_rows
from citescout.core.answer import Part, Status
from citescout.core.passage import Passage
from citescout.evidence.candidates import candidates_in, is_counter_example
from citescout.evidence.findings import Finding
from citescout.evidence.judge import Judge
from citescout.evidence.quotes import Candidate, Quote
from citescout.evidence.score import SURE, UNLIKELY, UNLIKELY_PART
from citescout.library import Library
from citescout.planning.parts import asks, is_one_of_several
from citescout.planning.question import Question
from citescout.planning.topic import Topic
from citescout.ranking.named import only_named
from citescout.text.words import Phrase, key_words

_OVERVIEW = 2000
"""Characters."""
_NAMES_A_SIDE, _NAMES_A_ROW = 0.5, 0.75
"""The share of a side's words that a passage needs, and a row."""


@dataclass(frozen=True)
class Extract:
    status: Status
    quotes: Sequence[Quote] = ()
    """In reading order, each one unbroken stretch of a file. If it is not found, the nearest."""
    parts: Sequence[Part] = ()
    """Empty if the question asks one thing."""
    lacking: Sequence[Phrase] = ()
    """The question's words that the documents don't have."""
    notes: Sequence[str] = ()
    """How many rows match, for each table of which several do."""
    is_sure: bool = True
    """Even a sure answer is partial if it is a sample of the rows that match."""


def extract(
    library: Library,
    question: Question,
    evidence: Sequence[Passage],
    findings: Sequence[Finding] = (),
) -> Extract:
    """The text that answers each part of the question, whole. The score gives the status."""
    evidence = evidence if question.parts else only_named(evidence, question.text)
    whole = Judge(library, question, question.query, evidence)
    own = {p: evidence_for_part(library, question, p, evidence, findings) for p in question.parts}
    judges = {part: Judge(library, question, part, passages) for part, passages in own.items()}
    found = [judge for judge in judges.values() if judge.probability >= UNLIKELY_PART]
    # Beside a part that asks, one that doesn't may only set the scene.
    wanted = {
        p: j for p, j in judges.items() if j in found or asks(p) or not any(map(asks, judges))
    }
    parts = [Part(question.clause(part)[0], judge in found) for part, judge in wanted.items()]
    lacking = whole.query.lacking
    if not found and whole.probability < UNLIKELY:
        return Extract("not_found", [each.candidate.core for each in whole.ranked], parts, lacking)

    chosen = _for_parts(library, whole, found) if found else _for_one(library, whole)
    tables = []
    for judge in found or [whole]:
        tables.append(with_matching_rows(library.reader, judge, chosen, is_alone=len(found) < 2))
        chosen = tables[-1].chosen
    quotes = selection.in_reading_order(chosen)
    for best in whole.ranked[:1]:
        quotes = selection.citing_header(whole.query.topic, best.candidate.core, quotes)
    is_sure = min(_trust(judge, whole) for judge in wanted.values() or [whole]) >= SURE
    is_whole = not any(is_one_of_several(name[0], question.text) for name in lacking) and all(
        _has_its_side(library, question.side(part), judge)
        and _has_its_own(library, question.clause(part), judge)
        for part, judge in wanted.items()
    )
    is_wrong_way = all(is_counter_example(each.core.blocks) and not each.after for each in chosen)
    is_sure = is_sure and is_whole and not is_wrong_way and not any(t.is_doubtful for t in tables)
    status: Status = "answered" if is_sure and not any(t.is_sample for t in tables) else "partial"
    notes = list(dict.fromkeys(each.note for each in tables if each.note))
    return Extract(status, quotes, parts, lacking, notes, is_sure)


def _has_its_side(library: Library, side: str, judge: Judge) -> bool:
    """A table may have all of a side's words, and yet no row for it."""
    best = [each.candidate.words for each in judge.ranked[:1] if each.signals.row]
    return not (side and best) or Topic.of(library, side).covered_by(*best) >= _NAMES_A_ROW


def _has_its_own(library: Library, clause: tuple[str, str], judge: Judge) -> bool:
    """A part that leans on the one before needs a text with its own and the borrowed words."""
    if not all(map(key_words, clause)):
        return True
    own, borrowed = (Topic.of(library, each) for each in clause)
    best = [each.candidate.words for each in judge.ranked[:1]]
    return own.covered_by(*best) >= _NAMES_A_SIDE and borrowed.covered_by(*best) > 0


def _for_one(library: Library, judge: Judge) -> list[Candidate]:
    if editions := with_other_edition(library.reader, judge):
        return editions
    chosen = selection.completed(judge, from_the_answer_on(library.reader, judge), selection.ROOM)
    chosen += selection.links(judge, chosen)
    return chosen + selection.rivals(judge.ranked, chosen)


def _for_parts(library: Library, whole: Judge, found: Sequence[Judge]) -> list[Candidate]:
    """The best for the question as a whole comes too, if it is likelier than some part's."""
    is_likelier = whole.probability >= min(judge.probability for judge in found)
    judges = [*found, whole] if is_likelier else found
    room = selection.ROOM // len({judge.ranked[0].candidate.section for judge in judges})
    return [
        candidate
        for judge in judges
        for candidate in with_other_edition(library.reader, judge)
        or selection.completed(judge, from_the_answer_on(library.reader, judge), room)
    ]


def _trust(part: Judge, whole: Judge) -> float:
    """A part that leads to the same section as the whole question is as sure as that is."""
    sections = {judge.ranked[0].candidate.section for judge in (part, whole) if judge.ranked}
    is_same = len(sections) == 1 and part.probability >= UNLIKELY_PART
    return max(part.probability, whole.probability * is_same)


def evidence_for_part(
    library: Library,
    question: Question,
    part: str,
    evidence: Sequence[Passage],
    findings: Sequence[Finding],
) -> list[Passage]:
    """As the part's own search found them. One side of a comparison gets only what names it."""
    if side := question.side(part):
        named = Topic.of(library, side)
        shares = {passage: named.covered_by(passage) for passage in evidence}
        evidence = [p for p in evidence if shares[p] == max(shares.values()) >= _NAMES_A_SIDE]
    found = next((finding.passages for finding in findings if finding.query == part), ())
    topic = Topic.of(library, part)

    def order(passage: Passage) -> tuple[int, float]:
        ranks = (rank for rank, other in enumerate(found) if other.overlaps(passage))
        return next(ranks, len(found)), -topic.covered_by(passage)

    return sorted(evidence, key=order)


def overview(library: Library, path: str, evidence: Sequence[Passage]) -> Extract:
    """One file if it is short, and otherwise how its sections open. It is no summary."""
    candidates = list(candidates_in(library.reader, [p for p in evidence if p.path == path]))
    if not candidates:
        return Extract("not_found")
    whole = library.reader.lines(path)
    if len(whole.text) <= _OVERVIEW:
        return Extract("answered", tuple(selection.in_reading_order(candidates)))
    openings: dict[str, Candidate] = {}
    for candidate in candidates:
        if not openings or selection.size([*openings.values(), candidate]) <= _OVERVIEW:
            openings.setdefault(candidate.words.heading, candidate)
    *quotes, last = selection.in_reading_order(list(openings.values()))
    quotes = [replace(quote, cut_from=None) for quote in quotes]
    return Extract("partial", (*quotes, replace(last, cut_from=whole)))
