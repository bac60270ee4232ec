"""Judges whether passages answer a question. Refusing one that they do is the worse error.

The cross-encoder was trained on short questions of fact that one paragraph of prose answers. Its
logit is trusted for those. It runs far lower for right answers to anything else: chained or long
questions, people's tasks in their own words, and manuals, notes, tables and code.
"""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from citescout.core.answer import Status
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.formats.kinds import is_source
from citescout.documents.readable import readable
from citescout.documents.structure.blocks import Block
from citescout.evidence.word_overlap import by_word_overlap
from citescout.library import Library
from citescout.planning.questions import Topic, parts
from citescout.text.words import holds_phrase, verbatim

_READ = 5
_READ_WHOLE = 1500
"""Characters."""
_BLOCK_ALONE = 3.0
"""A block that was picked for its words scores this much higher, whether it answers or not."""
_COVERED = 0.8
_PLAIN_ANSWER = 7.0
"""The logit from which a passage needs no second opinion."""
_LIKELY_ANSWER = 2.0
_UNRELATED = -7.5
_FOREIGN_SHARE = 0.3
"""When this much of a question is words that no document uses, it is about something else."""
_BAR_FOR_A_FACT, _BAR_FOR_A_TASK, _BAR_IN_A_MANUAL, _LOWEST_BAR = 1.5, -3.0, -8.5, -10.5
_BAR_FOR_YES_OR_NO, _BAR_FOR_A_FOLLOW_UP, _BAR_FOR_A_REMARK = -3.0, -6.5, -9.0
_SHORT_QUESTION = 14
_TERSE = 300
"""Characters. Passages shorter than this, on average, are notes rather than prose."""
_PERSONAL = re.compile(r"\b(?:i|my|we|our|you)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?:^|[.?] )(?:is|are|do|does|did|can|could|will|was|were|has|have|should)\b.*\?", re.I
)
_LINK = re.compile(r"(?<=\w\w\w )(?:where|which|whose|who|that|when)\b|(?<=\w{5})['’]s\b")


def settles(library: Library, question: str, passage: Passage, *, strictly: bool = False) -> bool:
    """Whether the passage holds the question's words or reads as its answer; `strictly`, both."""
    covers = Topic.of(library, question).covered_by(passage) >= _COVERED
    logits = library.relevance(question, [readable(passage)])
    convinces = logits is not None and logits[0] >= _PLAIN_ANSWER
    if strictly:
        return covers and convinces and not parts(library, question)
    return covers or convinces


def answerability(
    library: Library, question: str, evidence: Sequence[Passage], blocks: Sequence[Passage] = ()
) -> Status:
    """`partial` where the evidence is doubtful, or answers only some of the question's parts.

    The cross-encoder reads only the start of a long passage, so give its likeliest `blocks` too.
    """
    if not evidence:
        return "not_found"
    topic, pieces = Topic.of(library, question), parts(library, question)
    excerpts = list(map(library.reader.excerpt, evidence))
    evidence = [each.as_read for each in excerpts]
    leading, excerpts = evidence[:_READ], excerpts[:_READ]
    if library.relevance(question, []) is None:
        is_fact = _bar(question, excerpts) > 0
        return by_word_overlap(library, question, pieces, evidence, is_fact=is_fact)
    long = [passage for passage in evidence if len(passage.text) > _READ_WHOLE]
    unread = [block for block in blocks if any(map(block.overlaps, long))]
    logit = max(_best_logit(library, q, leading) for q in {question, topic.corrected(question)})
    if unread:
        logit = max(logit, _best_logit(library, question, unread) - _BLOCK_ALONE)
    by_part = [_best_logit(library, part, _closest(library, part, evidence)) for part in pieces]
    best, coverage = max([logit, *by_part]), max(map(topic.covered_by, leading))

    if best < _UNRELATED and topic.share(topic.unknown) >= _FOREIGN_SHARE:
        return "not_found"
    is_hard = _is_hard_to_read(topic, question, excerpts[:2])
    if best - 2 * (1 - coverage) < _bar(question, excerpts) and not is_hard:
        return "not_found"
    if logit >= _PLAIN_ANSWER or (is_hard and topic.covered_by(*leading[:2]) >= _COVERED):
        return "answered"
    return "answered" if min(by_part, default=logit) >= _LIKELY_ANSWER else "partial"


def is_short_question_to_a_manual(question: str, blocks: Iterable[Block]) -> bool:
    """Long and chained questions score low even beside their answers."""
    is_short = len(question.split()) <= _SHORT_QUESTION and not _LINK.search(question)
    return is_short and any(block.has_code for block in blocks)


def _is_hard_to_read(topic: Topic, question: str, excerpts: Sequence[Excerpt]) -> bool:
    """Whether a low logit says little: the match is to the letter, or in code or a table."""
    tables = [each.as_read for each in excerpts if each.has_rows]
    return (
        any(holds_phrase(excerpts[0].text, phrase) for phrase in verbatim(question))
        or any(is_source(each.passage.path) for each in excerpts)
        or topic.covered_by(*tables) >= 0.6
    )


def _bar(question: str, excerpts: Sequence[Excerpt]) -> float:
    """The least support to expect of an answer. No one passage answers a chained question."""
    links, extra_words = len(_LINK.findall(question)), max(0, len(question.split()) - 12)
    bars = [max(_LOWEST_BAR, _BAR_FOR_A_FACT - 5 * links - 0.8 * extra_words)]
    if _PERSONAL.search(question):
        bars.append(_BAR_FOR_A_TASK)
    if _YES_OR_NO.search(question):
        bars.append(_BAR_FOR_YES_OR_NO)
    if question.rstrip().endswith((".", "!")):
        bars.append(_BAR_FOR_A_REMARK)
    if question.endswith(")"):  # as a follow-up does, with what it borrowed from the thread
        bars.append(_BAR_FOR_A_FOLLOW_UP)
    has_code = any(block.has_code for each in excerpts for block in each.blocks)
    if has_code or fmean(len(readable(each.passage)) for each in excerpts) < _TERSE:
        bars.append(_BAR_IN_A_MANUAL)
    return min(bars)


def _closest(library: Library, part: str, evidence: Sequence[Passage]) -> list[Passage]:
    return sorted(evidence, key=Topic.of(library, part).covered_by, reverse=True)[:2]


def _best_logit(library: Library, query: str, passages: Sequence[Passage]) -> float:
    return max(library.relevance(query, [readable(p) for p in passages]) or [_UNRELATED])
