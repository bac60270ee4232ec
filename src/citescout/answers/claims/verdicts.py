"""Judges whether a claim follows from some passages: by what is exact, and else by one score."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from citescout.answers.claims import remarks, scores
from citescout.answers.claims.comparison import UNRELATED, Comparison
from citescout.answers.claims.models import Models
from citescout.answers.claims.premises import (
    Statement,
    premise,
    quoted,
    share,
    statements_of,
    within,
)
from citescout.answers.claims.readings import Reading
from citescout.answers.claims.results import by_results
from citescout.answers.claims.scores import Signals
from citescout.answers.claims.sentences import Sentence
from citescout.core.claim import FLAGGED, Verdict
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.evidence.tables import Computed
from citescout.text.languages import ENGLISH, language_of
from citescout.text.words import key_words

PREMISE, NARROW_PREMISE = 650, 280
"""Characters, at the first reading and at the second. The model's time grows with them."""
LONGEST_CLAIM = 700
"""Characters. More wouldn't fit in the model beside its premise."""
PLAIN = 3.0
"""The log-odds from which the entailment model is in no doubt."""
SAME_SUBJECT = 0.5
"""The share of a claim's words that a source needs to contradict it, and not just differ."""
FOREIGN, TOO_LONG = "only English can be judged", "it is too long to judge"
REMARK = "it reads as a remark, and not as a claim"

_RUN_IN_LABEL = re.compile(r"^(?:\S+ ){0,3}\S+(?::| [-–—]) (?=(?:\S+ ){3})")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    statements: Sequence[Statement] = ()
    """Those that a person should read to see for themselves."""
    signals: Signals | None = None
    """What the score was made of, if the score decided."""
    is_computed: bool = False
    """Whether the result of a query decided, which no other source can overrule."""

    def counts_for(self, sentence: Sentence) -> bool:
        return self.verdict in FLAGGED or not sentence.is_title


@dataclass(frozen=True)
class Judge:
    models: Callable[[], Models | None] = lambda: None
    """Called only when they are needed. `None` means that they are off, or can't be had."""
    question: str = ""
    """A name or a figure that the asker gave is no invention, though the sources lack it."""
    excerpt: Callable[[Passage], Excerpt] = Excerpt.alone
    """Gives a source's blocks, with the labels that they have in its file."""
    computed: Callable[[Passage], Computed | None] = lambda source: None
    """Gives the result that a source shows, if it shows one."""

    def compare(self, sentence: Sentence, sources: Sequence[Passage]) -> Comparison:
        return Comparison(sentence, list(map(self.excerpt, sources)), self.question)

    def asserted(self, sentence: Sentence) -> Sentence:
        """Without the remarks that open it, or that are all of its code's lead-in."""
        if not sentence.is_code:
            return replace(sentence, claim=remarks.without_opening(sentence.claim, self._is_remark))
        lead_in = remarks.without_opening(sentence.lead_in, self._is_remark)
        is_empty = len(key_words(lead_in)) < 2 or self._is_remark(lead_in.rstrip(":"))
        return replace(sentence, lead_in="" if is_empty else lead_in)

    def weigh(
        self, sentence: Sentence, marked: Sequence[Passage], pool: Sequence[Passage]
    ) -> Judgement:
        """By the passages that its writer marked, and failing that by the whole pool."""
        if not marked:
            return self.judge(sentence, pool)
        first = self.judge(sentence, marked)
        if first.verdict == "supported" or first.is_computed or not first.counts_for(sentence):
            return first
        own, whole = (self.compare(self.asserted(sentence), each) for each in (marked, pool))
        closest = quoted(whole.claim, whole.best)
        lacked = own.lacking_names != whole.lacking_names
        if not lacked and all(statement.source in marked for statement in closest):
            return first
        second = self.judge(sentence, pool)
        is_better = first.verdict == "unsupported" and second.verdict not in FLAGGED
        return second if second.verdict == "supported" or is_better else first

    def judge(self, sentence: Sentence, sources: Sequence[Passage]) -> Judgement:
        comparison = self.compare(self.asserted(sentence), sources)
        claim = comparison.sentence.claim
        exact = _by_what_is_exact(comparison)
        if sentence.is_title and not self._is_false_title(comparison):
            return Judgement("unclear", "it only names what follows")
        if computed := self._by_results(comparison):
            return computed
        judgement = exact or self._by_meaning(comparison)
        # A remark needs no source, but only one that denies can name what the sources lack.
        may_be_remark = remarks.is_denial(claim) or not (exact or comparison.lacks_figure)
        is_in_doubt = judgement.verdict != "supported" and not sentence.is_code
        if is_in_doubt and may_be_remark and self._asserts_nothing(comparison, judgement):
            return Judgement("unclear", REMARK)
        statements = quoted(comparison.claim, within(comparison.best, PREMISE))
        return replace(judgement, statements=statements)

    def _by_results(self, comparison: Comparison) -> Judgement | None:
        results = {s: own for s in comparison.sources if (own := self.computed(s.passage))}
        readings = {source: Reading(comparison, found) for source, found in results.items()}
        has_others = len(readings) < len(comparison.sources)
        if not readings or not (found := by_results([*readings.values()], has_others=has_others)):
            return None
        used = [source for source, each in readings.items() if each.is_drawn_on] or [*readings][-1:]
        return Judgement(*found, [statements_of(source)[0] for source in used], is_computed=True)

    def _is_false_title(self, comparison: Comparison) -> bool:
        """It needs no support, so it takes a wrong name, a wrong amount or a plain denial."""
        if not comparison.best:
            return False
        lacks_amount = any(figure.measure for figure in comparison.lacking_figures)
        if comparison.invented_name or comparison.changed_figure or lacks_amount:
            return True
        if len(comparison.claim.split()) < 3 or comparison.shared_words < SAME_SUBJECT:
            return False
        signals = self._by_meaning(comparison).signals
        return signals is not None and signals.contradicts > PLAIN

    def _is_remark(self, text: str) -> bool:
        models = self.models() if language_of(text) == ENGLISH else None
        return models is not None and models.remark_odds(text) > 0

    def _asserts_nothing(self, comparison: Comparison, judgement: Judgement) -> bool:
        """The more of its words the sources have, the plainer a remark it must be."""
        claim, bar = comparison.sentence.claim, 3 * comparison.shared_words - 2
        if language_of(claim) != ENGLISH or (models := self.models()) is None:
            return False
        if models.remark_odds(claim) > bar:
            return True
        is_at_stake = judgement.verdict in FLAGGED and remarks.is_denial(claim)
        return is_at_stake and models.read(claim, remarks.MISSING).entails > max(0.5, bar + 1.5)

    def _by_meaning(self, comparison: Comparison) -> Judgement:
        shown = premise(within(comparison.best, PREMISE))
        if {language_of(comparison.hypothesis), language_of(shown)} != {ENGLISH}:
            return Judgement("unclear", FOREIGN)
        if len(comparison.hypothesis) > LONGEST_CLAIM:
            return Judgement("unclear", TOO_LONG)
        if (models := self.models()) is None:
            return _by_words(comparison)
        signals = _signals(comparison, models)
        return replace(_by_score(comparison, signals), signals=signals)


