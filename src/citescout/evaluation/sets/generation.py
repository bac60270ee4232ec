"""Has a model write questions about a folder. Code finds the gold lines, from what it quotes."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import cycle

from langsmith import tracing_context

from citescout.agents.dependencies import Dependencies
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.documents.structure.splitting import split
from citescout.evaluation.model_calls import ModelCaller
from citescout.evaluation.sets.question import Gold, Question
from citescout.evidence.previews import numbered
from citescout.evidence.rounds import too_alike
from citescout.prompts import prompt
from citescout.text.words import key_terms, terms

TRIES = 3
"""For each question that is wanted."""
FEWEST_WORDS = 8
NEAR_QUOTE = 0.8
"""The share of a quote's words that some lines must hold to be taken for its source."""
LONGEST_QUOTE = 6
"""In lines."""

_FIELD = re.compile(r"^\W*(question|answer|quote)[ \d*]*:[* ]*(\S.*)$", re.I | re.MULTILINE)
_NEEDS_THE_PASSAGE = re.compile(r"\b(the|this|these|both|each) (\w+ )?(passage|excerpt)", re.I)


class _UnfitError(Exception):
    """Why a try gave no question."""


class _NoReplyError(_UnfitError):
    """The model failed, as opposed to writing something poor."""


@dataclass
class Generated:
    """Filled in as the work goes, so that an interruption loses nothing that was paid for."""

    questions: list[Question] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    tokens: list[int] = field(default_factory=list)


class QuestionGenerator:
    def __init__(self, deps: Dependencies, generated: Generated, *, seed: int) -> None:
        self._library = deps.library
        self._generated = generated
        self._random = random.Random(seed)
        self._writer = ModelCaller(deps, "make", prompt("generation"))
        self._vetter = ModelCaller(deps, "make", prompt("vetter"))

    def write(self, kinds: Sequence[str], count: int, jobs: int, progress: Progress) -> None:
        """Adds up to `count` questions to the generated, shared equally among the kinds."""
        wanted = Counter(kinds[n % len(kinds)] for n in range(count))
        tries = Counter({kind: TRIES * number for kind, number in wanted.items()})
        passages = cycle(self._shuffled_passages())
        with ThreadPoolExecutor(jobs) as pool:
            while batch := _in_turn(wanted & tries)[:jobs]:
                tries.subtract(batch)
                results = list(pool.map(self._try, batch, [next(passages) for _ in batch]))
                for result in results:
                    if isinstance(result, Question) and self._accept(result):
                        wanted[result.kind] -= 1
                    elif isinstance(result, _UnfitError):
                        self._generated.dropped[str(result)] += 1
                progress("Writing questions", len(self._generated.questions), count)
                if all(isinstance(result, _NoReplyError) for result in results):
                    return  # the provider is down, and each try has had its retries

    def _accept(self, question: Question) -> bool:
        kept = self._generated.questions
        if any(too_alike(question.question, other.question) for other in kept):
            self._generated.dropped["it repeated an earlier question"] += 1
            return False
        kept.append(replace(question, id=f"{question.kind}-{len(kept) + 1}"))
        return True

    def _shuffled_passages(self) -> Iterator[Passage]:
        """Every file gives one before any gives a second, so that no long file dominates."""
        paths = self._library.allowed(self._library.local_index.paths())
        self._random.shuffle(paths)
        later = []
        for path in paths:
            passages = list(filter(_has_substance, split(self._library.reader.document(path))))
            self._random.shuffle(passages)
            later.append(passages[1:] if passages else None)
            yield from passages[:1]
        if all(passages is None for passages in later):
            raise UsageError("No passage is long enough to ask about. Choose a folder with prose.")
        rest = [passage for passages in later for passage in passages or ()]
        yield from self._random.sample(rest, len(rest))

    def _try(self, kind: str, passage: Passage) -> Question | _UnfitError:
        try:
            with tracing_context(enabled=False):
                return self._question(kind, passage)
        except _UnfitError as reason:
            return reason

    def _question(self, kind: str, passage: Passage) -> Question:
        sources = [passage]
        if kind in ("multi_hop", "ambiguous"):
            sources.append(self._relative_of(passage))
        reply = self._ask(self._writer, f"{self._shown(sources)}\n\n{prompt(f'generation_{kind}')}")
        said = [(name.lower(), text.strip()) for name, text in _FIELD.findall(reply)]
        first = dict(reversed(said))
        # Small models drop the labels, or give the sentence as the answer and no quote.
        asked = (line.strip() for line in reply.split("\n") if line.strip().endswith("?"))
        if not (text := first.get("question") or next(asked, "")):
            raise _UnfitError("the model wrote no question")
        if _NEEDS_THE_PASSAGE.search(text):
            raise _UnfitError("it spoke of the passage, which a user hasn't seen")
        if kind == "unanswerable":
            self._vet(text, passage)
            return Question("", text, answerable=False, kind=kind)
        quotes = [quote for name, quote in said if name == "quote"] or [first.get("answer", "")]
        gold = tuple(_source_of(quotes, source) for source in sources)
        return Question("", text, gold, first.get("answer", ""), kind=kind)

    def _relative_of(self, passage: Passage) -> Passage:
        """A passage on a related matter, from another file if there is one."""
        query = " ".join(passage.text.split()[:80]).replace('"', " ")
        found = [hit.passage for hit in self._library.search([query], 20)]
        others = [p for p in found if _has_substance(p) and not too_alike(p.text, passage.text)]
        if not others:
            raise _UnfitError("no other passage was related")
        return min(others, key=lambda other: other.path == passage.path)

    def _vet(self, question: str, source: Passage) -> None:
        """One passage's silence doesn't mean that the whole folder is silent."""
        found = dict.fromkeys([source, *(h.passage for h in self._library.search([question], 6))])
        reply = self._ask(self._vetter, f"{self._shown(found)}\n\nQuestion: {question}")
        if not re.match(r"\W*no\b", reply, re.IGNORECASE):
            raise _UnfitError("the documents may answer it after all")

    def _shown(self, passages: Iterable[Passage]) -> str:
        return numbered(map(self._library.reader.excerpt, passages))

    def _ask(self, caller: ModelCaller, request: str) -> str:
        said = caller.ask(request)
        self._generated.tokens.append(said.usage.total_tokens)
        if said.error:
            raise _NoReplyError(said.error)
        return said.text


def _in_turn(counts: Counter[str]) -> list[str]:
    """Each kind as often as it is counted, taking turns, the most wanted first."""
    ranked = counts.most_common()
    return [kind for n in range(max(counts.values(), default=0)) for kind, c in ranked if n < c]


def _has_substance(passage: Passage) -> bool:
    return len(passage.text.split()) >= FEWEST_WORDS and passage.place != "front matter"


def _source_of(quotes: Sequence[str], passage: Passage) -> Gold:
    """The fewest lines that hold the most of any one quote."""
    lines = [set(terms(line)) for line in passage.text.split("\n")]
    matches = [
        (len(wanted & set().union(*lines[start : start + size])) / len(wanted), -size, -start)
        for wanted in (set(key_terms(quote)) for quote in quotes)
        for size in range(1, LONGEST_QUOTE + 1)
        for start in range(len(lines) - size + 1)
        if len(wanted) > 1
    ]
    share, fewer, earlier = max(matches, default=(0, 0, 0))
    if share < NEAR_QUOTE:
        raise _UnfitError("its quote was not in the passage")
    first = passage.first_line - earlier
    return Gold(passage.path, (first, first - fewer - 1))
