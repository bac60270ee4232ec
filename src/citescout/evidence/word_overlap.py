"""Judges whether passages answer a question where the English cross-encoder can't read them."""

from collections.abc import Sequence

from citescout.core.answer import Status
from citescout.core.passage import Passage
from citescout.documents.formats.kinds import is_source
from citescout.documents.readable import readable
from citescout.library import Library
from citescout.planning.questions import Topic, terms_of
from citescout.text.languages import is_foreign_to
from citescout.text.words import is_latin

_READ = 5
_PER_WORDS = 8.0
"""What holding all of a question's words is worth, in the multilingual cross-encoder's logits."""
_BARS, _BARS_ACROSS_LANGUAGES = (1.5, 6.0), (-2.5, 2.0)
"""The support below which a question is refused, and that from which its answer is sure."""


def by_word_overlap(
    library: Library,
    question: str,
    pieces: Sequence[str],
    evidence: Sequence[Passage],
    *,
    is_fact: bool,
) -> Status:
    """By how many of the words were found, and by the multilingual cross-encoder if it serves."""
    if library.logits(question, []) is not None:
        return _by_support(library, question, pieces, evidence)
    whole = _overlap(Topic.of(library, question), evidence[:_READ])
    by_part = [_overlap(Topic.of(library, part), evidence) for part in pieces]
    # What lowers the bar also means fewer shared words, as do code and scripts indexed by pairs.
    is_simple = is_fact and is_latin(question) and not is_source(evidence[0].path)
    if max([whole, *by_part]) < (0.45 if is_simple else 0.2):
        return "not_found"
    return "answered" if min(by_part, default=whole) >= 0.55 else "partial"


def _by_support(
    library: Library, question: str, pieces: Sequence[str], evidence: Sequence[Passage]
) -> Status:
    def support(query: str, passages: Sequence[Passage]) -> float:
        logits = library.logits(query, [readable(passage) for passage in passages]) or [0.0]
        return max(logits) + _PER_WORDS * _overlap(Topic.of(library, query), passages)

    is_foreign = is_foreign_to(question, library.languages())
    least, sure = _BARS_ACROSS_LANGUAGES if is_foreign else _BARS
    whole = support(question, evidence[:_READ])
    by_part = [support(part, evidence[: 2 * _READ]) for part in pieces]
    if max([whole, *by_part]) < least:
        return "not_found"
    return "answered" if min(by_part, default=whole) >= sure else "partial"


def _overlap(topic: Topic, passages: Sequence[Passage]) -> float:
    """Half by rarity and half by count, since in a small folder any word may happen to be rare."""
    size = max(1, len(topic.weights))
    return max((topic.covered_by(p) + len(topic.held_in(terms_of(p))) / size) / 2 for p in passages)
