"""Second hops: queries that follow a name from one passage to the rest of a question.

"Who is the spouse of the director of Jump for Glory?" finds the film, whose passage names Raoul
Walsh. What that passage lacks, with the name that it adds, finds the answer.
"""

import re
from collections.abc import Sequence

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.library import Library
from citescout.planning.topic import Topic, terms_of
from citescout.ranking.fusion import best_first
from citescout.ranking.ranker import Stages
from citescout.text.words import FUNCTION_WORDS, holds_phrase, key_terms, terms, words

_NAME = re.compile(
    r"`[^`\n]{3,60}`|\b(?:[A-ZÀ-Þ][\w-]+(?:(?: of| de)? [A-ZÀ-Þ][\w-]+)*|[a-z]+(?:_[a-z\d]+)+)"
)
ONLY_ASKING = frozenset(words("between difference get happen happens mean means see use vs way"))
"""Words that a passage can answer without, so that no chain is left to follow."""
_NAMES_TRIED = 12
_NAMES_FOLLOWED = 2
_WORDS_ONLY = Stages(file=0, vectors=0, rerank=0, demote_copies=False)


def hop_query(library: Library, topic: Topic, trail: Sequence[Passage]) -> str | None:
    """A query that leads on from the last of the passages found so far, if any name does."""
    anchor = trail[-1]
    covered = {term for passage in trail for term in terms_of(passage)}
    rest = [word for term, word in topic.spellings.items() if term not in covered]
    if all(word in ONLY_ASKING or word.isdigit() for word in rest):
        return None
    left = Topic.of(library, " ".join(rest))
    promise = {}
    for name, closeness in _names(topic, library.reader.excerpt(anchor)).items():
        phrase = tuple(words(name))
        hits = library.search([f"{name} {' '.join(rest)}"], 8, ranking=_WORDS_ONLY)
        leads = [hit.passage for hit in hits if hit.passage not in trail]
        if leads := [p for p in leads if holds_phrase(f"{p.heading}\n{p.text}", phrase)]:
            # A good name leads to the rest of the question or to a page of its own, stands near
            # the question's words, and is rare.
            reach = max(left.covered_by(p) + 0.3 * holds_phrase(p.heading, phrase) for p in leads)
            rarity = max(Topic.of(library, name).weights.values()) / max(topic.weights.values())
            promise[name] = reach + 0.5 * closeness + 0.3 * rarity
    names = best_first(promise)[:_NAMES_FOLLOWED]
    return " ".join([*rest, *names]) if names else None


def _names(topic: Topic, excerpt: Excerpt) -> dict[str, float]:
    """Names that the question lacks, by how much of the question their sentence holds.

    Those in a sample of code are made up, and lead nowhere.
    """
    closeness: dict[str, float] = {}
    for part in [part for part in excerpt.parts if part.kind != "code"] or excerpt.parts:
        share = topic.share(terms(part.text))
        for match in _NAME.finditer(part.text):
            name = plain(match[0])
            opens_sentence = match.start() == 0 and name.isalpha()  # so its capital says nothing
            is_filler = opens_sentence or FUNCTION_WORDS.issuperset(words(name))
            if not is_filler and not topic.weights.keys() >= set(key_terms(name)):
                closeness[name] = max(share, closeness.get(name, 0))
    return {name: closeness[name] for name in best_first(closeness)[:_NAMES_TRIED]}
