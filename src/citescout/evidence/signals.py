"""Measures a text against a query, for the score. Capitals and end marks count for nothing."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from citescout.core.passage import Passage
from citescout.documents.readable import plain
from citescout.evidence.previews import excerpt
from citescout.evidence.quotes import Quote
from citescout.library import Library
from citescout.planning.acronyms import acronyms_in
from citescout.planning.hops import ONLY_ASKING
from citescout.planning.question import Question
from citescout.planning.topic import Topic, terms_of
from citescout.text.languages import is_foreign_to
from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS, holds_phrase, key_terms, parse, terms, words

_READ = 600
"""The characters of a text that the cross-encoder reads."""
_SHORT_QUERY, _LONG_QUERY = 5, 14
"""Key words. Between them, the logits of right answers fall."""
_USUAL_SIZE = 300
"""Characters."""
_NOTHING = 1e-6
_HYPHENATED = re.compile(r"(?<![\w/.-])[^\W\d_]+(?:[-/][^\W\d_]+)+(?![\w/-]|\.\w)")
"""Such as "self-hosted" and "and/or", which are prose and no identifiers."""


@dataclass(frozen=True)
class Signals:
    """A share is of the query's words, weighted by rarity, unless it says otherwise."""

    covered: float
    """The share that the text and its labels hold."""
    beyond_labels: float
    """Of the words that its labels lack, the share that it holds: what is asked about them."""
    phrases: float
    """The share of the query's pairs of words that stand together in it too."""
    title: float
    """How much of the nearest label is words of the query."""
    around: float
    """The share that its whole passage holds."""
    setting: float
    """For a part of the question, the share of the whole that its passage holds."""
    context: float
    """For a follow-up, the same of the earlier questions; all, if its file was just cited."""
    entry: float
    """The share in names whose own entry it is. Negative, if it is another term's."""
    rank: float
    """The logarithm of its passage's rank."""
    row: bool
    in_row: float
    """The share that a row adds to its section's heading, which every row has."""
    code: bool
    size: float
    """The logarithm of its length, beside a usual one."""
    lacks_the_rare: float
    """How much more its passage holds of the words by their count than by their rarity."""
    unknown_names: float
    """The share in names that the documents lack."""
    unknown_words: float
    """The share in everyday words that they lack, and may have a synonym for."""
    length: float
    """Of the query, from 0 to 1."""
    multilingual: bool
    """Whether it takes the multilingual cross-encoder, which has a scale of its own."""
    foreign: bool
    """Whether the query is in another language than the documents, and so shares few words."""
    logit: float | None = None
    """The cross-encoder's, once it has read the text under its labels."""


