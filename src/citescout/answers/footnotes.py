"""Ties an answer to quotes that stand in the files as they are now."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from typing import TypeVar

from citescout.answers.claims.names import spans
from citescout.answers.claims.premises import Statement, quoted, ranked, share
from citescout.answers.claims.sentences import Sentence, sentences
from citescout.answers.claims.verdicts import Judge, Judgement
from citescout.answers.marks import without_bibliography
from citescout.core.citation import Citation
from citescout.core.claim import FLAGGED, Claim
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.evidence.previews import excerpt, is_computed

LONGEST_QUOTE = 700
"""Characters. Quotes from one passage share a citation as long as it stays this short."""
ATTRIBUTED_SHARE = 0.6
"""How many of a claim's words some lines must hold to be cited on that ground alone."""

Holds = Callable[[Passage], bool]
"""Whether a passage's text is in its file now."""
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Cited:
    text: str
    citations: list[Citation]
    warnings: list[str]
    claims: list[Claim] = field(default_factory=list)

    @property
    def flagged(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.is_flagged]

    @property
    def doubtful(self) -> bool:
        return bool(self.flagged)


def cite_written(
    answer: str,
    sources: Sequence[Passage],
    others: Sequence[Passage],
    holds: Holds,
    judge: Judge | None = None,
) -> Cited:
    """Check a model's answer, in which `[n]` means `sources[n - 1]`.

    Each claim is marked with what supports it, among the sources and the `others`, or else
    flagged. Without a `judge`, only the exact signal is used.
    """
    judge = judge or Judge()
    notes, weigh = Footnotes(holds), judge.weigh
    found = sentences(without_bibliography(answer), sources)
    for number in (number for sentence in found for number in sentence.marks):
        if not 1 <= number <= len(sources):
            notes.warn(f"Removed the mark [{number}], which points at no passage.")
    marked = {s: list(filter(notes.is_current, marked_by(s, sources))) for s in found}
    pool = list(dict.fromkeys([*sources, *others]))
    asserting = [sentence for sentence in found if sentence.claim]
    while True:  # only what is about to be cited is read again, and it has seldom changed
        pool = [passage for passage in pool if not notes.has_changed(passage)]
        weighed = in_parallel(lambda s: weigh(s, marked[s], pool), asserting)  # noqa: B023
        judgements = {s: j for s, j in zip(asserting, weighed, strict=True) if j.counts_for(s)}
        if all(notes.is_current(s.source) for j in judgements.values() for s in j.statements):
            break

    written, numbers = [], {}
    for sentence in found:
        judgement = judgements.get(sentence)
        backing = _backing(sentence, judgement, list(map(judge.excerpt, marked[sentence])))
        numbers[sentence] = sorted({notes.add_near(each.source, each.quote) for each in backing})
        suffix = "".join(f"[{number}]" for number in numbers[sentence])
        if judgement and judgement.verdict in FLAGGED:
            suffix += f"[{judgement.verdict}]"
            brief = excerpt(sentence.wording, "", 80)
            notes.warn(f'"{brief}" is {judgement.verdict}: {judgement.reason}.')
        written.append(with_marks(sentence, suffix))
    citations = notes.citations()
    claims = [
        Claim(s.wording, j.verdict, [citations[n - 1] for n in numbers[s]], j.reason, s.line)
        for s in found
        if (j := judgements.get(s))
    ]
    return Cited("".join(written).strip(), citations, notes.warnings, claims)


def marked_by(sentence: Sentence, sources: Sequence[Passage]) -> list[Passage]:
    return [sources[n - 1] for n in dict.fromkeys(sentence.marks) if 1 <= n <= len(sources)]


def in_parallel(weigh: Callable[[_Item], Judgement], items: Iterable[_Item]) -> Iterator[Judgement]:
    """The model reads one pair on one core, so it takes several claims to keep the cores busy."""
    context = copy_context()  # which says when the question has been stopped
    with ThreadPoolExecutor(thread_name_prefix="claims") as threads:
        yield from threads.map(lambda item: context.copy().run(weigh, item), items)


