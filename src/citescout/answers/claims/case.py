"""A claim beside its sources: what they lack, and how to tell a person so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from citescout.answers.claims import names
from citescout.answers.claims.assertions import asserted, without_label
from citescout.answers.claims.premises import Statement, quoted, ranked, share
from citescout.answers.claims.sentences import Sentence
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.evidence.previews import excerpt
from citescout.text import figures
from citescout.text.words import key_words, terms

UNRELATED = 0.15
"""Sources that have fewer of a claim's words than this are about something else."""

_PROPER_NOUN = re.compile(r"(?<=[\w,] )[A-Z]\w+")


@dataclass(frozen=True)
class Case:
    sentence: Sentence
    sources: Sequence[Excerpt]
    question: str

    @cached_property
    def code(self) -> list[str]:
        return names.spans(self.sentence.text)

    @cached_property
    def best(self) -> list[Statement]:
        return ranked(self.sentence.claim, self.sources, self.code)

    @cached_property
    def documented(self) -> str:
        return "\n\n".join(f"{source.passage.heading}\n{source.text}" for source in self.sources)

    @cached_property
    def known(self) -> str:
        """All that the writer may have drawn on."""
        return f"{self.documented}\n\n{self.question}"

    @cached_property
    def lacking_names(self) -> list[names.Name]:
        return names.lacking(self.sentence.text, self.known, is_code=self.sentence.is_code)

    @cached_property
    def lacking_figures(self) -> list[figures.Figure]:
        prose = asserted(names.without_code(self.sentence.text))
        return figures.lacking(prose, plain(self.known))

    @property
    def lacks_figure(self) -> bool:
        """One in digits. A figure in words is often the writer's own count."""
        return any(not figure.is_spelled for figure in self.lacking_figures)

    @cached_property
    def misplaced_figures(self) -> list[figures.Figure]:
        """Those that the closest statement lacks, though another may have them."""
        return figures.lacking(self.sentence.claim, self.best[0].text)

    @property
    def has_figure_elsewhere(self) -> bool:
        """Whether the closest statement says "3 May", but another has the claim's "23 May"."""
        disputed = [figure for figure in self.misplaced_figures if self.conflict([figure])]
        if any(figure.unit for figure in disputed):  # one plan's 50 GB isn't another's
            return False
        text = plain(self.documented)
        return bool(disputed) and all(figures.stands_in(figure, text) for figure in disputed)

    @property
    def is_only_code(self) -> bool:
        """Whether it is a label and something to type, all of whose names are in the sources."""
        is_whole = not (self.lacking_names or self.lacks_figure)
        return is_whole and names.is_only_code(without_label(self.sentence.wording))

    @property
    def uses_askers_name(self) -> bool:
        """Whether a command has the asker's own argument where the source has an example's."""
        absent = names.lacking(self.sentence.text, self.documented)
        return any(not name.is_fixed and name not in self.lacking_names for name in absent)

    @cached_property
    def lacking_nouns(self) -> list[str]:
        return self._lacking(_PROPER_NOUN.findall(asserted(self.sentence.text)))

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

    @property
    def unsaid(self) -> str:
        """The reason for `unsupported`. The longest words tend to be the most telling."""
        is_related = self.shared_words >= UNRELATED
        absent = self._lacking(key_words(self.sentence.claim)) if is_related else []
        telling = sorted(absent, key=len, reverse=True)[:3]
        listed = ", ".join(f'"{word}"' for word in absent if word in telling)
        return "the source doesn't say this" + (f", and lacks {listed}" if listed else "")

    @property
    def disagreement(self) -> str:
        """The reason for `contradicted`. Code shows what to type, so a sentence is quoted first."""
        closest = min(quoted(self.sentence.claim, self.best), key=lambda s: s.block.kind == "code")
        return f'the source says otherwise: "{excerpt(closest.text, self.sentence.claim, 160)}"'

    def conflict(self, claimed: Sequence[figures.Figure]) -> str:
        """Names the figure that the sources give in the place of one of these, if they do."""
        for figure, statement in product(claimed, self.best[:2]):
            if rival := figures.rival(figure, self.sentence.claim, statement.text):
                return f"the source says {rival.with_unit}, not {figure.with_unit}"
        return ""

    def _lacking(self, words: Sequence[str]) -> list[str]:
        held = set(terms(self.known))
        return [word for word in words if not held.issuperset(terms(word))]