class Query:
    """One query of a question, ready to have texts from these passages measured against it."""

    def __init__(
        self, library: Library, question: Question, query: str, passages: Sequence[Passage]
    ) -> None:
        own = question.text if query == question.query else query
        wording = parse(own)
        self.topic = Topic.of(library, own)
        self.text = self.topic.corrected(query)
        has_own = own != query and not FUNCTION_WORDS.issuperset(wording.words)
        self.own_words = self.topic.corrected(own) if has_own else ""
        """Of a follow-up that has more to it than "Why?"."""
        self._setting = Topic.of(library, "" if own == question.text else question.text)
        self._context = Topic.of(library, question.context)
        self._cited = question.cited
        self._acronyms = acronyms_in(own, passages)
        self._names = {*wording.compounds, *wording.quoted}
        titles = (passage.heading.rpartition(" > ")[2] for passage in passages)
        self._defined = self._names.intersection(map(_name_in, titles))
        pairs = {*wording.neighbours, *(pair for name in self._names for pair in pairwise(name))}
        self._pairs = {tuple(map(stem, pair)) for pair in pairs}
        self._is_english = library.is_english(query)
        self._is_foreign = is_foreign_to(query, library.languages())

        found = frozenset[str]().union(*map(terms_of, passages))
        self._unknown = set() if self._is_foreign else self.topic.unknown - found
        spellings = self.topic.spellings
        rare = [t for t in spellings if t in self._unknown and library.is_name(spellings[t], query)]
        identifiers = parse(_HYPHENATED.sub(" ", own)).compounds
        absent = [name for name in identifiers if _is_absent(name, passages)]
        self._unknown_names = {*rare, *(stem(word) for name in absent for word in name)}
        unknown = (word for term, word in spellings.items() if term in self._unknown)
        self.lacking = [*absent, *((word,) for word in unknown if word not in ONLY_ASKING)]
        """The words and names of the query that the documents don't have."""

    def as_read(self, quote: Quote) -> str:
        """What the cross-encoder is given."""
        text = excerpt(plain(quote.text), self.text, _READ)
        return self._glossed(f"{plain(quote.stretch.heading)}: {text}".removeprefix(": "))

    def signals(self, quote: Quote, passage: Passage, rank: int) -> Signals:
        topic, stretch = self.topic, quote.stretch
        said = terms(self._glossed(f"{stretch.heading} {quote.text}"))
        held = {*said, *terms(stretch.path)}
        around = held | terms_of(passage)
        title = set(key_terms(stretch.heading.rpartition(" > ")[2]))
        own_terms = set(terms(self._glossed(quote.text))) if quote.is_row else set()
        subject = set(terms(quote.subject[-1].text)) if quote.is_row and quote.subject else set()
        labelled = topic.share(set(terms(f"{stretch.path} {stretch.heading}")))
        size, left = max(1, len(topic.weights)), 1 - labelled
        by_count = 0 if self._is_foreign else len(topic.held_in(around)) / size
        return Signals(
            covered=topic.share(held),
            beyond_labels=(topic.share(held) - labelled) / left if left > _NOTHING else 1.0,
            phrases=len(self._pairs.intersection(pairwise(said))) / max(1, len(self._pairs)),
            title=len(topic.held_in(title)) / max(1, len(title)),
            around=topic.share(around),
            setting=self._setting.share(around),
            context=1.0 if stretch.path in self._cited else self._context.share(around),
            entry=self._entry(quote),
            rank=math.log1p(rank),
            row=quote.is_row,
            in_row=topic.share(own_terms - subject) if quote.is_row else 0.0,
            code=any(block.has_code for block in quote.blocks),
            size=math.log((20 + len(quote.text)) / _USUAL_SIZE),
            lacks_the_rare=by_count and by_count - topic.share(around),
            unknown_names=topic.share(self._unknown_names),
            unknown_words=topic.share(self._unknown - self._unknown_names),
            length=math.log(min(max(size, _SHORT_QUERY), _LONG_QUERY) / _SHORT_QUERY),
            multilingual=not self._is_english,
            foreign=self._is_foreign,
        )

    def _entry(self, quote: Quote) -> float:
        own = self._names.intersection(_entries(quote)) if self._names else set()
        is_another = not own and any(label.kind == "term" for label in quote.subject)
        named = {stem(word) for name in (self._defined if is_another else own) for word in name}
        share = max(self.topic.share(named), len(named) / max(1, len(self.topic.weights)))
        return -share if is_another else share

    def _glossed(self, text: str) -> str:
        for acronym in self._acronyms:
            text = acronym.glossed(text)
        return text


def _entries(quote: Quote) -> list[tuple[str, ...]]:
    """A term begins an entry. So do a heading that is only a name, an item and a row."""
    names = [each.text for each in quote.subject if each.kind == "term" or " " not in each.text]
    names += [block.text.partition(" ")[0] for block in quote.blocks if block.kind == "item"]
    names += [cell for block in quote.blocks for cell in block.cells[:1]]
    return list(map(_name_in, names))


def _name_in(term: str) -> tuple[str, ...]:
    return tuple(words(term.partition("(")[0]))


def _is_absent(name: tuple[str, ...], passages: Sequence[Passage]) -> bool:
    if not "".join(name).isascii():  # a run of a script without spaces, and no name
        return False
    texts = (f"{passage.path} {passage.heading} {passage.text}" for passage in passages)
    return not any(holds_phrase(text, name) for text in texts)