def _backing(
    sentence: Sentence, judgement: Judgement | None, marked: Sequence[Excerpt]
) -> list[Statement]:
    """What to cite. A writer's mark stays unless the claim is better supported without it."""
    claim = plain(sentence.claim or sentence.text)
    code = spans(sentence.text)
    own = [each for source in marked for each in quoted(claim, ranked(claim, [source], code))]
    if judgement is None or judgement.verdict in FLAGGED:
        return own
    found = list(judgement.statements)
    covered = share(claim, " ".join(f"{each.source.heading} {each.text}" for each in found))
    if judgement.verdict == "unclear" and covered < ATTRIBUTED_SHARE:
        return own
    others = (each for each in own if all(each.source != other.source for other in found))
    return found + [each for each in others if share(claim, each.text) >= ATTRIBUTED_SHARE]


class Footnotes:
    """Numbers passages by first use, and gathers what is quoted from each."""

    def __init__(self, holds: Holds) -> None:
        self._holds = holds
        self._current: dict[Passage, bool] = {}
        self._notes: list[tuple[Passage, list[Passage]]] = []
        self.warnings: list[str] = []

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def is_current(self, passage: Passage) -> bool:
        if passage not in self._current:
            self._current[passage] = self._holds(passage)
        if not self._current[passage]:
            self.warn(f"{passage.path} changed during the question and is not cited. Ask again.")
        return self._current[passage]

    def has_changed(self, passage: Passage) -> bool:
        """Whether `is_current` has already found that it isn't."""
        return not self._current.get(passage, True)

    def add(self, passage: Passage, quotes: Sequence[Passage], longest: float = math.inf) -> int:
        """The number of a citation that holds the quotes and is at most `longest`, or a new one."""
        for number, (source, held) in enumerate(self._notes, 1):
            if source == passage and held[0].place == quotes[0].place:
                now, then = (len(_spanning(passage, q).text) for q in (held, [*held, *quotes]))
                if then <= max(now, longest):
                    held += quotes
                    return number
        self._notes.append((passage, list(quotes)))
        return len(self._notes)

    def add_near(self, passage: Passage, quote: Passage) -> int:
        return self.add(passage, [quote], math.inf if is_computed(passage) else LONGEST_QUOTE)

    def citations(self) -> list[Citation]:
        spans = [_spanning(passage, quotes) for passage, quotes in self._notes]
        return [
            Citation(
                number,
                span.path,
                span.first_line,
                span.last_line,
                span.text,
                span.place,
                span.url,
                span.origin,
            )
            for number, span in enumerate(spans, 1)
        ]


def _spanning(passage: Passage, quotes: Sequence[Passage]) -> Passage:
    """The shortest unbroken stretch of the passage that holds all the quotes."""
    lines = passage.lines(min(q.first_line for q in quotes), max(q.last_line for q in quotes))
    firsts = [q for q in quotes if q.first_line == lines.first_line]
    lasts = [q for q in quotes if q.last_line == lines.last_line]
    start = min(lines.text.index(quote.text) for quote in firsts)
    end = max(lines.text.rindex(quote.text) + len(quote.text) for quote in lasts)
    return replace(lines, text=lines.text[start:end], place=quotes[0].place)


def with_marks(claim: Sentence, suffix: str) -> str:
    """The claim with its marks before the final punctuation, or below a block of code."""
    if not suffix:
        return claim.text
    if claim.is_code:
        return f"{claim.text}\n{suffix}"
    body = claim.text.rstrip()
    ending = re.search(r"(?:\\?[.!?:]| ?\|)?$", body)
    assert ending is not None  # the pattern can match nothing
    return f"{body[: ending.start()].rstrip()} {suffix}{ending[0]}"
