"""Judges whether passages answer a question where no cross-encoder can read them."""

from collections.abc import Sequence

from citescout.core.answer import Status
from citescout.core.passage import Passage
from citescout.documents.sentences import is_source
from citescout.evidence.questions import Topic, terms_of
from citescout.index.words import is_latin
from citescout.library import Library

_READ = 5


def by_word_overlap(
    library: Library,
    question: str,
    pieces: Sequence[str],
    evidence: Sequence[Passage],
    *,
    is_fact: bool,
) -> Status:
    """Without the cross-encoder, all there is to go by is how many of the words were found."""
    whole = _overlap(Topic.of(library, question), evidence[:_READ])
    by_part = [_overlap(Topic.of(library, part), evidence) for part in pieces]
    # What lowers the bar also means fewer shared words, as do code and scripts indexed by pairs.
    is_simple = is_fact and is_latin(question) and not is_source(evidence[0])
    if max([whole, *by_part]) < (0.45 if is_simple else 0.2):
        return "not_found"
    return "answered" if min(by_part, default=whole) >= 0.55 else "partial"


def _overlap(topic: Topic, passages: Sequence[Passage]) -> float:
    """Half by rarity and half by count, since in a small folder any word may happen to be rare."""
    size = max(1, len(topic.weights))
    return max(
        (topic.covered_by(p) + len(terms_of(p).intersection(topic.weights)) / size) / 2
        for p in passages
    )
