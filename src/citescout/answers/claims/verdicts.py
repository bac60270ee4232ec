"""Judges whether a claim follows from some passages, by an exact signal and by entailment."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from citescout.answers.claims.assertions import asserted, without_label
from citescout.answers.claims.case import UNRELATED, Case
from citescout.answers.claims.premises import Statement, premise, quoted, share, within
from citescout.answers.claims.scores import CONTRADICTED, OVERRULES, SAME_SUBJECT, Reading, Signals
from citescout.answers.claims.sentences import Sentence
from citescout.core.claim import FLAGGED, Verdict
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.text.languages import ENGLISH, language_of

Read = Callable[[str, str], Reading | None]
"""Gives the models a premise and a claim. `None` means that they are off, or can't be had."""

PREMISE = 650
"""Characters. The model's time grows with them, and it reads one premise for each claim."""
NARROW_PREMISE = 280
"""For a second reading before a claim is flagged, since a sentence nearby can mislead the model."""
LONGEST_CLAIM = 700
"""Characters. More wouldn't fit in the model beside its premise."""
SHORTEST_PART = 4
"""Words. A shorter part of a sentence says too little to be judged alone."""

_NEGATION = re.compile(r"\b(?:no|not|never|none|cannot|without|unless|except|only)\b|n['’]t", re.I)
_CLAUSE_BREAK = re.compile(r"(?:;|, (?:and|but|while)|; and) (?=[^`]*(?:`[^`]*`[^`]*)*$)")

_Ruling = tuple[Verdict, str]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    statements: Sequence[Statement] = ()
    """Those that a person should read to see for themselves."""


@dataclass(frozen=True)
class Judge:
    read: Read | None = None
    question: str = ""
    """A name or a figure that the asker gave is no invention, though the sources lack it."""
    is_searched: bool = False
    """Whether a search chose the sources, which may then be about something else."""
    excerpt: Callable[[Passage], Excerpt] = Excerpt.alone
    """Gives a source's blocks, with the labels that they have in its file."""

    def case(self, sentence: Sentence, sources: Sequence[Passage]) -> Case:
        return Case(sentence, list(map(self.excerpt, sources)), self.question)

    def weigh(
        self, sentence: Sentence, marked: Sequence[Passage], pool: Sequence[Passage]
    ) -> Judgement:
        """By the passages that its writer marked, and failing that by the whole pool."""
        if not marked:
            return self.judge(sentence, pool)
        first = self.judge(sentence, marked)
        if first.verdict == "supported":
            return first
        own, whole = (self.case(sentence, each) for each in (marked, pool))
        closest = quoted(sentence.claim, whole.best)
        lacked = own.lacking_names != whole.lacking_names
        if not lacked and all(statement.source in marked for statement in closest):
            return first
        second = self.judge(sentence, pool)
        is_better = first.verdict == "unsupported" and second.verdict not in FLAGGED
        return second if second.verdict == "supported" or is_better else first

    def judge(self, sentence: Sentence, sources: Sequence[Passage]) -> Judgement:
        case = self.case(sentence, sources)
        if not case.best:
            return Judgement("unsupported", "no source was found for it")
        verdict, reason = _exactly(case) or self._by_meaning(case)
        return Judgement(verdict, reason, quoted(sentence.claim, within(case.best, PREMISE)))

    def _by_meaning(self, case: Case) -> _Ruling:
        claim, shown = case.sentence.claim, premise(within(case.best, PREMISE))
        if {language_of(claim), language_of(shown)} != {ENGLISH}:
            return "unclear", "only English can be judged"
        if len(claim) > LONGEST_CLAIM:
            return "unclear", "it is too long to judge"
        if self.read is None or (reading := self.read(shown, claim)) is None:
            return _by_words(case)
        signals = Signals(reading, case.shared_words, case.lacks_figure, bool(case.lacking_nouns))
        again = None
        if signals.verdict in FLAGGED:
            again = self.read(premise(within(case.best, NARROW_PREMISE)), claim)
            if again and again.entails > OVERRULES:
                signals = replace(signals, reading=again)
        if (verdict := signals.verdict) == "supported":
            return verdict, "it follows from the source"
        if case.is_only_code:
            return "unclear", "the source has these names, but may not give them this use"
        is_doubted = verdict == "unclear" or _misleads_model(case, verdict, again)
        if self.is_searched and verdict == "contradicted" and not _is_met_squarely(case):
            is_doubted = True
        if is_doubted or self._passes_in_parts(case):
            return "unclear", case.gap or "the source is close, but may not say all of this"
        if verdict == "unsupported":
            return verdict, case.gap or case.unsaid
        return verdict, case.conflict(case.misplaced_figures) or case.disagreement

    def _passes_in_parts(self, case: Case) -> bool:
        """Whether it is only the way in which a claim is put together that the model objects to.

        It takes a label such as "No `uv run`:" for a denial, and can't join two passages.
        """
        whole = case.sentence
        text = without_label(whole.text)
        is_joined = len({each.source for each in quoted(whole.claim, case.best)}) > 1
        parts = _CLAUSE_BREAK.split(text) if is_joined else [text]
        if parts == [whole.text] or any(len(part.split()) < SHORTEST_PART for part in parts):
            return False
        sources = [each.passage for each in case.sources]
        judged = (self.judge(Sentence(part, claim=asserted(part)), sources) for part in parts)
        return all(judgement.verdict not in FLAGGED for judgement in judged)


