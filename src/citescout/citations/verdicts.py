"""Judges whether a claim follows from some passages, by an exact signal and by entailment."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from citescout.citations import figures, names
from citescout.citations.assertions import asserted
from citescout.citations.claims import Sentence
from citescout.citations.language import is_english
from citescout.citations.premises import Statement, premise, quoted, ranked, share, within
from citescout.citations.scores import OVERRULES, Reading, Signals
from citescout.core.claim import FLAGGED, Verdict
from citescout.core.passage import Passage
from citescout.documents.sentences import plain
from citescout.evidence.previews import excerpt
from citescout.index.words import terms

Read = Callable[[str, str], Reading | None]
"""Gives the models a premise and a claim. `None` means that they are off, or can't be had."""

PREMISE = 650
"""Characters. The model's time grows with them, and it reads one premise for each claim."""
NARROW_PREMISE = 280
"""For a second reading before a claim is flagged, since a sentence nearby can mislead the model."""
LONGEST_CLAIM = 700
"""Characters. More wouldn't fit in the model beside its premise."""
UNRELATED = 0.15
"""Sources that have fewer of a claim's words than this are about something else."""

_NEGATION = re.compile(r"\b(?:no|not|never|none|cannot|without|unless|except|only)\b|n['’]t", re.I)
_PROPER_NOUN = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_NOT_SAID = "the source doesn't say this"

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

    def weigh(
        self, sentence: Sentence, marked: Sequence[Passage], pool: Sequence[Passage]
    ) -> Judgement:
        """By the passages that its writer marked, and failing that by the whole pool."""
        if not marked:
            return self.judge(sentence, pool)
        first = self.judge(sentence, marked)
        if first.verdict == "supported":
            return first
        closest = quoted(sentence.claim, ranked(sentence.claim, pool))
        lacked = self._lacking_names(sentence, marked) != self._lacking_names(sentence, pool)
        if not lacked and all(statement.source in marked for statement in closest):
            return first
        second = self.judge(sentence, pool)
        is_better = first.verdict == "unsupported" and second.verdict not in FLAGGED
        return second if second.verdict == "supported" or is_better else first

    def judge(self, sentence: Sentence, sources: Sequence[Passage]) -> Judgement:
        best = ranked(sentence.claim, sources)
        if not best:
            return Judgement("unsupported", "no source was found for it")
        case = _Case(sentence, best, self._known(sources))
        verdict, reason = _exactly(case) or self._by_meaning(case)
        return Judgement(verdict, reason, quoted(sentence.claim, within(best, PREMISE)))

    def _by_meaning(self, case: "_Case") -> _Ruling:
        claim, shown = case.sentence.claim, premise(within(case.best, PREMISE))
        if not (is_english(claim) and is_english(shown)):
            return "unclear", "only English can be judged"
        if len(claim) > LONGEST_CLAIM:
            return "unclear", "it is too long to judge"
        if self.read is None or (reading := self.read(shown, claim)) is None:
            return _by_words(case)
        lacks_figure = any(not figure.is_spelled for figure in case.lacking_figures)
        signals = Signals(reading, case.shared_words, lacks_figure, bool(case.lacking_nouns))
        if signals.verdict in FLAGGED:
            again = self.read(premise(within(case.best, NARROW_PREMISE)), claim)
            if again and again.entails > OVERRULES:
                signals = replace(signals, reading=again)
        if (verdict := signals.verdict) == "supported":
            return verdict, "it follows from the source"
        if verdict == "contradicted":
            return verdict, _conflict(case, figures.lacking(claim, case.best[0].text)) or (
                f'the source says "{excerpt(quoted(claim, case.best)[0].text, claim, 160)}"'
            )
        # The model learnt from sentences, and sees little support for a row or a bare item.
        is_excused = case.sentence.is_fragment and case.shared_words >= UNRELATED
        if verdict == "unsupported" and (lacks_figure or not is_excused):
            return verdict, case.gap or _NOT_SAID
        return "unclear", case.gap or "the source is close, but may not say all of this"

    def _lacking_names(self, sentence: Sentence, sources: Sequence[Passage]) -> list[names.Name]:
        return _Case(sentence, (), self._known(sources)).lacking_names

    def _known(self, sources: Sequence[Passage]) -> str:
        parts = (f"{source.heading}\n{source.text}" for source in sources)
        return "\n\n".join([*parts, self.question])


@dataclass(frozen=True)
class _Case:
    """A claim beside its sources."""

    sentence: Sentence
    best: Sequence[Statement]
    known: str
    """All of the sources' text."""

    @cached_property
    def lacking_names(self) -> list[names.Name]:
        return names.lacking(self.sentence.text, self.known, is_code=self.sentence.is_code)

    @cached_property
    def lacking_figures(self) -> list[figures.Figure]:
        prose = asserted(names.without_code(self.sentence.text))
        return figures.lacking(prose, plain(self.known))

    @cached_property
    def lacking_nouns(self) -> list[str]:
        held = set(terms(self.known))
        nouns = _PROPER_NOUN.findall(asserted(self.sentence.text))
        return [noun for noun in nouns if not held.issuperset(terms(noun))]

    @cached_property
    def shared_words(self) -> float:
        return share(self.sentence.claim, self.known)

    @property
    def gap(self) -> str:
        """Names something that the sources lack, if a person could look for it."""
        absent = [
            *(figure.with_unit for figure in self.lacking_figures),
            *(f"`{name.text}`" for name in self.lacking_names),
            *self.lacking_nouns,
        ]
        return f"the source doesn't mention {absent[0]}" if absent else ""


def _exactly(case: _Case) -> _Ruling | None:
    """The verdict, where it takes no model to reach one."""
    if absent := case.lacking_names:
        reason = f"the source doesn't mention `{absent[0].text}`"
        if absent[0].is_fixed or case.sentence.is_code:
            return "unsupported" if absent[0].is_fixed else "unclear", reason
    if case.sentence.is_code:
        return "supported", "every name in the code is in the source"
    if reason := _conflict(case, case.lacking_figures):
        return "contradicted", reason
    if any(_bare(case.sentence.claim) == _bare(asserted(each.text)) for each in case.best[:3]):
        return "supported", "the source says so word for word"
    return None


def _by_words(case: _Case) -> _Ruling:
    """What can be said with no model, which is little unless the words are all or none the same."""
    if any(not figure.is_spelled for figure in case.lacking_figures):
        return "unsupported", case.gap
    if case.shared_words < UNRELATED:
        return "unsupported", _NOT_SAID
    claim, closest = case.sentence.claim, case.best[0]
    agrees = len(_NEGATION.findall(claim)) == len(_NEGATION.findall(closest.text))
    if agrees and share(claim, premise([closest])) == 1:
        return "supported", "one sentence of the source has all of its words"
    return "unclear", case.gap or "it takes the entailment model to judge this"


def _conflict(case: _Case, lacking: Sequence[figures.Figure]) -> str:
    for figure, statement in product(lacking, case.best[:2]):
        if rival := figures.rival(figure, case.sentence.claim, statement.text):
            return f"the source says {rival.with_unit}, not {figure.with_unit}"
    return ""


def _bare(text: str) -> str:
    """Symbols stay, since `>=` isn't `<=`."""
    return re.sub(r"[\"“”]", "", text).casefold().strip(" .!。")
