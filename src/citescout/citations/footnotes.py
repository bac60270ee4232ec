"""Ties an answer to quotes that stand in the files as they are now."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from citescout.citations.claims import Claim, claims
from citescout.core.answer import Citation
from citescout.core.passage import Passage
from citescout.documents.sentences import statements
from citescout.evidence.previews import excerpt
from citescout.index.words import key_terms, terms

UNSUPPORTED = "[unsupported]"
SUPPORTED_SHARE = 0.6
"""How many of an unmarked claim's words a passage must hold to be given as its source."""
UNRELATED_SHARE = 0.15
"""Below this, the passage that a writer marked is not taken on trust."""

Holds = Callable[[Passage], bool]
"""Whether a passage's text is in its file now."""


@dataclass(frozen=True)
class Cited:
    text: str
    citations: list[Citation]
    warnings: list[str]
    doubtful: bool = False
    """Whether a third or more of the claims have nothing behind them."""


def cite_written(
    answer: str, sources: Sequence[Passage], others: Sequence[Passage], holds: Holds
) -> Cited:
    """Check a model's answer, in which `[n]` means `sources[n - 1]`.

    A claim with no good mark is attributed to the passage that says it, among the sources and the
    `others`, or else flagged.
    """
    notes = Footnotes(holds)
    pool = [*sources, *(passage for passage in others if passage not in sources)]
    written, weighed, unsupported = [], 0, 0
    for claim in claims(answer, sources):
        for number in claim.marks:
            if not 1 <= number <= len(sources):
                notes.warn(f"Removed the mark [{number}], which points at no passage.")
        marked = [sources[n - 1] for n in claim.marks if 1 <= n <= len(sources)]
        backing = [passage for passage in marked if notes.is_current(passage)]
        asserts = _asserts_something(claim)
        if asserts and _share(claim.text, backing) < UNRELATED_SHARE:
            found = [p for p in _saying(claim.text, pool) if notes.is_current(p)][:1]
            if backing and not found:
                notes.warn(f"The cited passage shares few words with: {_brief(claim)}")
            backing = found or backing
        marks = {notes.add(passage, _best_quotes(claim.text, passage)) for passage in backing}
        suffix = "".join(f"[{number}]" for number in sorted(marks))
        if asserts and not marks:
            notes.warn(f"Nothing found supports: {_brief(claim)}")
            suffix = UNSUPPORTED
            unsupported += 1
        weighed += asserts or bool(marks)
        written.append(with_marks(claim, suffix))
    doubtful = unsupported > 0 and unsupported * 3 >= weighed
    return Cited("".join(written).strip(), notes.citations(), notes.warnings, doubtful)


class Footnotes:
    """Numbers passages by first use, and gathers what is quoted from each."""

    def __init__(self, holds: Holds) -> None:
        self._holds = holds
        self._current: dict[Passage, bool] = {}
        self._quotes: dict[Passage, list[Passage]] = {}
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

    def add(self, passage: Passage, quotes: Sequence[Passage]) -> int:
        self._quotes.setdefault(passage, []).extend(quotes)
        return list(self._quotes).index(passage) + 1

    def citations(self) -> list[Citation]:
        spans = [_spanning(passage, quotes) for passage, quotes in self._quotes.items()]
        return [
            Citation(number, span.path, span.first_line, span.last_line, span.text, span.place)
            for number, span in enumerate(spans, 1)
        ]


def _spanning(passage: Passage, quotes: Sequence[Passage]) -> Passage:
    """The shortest unbroken stretch of the passage that holds all the quotes."""
    lines = passage.lines(min(q.first_line for q in quotes), max(q.last_line for q in quotes))
    firsts = [q for q in quotes if q.first_line == lines.first_line]
    lasts = [q for q in quotes if q.last_line == lines.last_line]
    start = min(lines.text.index(quote.text) for quote in firsts)
    end = max(lines.text.rindex(quote.text) + len(quote.text) for quote in lasts)
    return replace(lines, text=lines.text[start:end])


def _best_quotes(claim: str, passage: Passage) -> list[Passage]:
    """The fewest statements of the passage, up to three, that hold most of the claim's words."""
    candidates = statements(passage) or [passage]
    candidates = [s for s in candidates if not s.text.startswith("#")] or candidates
    wanted = set(key_terms(claim))
    chosen: list[Passage] = []
    while len(chosen) < 3:
        best = max(candidates, key=lambda s: len(wanted.intersection(terms(s.text))))
        gained = wanted.intersection(terms(best.text))
        if chosen and len(gained) < 2:
            break
        chosen.append(best)
        wanted -= gained
    return chosen


def _saying(claim: str, passages: Sequence[Passage]) -> list[Passage]:
    """Passages that hold most of the claim's words and all of its figures, best first."""
    figures = set(re.findall(r"\d+", re.sub(r"^\s*\d+[.)] ", "", claim)))
    shares = {
        passage: _share(claim, [passage])
        for passage in passages
        if figures <= set(re.findall(r"\d+", f"{passage.heading} {passage.text}"))
    }
    return sorted((p for p in shares if shares[p] >= SUPPORTED_SHARE), key=lambda p: -shares[p])


def _share(claim: str, passages: Sequence[Passage]) -> float:
    wanted = set(key_terms(claim))
    held = {term for passage in passages for term in terms(f"{passage.heading} {passage.text}")}
    return len(wanted & held) / len(wanted) if wanted else 0.0


def _asserts_something(claim: Claim) -> bool:
    """Headings, lead-ins, table rules and a bare "Yes." need no source."""
    text = claim.text.strip()
    if text.startswith("#") or text.rstrip("*").endswith((":", "?")):
        return False
    return len(key_terms(text)) >= 3 or bool(re.search(r"\d.*\w|\w.*\d", text))


def with_marks(claim: Claim, suffix: str) -> str:
    """The claim with its marks before the final punctuation, or below a block of code."""
    if not suffix:
        return claim.text
    if claim.is_code:
        return f"{claim.text}\n{suffix}"
    body = claim.text.rstrip()
    ending = re.search(r"(?:\\?[.!?:]| ?\|)?$", body)
    assert ending is not None  # the pattern can match nothing
    return f"{body[: ending.start()].rstrip()} {suffix}{ending[0]}"


def _brief(claim: Claim) -> str:
    return f'"{excerpt(claim.text, "", 80)}"'