def _exactly(case: Case) -> _Ruling | None:
    """The verdict, where it takes no model to reach one."""
    if absent := case.lacking_names:
        reason = f"the source doesn't mention `{absent[0].text}`"
        if absent[0].is_fixed or case.sentence.is_code:
            return "unsupported" if absent[0].is_fixed else "unclear", reason
    if case.sentence.is_code:
        return "supported", "every name in the code is in the source"
    if reason := case.conflict(case.lacking_figures):
        return "contradicted", reason
    if any(_bare(case.sentence.claim) == _bare(asserted(each.text)) for each in case.best[:3]):
        return "supported", "the source says so word for word"
    return None


def _misleads_model(case: Case, verdict: Verdict, again: Reading | None) -> bool:
    """Whether the claim is of a kind that the model flags though it is true."""
    if case.lacks_figure:
        return False
    if verdict == "unsupported":
        # The model learnt from sentences, and sees little support for a row or a bare item.
        return case.sentence.is_fragment and case.shared_words >= UNRELATED
    if case.conflict(case.misplaced_figures):
        return case.has_figure_elsewhere
    # Two values of one option look like a contradiction, so with code both readings must see it.
    is_unconfirmed = bool(case.code and again and again.contradicts <= CONTRADICTED)
    return is_unconfirmed or case.uses_askers_name


def _is_met_squarely(case: Case) -> bool:
    """Whether one sentence of the sources is about the same thing, and so could deny it."""
    return any(
        share(case.sentence.claim, premise([each])) >= SAME_SUBJECT for each in case.best[:2]
    )


def _by_words(case: Case) -> _Ruling:
    """What can be said with no model, which is little unless the words are all or none the same."""
    if case.lacks_figure:
        return "unsupported", case.gap
    if case.shared_words < UNRELATED:
        return "unsupported", case.unsaid
    claim, closest = case.sentence.claim, case.best[0]
    agrees = len(_NEGATION.findall(claim)) == len(_NEGATION.findall(closest.text))
    if agrees and share(claim, premise([closest])) == 1:
        return "supported", "one sentence of the source has all of its words"
    return "unclear", case.gap or "it takes the entailment model to judge this"


def _bare(text: str) -> str:
    """Symbols stay, since `>=` isn't `<=`."""
    return re.sub(r"[\"“”]", "", text).casefold().strip(" .!。")
