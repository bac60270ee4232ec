"""A claim beside its sources: what they lack, and what they have in its place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from citescout.answers.claims import names, slots
from citescout.answers.claims.premises import Statement, quoted, ranked, share, statements_of
from citescout.answers.claims.sentences import Sentence
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.evidence.previews import excerpt
from citescout.text import figures
from citescout.text.figures import Figure
from citescout.text.words import holds_phrase, key_words, terms, words

UNRELATED = 0.15
"""Sources that have fewer of a claim's words than this are about something else."""

_PROPER_NOUN = re.compile(r"(?<=[\w,] )[A-Z]\w+\b(?![\w ]{0,20}:)")
"""Not one of a label, such as a column's name."""
_CODE_READ = 200
"""Characters of a block of code that the model reads after its lead-in."""


@dataclass(frozen=True)
class Comparison:
    sentence: Sentence
    sources: Sequence[Excerpt]
    question: str = ""

    @cached_property
    def claim(self) -> str:
        """In plain words. A block of code follows its lead-in."""
        if self.sentence.is_code:
            return plain(" ".join([self.sentence.lead_in, *self.code]))
        return plain(self.sentence.claim)

    @cached_property
    def code(self) -> list[str]:
        if self.sentence.is_code:
            return names.lines_of(self.sentence.claim)
        return names.spans(self.sentence.claim)

    @cached_property
    def hypothesis(self) -> str:
        """For the model, which can't convert: each figure is written as the sources write it."""
        if self.sentence.is_code:
            return self.claim[: len(self.sentence.lead_in) + _CODE_READ]
        text = self.claim
        for figure in self._claimed:
            same = [f for s in self.best for f in s.figures if figure.agrees_with(f)]
            forms = [f for f in same if f.kind == figure.kind and not f.is_incidental]
            if forms and not any(map(figure.looks_like, forms)):
                text = re.sub(rf"\b{re.escape(figure.written)}", forms[0].written, text, count=1)
        return text

    @cached_property
    def best(self) -> list[Statement]:
        return ranked(self.claim, self.sources, self.code)

    @cached_property
    def known(self) -> str:
        """All that the writer was shown."""
        return "\n\n".join([*(f"{_title(s)}\n{s.text}" for s in self.sources), self.question])

    @cached_property
    def shared_words(self) -> float:
        return share(self.hypothesis, self.known)

    @cached_property
    def lacking_names(self) -> list[names.Name]:
        return names.lacking(self.sentence.claim, self.known, is_code=self.sentence.is_code)

    @property
    def invented_name(self) -> str:
        """One that the product would have to have, as it does a flag."""
        return next((name.text for name in self.lacking_names if name.is_fixed), "")

    @cached_property
    def lacking_nouns(self) -> list[str]:
        return [] if self.sentence.is_code else self._lacking(_PROPER_NOUN.findall(self.hypothesis))

    @cached_property
    def lacking_figures(self) -> list[Figure]:
        given = figures.given(plain(self.known))
        given += [figure for each in self._statements if each.scale for figure in each.figures]
        return [figure for figure in self._claimed if not any(map(figure.agrees_with, given))]

    @property
    def lacks_figure(self) -> bool:
        """One in digits. A figure in words is often the writer's own count."""
        return any(not figure.is_spelled for figure in self.lacking_figures)

    @cached_property
    def changed_figure(self) -> str:
        """Names what the closest statements have in the place of a figure that the sources lack."""
        for figure, statement in product(self.lacking_figures, self.best[:2]):
            for other in statement.figures:
                is_free = not any(own.agrees_with(other) for own in self._claimed)
                if is_free and not other.is_incidental and figure.is_rival_of(other):
                    return f"the source says {other.written}, not {figure.written}"
        return ""

    @cached_property
    def misplaced_value(self) -> slots.MixUp:
        figure = slots.misplaced_figure(self.claim, self._claimed, self._statements)
        code = slots.misplaced_code(self.claim, self.code, self._statements)
        return max(figure, code, key=lambda each: each.lead)

    @property
    def is_copied(self) -> bool:
        """Whether the sources have it word for word or, if it is code, line for line."""
        if self.sentence.is_code:
            return all(names.is_written_in(line, self.known) for line in self.code)
        return any(_bare(self.hypothesis) == _bare(each.text) for each in self.best[:3])

    @property
    def reordered_line(self) -> str:
        """A line of code that has the same lead-in and the same words, in another order."""
        lead_in = tuple(words(self.sentence.lead_in))
        for each in self.best:
            label = each.block.label("lead_in")
            if lead_in and holds_phrase(label.text if label else each.text, lead_in):
                given = [*names.lines_of(each.block.text), *names.spans(each.block.text)]
                for own, other in product(self.code, given):
                    is_same = sorted(own.split()) == sorted(other.split())
                    if is_same and not names.is_written_in(own, other):
                        return other
        return ""

    @property
    def gap(self) -> str:
        """Names something that the sources lack, if a person could look for it."""
        absent = [
            *(figure.written for figure in self.lacking_figures),
            *(f"`{name.text}`" for name in self.lacking_names),
            *self.lacking_nouns,
        ]
        return f"the source doesn't mention {absent[0]}" if absent else ""

    @property
    def unsaid(self) -> str:
        """The reason for `unsupported`. The longest words tend to be the most telling."""
        is_related = self.shared_words >= UNRELATED
        absent = self._lacking(key_words(self.claim)) if is_related else []
        telling = sorted(absent, key=len, reverse=True)[:3]
        listed = ", ".join(f'"{word}"' for word in absent if word in telling)
        return "the source doesn't say this" + (f", and lacks {listed}" if listed else "")

    @property
    def disagreement(self) -> str:
        """The reason for `contradicted`. Code shows what to type, so a sentence is quoted first."""
        closest = min(quoted(self.claim, self.best), key=lambda s: s.block.kind == "code")
        return f'the source says otherwise: "{excerpt(closest.text, self.claim, 160)}"'

    @cached_property
    def _claimed(self) -> list[Figure]:
        prose = "" if self.sentence.is_code else names.prose(self.sentence.claim)
        return figures.claimed(plain(prose))

    @cached_property
    def _statements(self) -> list[Statement]:
        return [statement for source in self.sources for statement in statements_of(source)]

    def _lacking(self, wanted: Sequence[str]) -> list[str]:
        held = set(terms(self.known))
        return [word for word in wanted if not held.issuperset(terms(word))]


def _title(source: Excerpt) -> str:
    """A file's name may give the product or its version. That of `passage 2` gives nothing."""
    path = source.passage.path
    return f"{re.sub('[-_/]', ' ', path) if '.' in path else ''} {source.passage.heading}"


def _bare(text: str) -> str:
    """Symbols stay, since `>=` isn't `<=`."""
    return text.translate(dict.fromkeys(map(ord, '"“”'))).casefold().strip(" .!。")
