"""Judges the quotations themselves. `answered` means that we would bet on them."""

from collections.abc import Sequence

from citescout.answers.quoting.candidates import is_counter_example
from citescout.answers.quoting.quotes import Candidate
from citescout.answers.quoting.scoring import Scored
from citescout.core.answer import Status
from citescout.documents.formats.kinds import is_source
from citescout.evidence.answerability import is_short_question_to_a_manual
from citescout.planning.questions import Topic
from citescout.text.words import holds_phrase, parse

_UNRELATED = -6.0
"""The logit under which a part's best candidate is left out. The part often only sets the scene."""
_FAIR = -2.0
_FAINT, _WEAK = -3.0, 0.5
_THEIR_WORDS = 0.5
_PLAIN = 7.0
_STANDS_OUT, _BLENDS_IN = 0.45, 0.3
"""How far the best candidate leads those of other sections. Where the docs don't say, many pages
are about equally near, however high the cross-encoder rates them."""


def answers_part(ranking: Sequence[Scored]) -> bool:
    return ranking[0].logit is None or ranking[0].logit >= _UNRELATED


def status_of(
    question: str,
    topic: Topic,
    likelihood: Status,
    whole: Sequence[Scored],
    by_part: Sequence[Sequence[Scored]],
    chosen: Sequence[Candidate],
) -> Status:
    """`likelihood` is what `answerability` made of the evidence as a whole."""
    best, lead = whole[0], _lead(whole)
    shows_only_the_wrong_way = all(
        is_counter_example(b.core.blocks) and not b.after for b in chosen
    )
    if shows_only_the_wrong_way or _is_another_record(question, chosen):
        return "partial"
    if best.logit is None or is_source(best.candidate.words.path):
        return likelihood
    if by_part:
        logits = [ranking[0].logit or 0.0 for ranking in by_part]
        return "answered" if min(logits) >= _FAIR else "partial"
    if best.candidate.core.is_row:
        return likelihood
    stretches = [each.candidate.words for each in whole]
    # In other words than the docs', even the right candidate is weak. In theirs, it wouldn't be.
    is_in_their_words = not topic.unknown and topic.covered_by(*stretches[:3]) >= _THEIR_WORDS
    is_vague = _FAINT <= best.logit < _WEAK and lead < _BLENDS_IN
    blocks = (block for each in whole for block in each.candidate.core.blocks)
    if is_vague and is_in_their_words and is_short_question_to_a_manual(question, blocks):
        return "not_found"
    is_sure = best.logit >= _PLAIN or (lead >= _STANDS_OUT and best.logit >= _FAIR)
    return "answered" if is_sure else "partial"


def _lead(ranking: Sequence[Scored]) -> float:
    def section(each: Scored) -> tuple[str, str]:
        return each.candidate.words.path, each.candidate.words.heading

    others = (each.score for each in ranking if section(each) != section(ranking[0]))
    return ranking[0].score - max(others, default=-float("inf"))


def _is_another_record(question: str, chosen: Sequence[Candidate]) -> bool:
    """Whether rows answer a question about `ORD-0042`, and none of them has it."""
    numbered = [name for name in parse(question).compounds if any(map(str.isdigit, "".join(name)))]
    text = "\n".join(f"{b.words.path} {b.words.heading} {b.core.text}" for b in chosen)
    return chosen[0].core.is_row and not all(holds_phrase(text, name) for name in numbered)