def _by_what_is_exact(comparison: Comparison) -> Judgement | None:
    """The verdict, where it takes no model to reach one."""
    sentence = comparison.sentence
    if not comparison.best:
        return Judgement("unsupported", "no source was found for it")
    if name := comparison.invented_name:
        return Judgement("unsupported", f"the source doesn't mention `{name}`")
    if reason := comparison.changed_figure:
        return Judgement("contradicted", reason)
    if (mix_up := comparison.misplaced_value).is_between_cells and mix_up.is_plain:
        return Judgement("contradicted", mix_up.reason)
    if sentence.is_code and not comparison.is_copied:
        if line := comparison.reordered_line:
            return Judgement("contradicted", f"the source says `{line}`")
        return Judgement("unclear", comparison.gap or "the source has these names in another order")
    if comparison.is_copied and not sentence.lead_in:
        return Judgement("supported", "the source says so word for word")
    return None


def _signals(comparison: Comparison, models: Models) -> Signals:
    claim, best = comparison.hypothesis, comparison.best
    first = again = models.read(premise(within(best, PREMISE)), claim)
    if first.entails < PLAIN and (comparison.code or _RUN_IN_LABEL.match(claim)):
        again = models.read(premise(within(best, NARROW_PREMISE)), _RUN_IN_LABEL.sub("", claim))
    return Signals(
        entails=first.entails,
        entails_again=again.entails,
        contradicts=max(0.0, min(first.contradicts, again.contradicts)),
        relevance=0.0 if comparison.code else first.relevance,
        length=math.log1p(len(claim.split())),
        flips_denial=remarks.is_denial(claim) != remarks.is_denial(best[0].text),
        lacks_figure=comparison.lacks_figure,
        lacks_proper_noun=comparison.shared_words * bool(comparison.lacking_nouns),
        misplaced_value=comparison.shared_words * comparison.misplaced_value.lead,
    )


def _by_score(comparison: Comparison, signals: Signals) -> Judgement:
    """The score alone decides whether a claim is flagged. The rest only words the reason."""
    score, mix_up = scores.support(signals), comparison.misplaced_value
    if score > scores.SUPPORTED:
        return Judgement("supported", "it follows from the source")
    if score > scores.FLAGGED:
        return Judgement("unclear", comparison.gap or "the source may not say all of this")
    if mix_up.is_plain:
        return Judgement("contradicted", mix_up.reason)
    if signals.contradicts > 0 and comparison.shared_words >= SAME_SUBJECT:
        return Judgement("contradicted", comparison.disagreement)
    return Judgement("unsupported", comparison.gap or comparison.unsaid)


def _by_words(comparison: Comparison) -> Judgement:
    """What can be said with no model, which is little unless the words are all or none the same."""
    if comparison.lacks_figure:
        return Judgement("unsupported", comparison.gap)
    if comparison.shared_words < UNRELATED and comparison.sentence.marks:
        return Judgement("unsupported", comparison.unsaid)
    claim, closest = comparison.hypothesis, comparison.best[0]
    agrees = len(remarks.NEGATION.findall(claim)) == len(remarks.NEGATION.findall(closest.text))
    if agrees and share(claim, premise([closest])) == 1 and not comparison.misplaced_value.is_plain:
        return Judgement("supported", "one sentence of the source has all of its words")
    return Judgement("unclear", comparison.gap or "it takes the entailment model to judge this")
