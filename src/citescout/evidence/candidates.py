"""Divides the evidence into candidates that make sense when quoted alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.formats.kinds import is_source
from citescout.documents.reader import Reader
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.implied import leads_in
from citescout.documents.structure.outline import subject_of
from citescout.documents.structure.page import Page
from citescout.documents.structure.parts import joined
from citescout.evidence.quotes import Candidate, Quote

_LONGEST_PROSE = 1500
_LONGEST_STEPS = 2500
"""Characters. Half a procedure or half a script is of no use, so those may be longer."""
_LONGEST_TABLE = 1300
_LONGEST_COMPANION = 700
_PIECE = 450
"""Characters aimed at in each piece of a unit that is too long."""

_WARNINGS = ("warning", "caution", "danger", "important")
_CONDEMNS = re.compile(
    r"\b(?:(?:do not|don['’]t|never) (?:do|write|use) (?:this|that|the following)"
    r"|(?:this|that|above|following)(?: \w+)? (?:is (?:wrong|incorrect|bad)|"
    r"(?:will not|won['’]t|does not|doesn['’]t) work)|incorrect\W+(?:code|example|usage))\b"
    r"|^\W*(?:incorrect|wrong|bad|don['’]t)\W*$|❌|👎",
    re.IGNORECASE | re.MULTILINE,
)
_DEPENDENT = re.compile(
    r"(?:It|They|This (?:is|will|can|means)|These|That|He|She|However|Otherwise|Instead|Or|Then"
    r"|Alternatively|Similarly|For (?:example|instance))\b"
)

Unit = Sequence[Block]


def candidates_in(reader: Reader, evidence: Sequence[Passage]) -> dict[Candidate, int]:
    """Each with the place of its passage in the evidence. One may run on past its passage."""
    places: dict[Candidate, int] = {}
    for place, passage in enumerate(evidence):
        divided = _in_source if is_source(passage.path) else _in_prose
        for candidate in divided(reader.excerpt(passage)):
            places.setdefault(candidate, place)
    return places


def has_steps(unit: Unit) -> bool:
    """Whether it has code or a numbered list, and so shows how a thing is done."""
    return any(b.kind == "code" or (b.kind == "item" and b.marker[:1].isdigit()) for b in unit)


def leans_back(sentence: str) -> bool:
    """Whether it makes no sense without the one before."""
    return bool(_DEPENDENT.match(sentence))


def is_counter_example(unit: Unit) -> bool:
    """Whether it shows what not to do."""
    title = [label.text for label in subject_of(unit[0])[-1:]]
    return has_steps(unit) and _condemns(*title, *(block.text for block in unit))


def _in_source(excerpt: Excerpt) -> Iterator[Candidate]:
    if len(excerpt.passage.text) > _LONGEST_STEPS:
        for part in excerpt.parts:
            yield Candidate(Quote.of(excerpt.page, [part], excerpt.passage))
    elif excerpt.blocks:
        yield Candidate(Quote.of(excerpt.page, excerpt.blocks))


def _in_prose(excerpt: Excerpt) -> Iterator[Candidate]:
    page, units = excerpt.page, excerpt.page.units(excerpt.span)
    for n, unit in enumerate(units):
        if not any(block.span.overlaps(excerpt.span) for block in unit):
            continue
        before, after = _companions(units, n)
        if _has_rows(unit) or _size(unit) > _longest(unit):
            before, after = ([*filter(_is_warning, side)] for side in (before, after))
        first, last = (tuple(Quote.of(page, each) for each in side) for side in (before, after))
        for candidate in _divided(excerpt, unit):
            lead_ins = _lead_ins(page, candidate.core)
            yield Candidate(
                candidate.core, (*first, *lead_ins, *candidate.before), (*candidate.after, *last)
            )


def _divided(excerpt: Excerpt, unit: Unit) -> Iterator[Candidate]:
    """Each row; and the prose around them, which for a lead-in takes the rows with it."""
    page, runs = excerpt.page, [list(run) for _, run in groupby(unit, lambda b: b.kind == "row")]
    for run, following in zip(runs, [*runs[1:], []], strict=True):
        if _has_rows(run):
            for row in (row for row in run if row.span.overlaps(excerpt.span)):
                near = tuple(Quote.of(page, [b]) for b in page.with_neighbours(row) if b != row)
                yield Candidate(Quote.of(page, [row]), after=near)
        elif _size(run) > _longest(run):
            yield from map(Candidate, _pieces(page, run, excerpt.span))
        elif following and (label := following[0].label("lead_in")) and label.span == run[-1].span:
            shown = [Quote.of(page, [row]) for row in _opening(following, _LONGEST_TABLE)]
            if len(shown) < len(following):
                shown[-1] = replace(shown[-1], cut_from=page.quote(unit))
            yield Candidate(Quote.of(page, run), after=tuple(shown))
        else:
            yield Candidate(Quote.of(page, run))


def _pieces(page: Page, unit: Unit, found: Span) -> Iterator[Quote]:
    """Of a long unit: the opening of its steps, and each few sentences or items that were found."""
    whole = page.quote(unit)
    owners = {part: block for block in unit for part in _parts(page, block)}

    def quote(parts: Unit) -> Quote:
        blocks = [joined(block, list(own)) for block, own in groupby(parts, owners.__getitem__)]
        return Quote.of(page, blocks, whole)

    parts = list(owners)
    if found.start <= parts[0].span.start and has_steps(_opening(parts, _LONGEST_PROSE)):
        yield quote(head := _finished(_opening(parts, _LONGEST_STEPS)))
        parts = parts[len(head) :]
    runs: list[list[Block]] = []
    for part in (part for part in parts if part.span.overlaps(found)):
        if runs and _runs_on(runs[-1], part, owners[part] != owners[runs[-1][-1]]):
            runs[-1].append(part)
        else:
            runs.append([part])
    yield from (quote(_finished(run)) for run in runs)


def _finished(parts: Unit) -> Unit:
    """Less a last one that leads in to what is cut off."""
    return parts[:-1] if len(parts) > 1 and leads_in(parts[-1]) else parts


def _parts(page: Page, block: Block) -> list[Block]:
    """An item is divided only if it is too long itself."""
    is_whole = block.kind != "paragraph" and len(block.text) <= _LONGEST_PROSE
    return [block] if is_whole else page.parts(block)


def _runs_on(run: Unit, part: Block, begins_block: bool) -> bool:
    if part.kind == "code" or leads_in(run[-1]):
        return _size(run) < _LONGEST_PROSE
    if begins_block and part.kind == "item" and part.depth < run[0].depth:
        return False
    return _size(run) < (_PIECE / 3 if begins_block else _PIECE)


def _lead_ins(page: Page, quote: Quote) -> Iterator[Quote]:
    """They would be shown as its labels anyway. As quotations they are cited too."""
    for label in quote.blocks[0].labels:
        if label.kind == "lead_in" and label.span:
            for block in page.within(label.span)[:1]:
                own = (part for part in page.parts(block) if part.text == label.text)
                if found := block if block.text == label.text else next(own, None):
                    yield Quote.of(page, [found])


def _companions(units: Sequence[Unit], n: int) -> tuple[list[Unit], list[Unit]]:
    """The neighbours without which the `n`th unit would dangle or mislead."""
    own = units[n]

    def near(others: Sequence[Unit]) -> Iterator[Unit]:
        short = (each for each in others if _size(each) <= _LONGEST_COMPANION)
        return (u for u in short if not _has_rows(u) and subject_of(u[0]) == subject_of(own[0]))

    before = [
        other
        for other in near(units[max(0, n - 1) : n])
        if leans_back(own[0].text) or _is_warning(other) or _is_warning(own)
    ]
    after = [
        other
        for other in near(units[n + 1 : n + 2])
        if _is_warning(other)
        or (_condemns(*(block.text for block in other)) and not has_steps(other))
        or is_counter_example(own)  # the right way comes next
        or own[-1].text.endswith("?")
    ]
    return before, after


def _opening(blocks: Unit, room: int) -> list[Block]:
    """The first, and as many more as fit."""
    kept = [blocks[0]]
    while len(kept) < len(blocks) and _size(blocks[: len(kept) + 1]) <= room:
        kept.append(blocks[len(kept)])
    return kept


def _is_warning(unit: Unit) -> bool:
    note = unit[0].label("note")
    return note is not None and note.text.lower().startswith(_WARNINGS)


def _condemns(*texts: str) -> bool:
    return any(map(_CONDEMNS.search, texts))


def _has_rows(unit: Unit) -> bool:
    return any(block.kind == "row" for block in unit)


def _longest(unit: Unit) -> int:
    return _LONGEST_STEPS if has_steps(unit) else _LONGEST_PROSE


def _size(unit: Unit) -> int:
    return sum(
        sum(map(len, block.cells)) + 3 * len(block.cells) or len(block.text) for block in unit
    )
