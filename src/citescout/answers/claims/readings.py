"""Finds in a claim the rows and the figures of a query's result."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from citescout.answers.claims import names, remarks
from citescout.answers.claims.comparison import Comparison
from citescout.documents.readable import plain
from citescout.documents.tables.columns import Value
from citescout.evidence.tables import Computed, written
from citescout.text import figures
from citescout.text.figures import Figure
from citescout.text.words import FUNCTION_WORDS, key_terms, terms, words

LITERAL = re.compile(r"'((?:[^']|'')*)'")
_EXCLUDES = re.compile(r"\b(?:not|null|except)\b|!=|<|''|= ?0\b", re.IGNORECASE)
_SPELLED = {0.0: frozenset(["no", "none", "zero"]), 1.0: frozenset(["one", "once"])}
"""In any other claim these words are not taken for figures."""
_BETWEEN_ITEMS = re.compile(r"[,;] (?:and )?|;| and | / ")
_OPENING = re.compile(r"[A-Z]\w+\b(?!,)")


@dataclass(frozen=True)
class Reading:
    """A claim beside one result."""

    comparison: Comparison
    computed: Computed

    @cached_property
    def claimed(self) -> list[Figure]:
        return figures.claimed(plain(names.prose(self.comparison.sentence.claim)))

    @cached_property
    def named(self) -> list[int]:
        """The rows that the claim names, in the order in which it does."""
        said, rows = terms(self.comparison.claim), self.computed.shown
        cells = [[set(key_terms(c)) for c in row if isinstance(c, str)] for row in rows]
        given = [[cell for cell in row if cell and cell <= set(said)] for row in cells]
        own = [frozenset[str]().union(*row) for row in given]
        shared = frozenset.intersection(*own) if len(own) > 1 else frozenset[str]()
        found = [n for n, row in enumerate(own) if row - shared and not any(row < o for o in own)]
        return sorted(found, key=lambda n: min(map(said.index, own[n] - shared)))

    @cached_property
    def holders(self) -> dict[Figure, list[int]]:
        """For each figure of the claim that the result gives, the rows that have it."""
        rows = list(enumerate(self.computed.shown))
        found = {
            figure: [n for n, row in rows if any(self.gives(cell, figure) for cell in row)]
            for figure in self.claimed
        }
        return {figure: own for figure, own in found.items() if own}

    @property
    def is_drawn_on(self) -> bool:
        """Whether the claim gives a value of the result, a note on it, or its length."""
        result = self.computed.result
        is_list = result.count != 1 or not self.numbers
        is_cut = "limit" in terms(result.sql) and result.count < len(result.covered[0].positions)
        counts = is_list and not is_cut and any(is_number(result.count, f) for f in self.claimed)
        if self.named or counts or self.retold:
            return True
        if self.unasked:
            return any(figure in self.holders for figure in self.unasked)
        spelled = _SPELLED.get(self._only_figure, frozenset())
        return bool(self.holders or spelled.intersection(words(self.comparison.claim)))

    @cached_property
    def unasked(self) -> list[Figure]:
        """The claim's figures that don't merely repeat the question, the query or a title."""
        result = self.computed.result
        titles = (title for c in result.covered for title in (c.table.path, *c.table.titles))
        sql = re.sub(r"(?i)\b(?:limit|by) \d+|round\(|, ?\d\)", " ", result.sql)
        given = figures.given(" ".join([self.comparison.question, sql, *titles]).replace("_", " "))
        stated = [figure for figure in given if figure.written]
        return [f for f in self.claimed if not any(map(f.agrees_with, stated))]

    @cached_property
    def lacking(self) -> list[Figure]:
        """Those that it has from nowhere in the result. How many rows there are is in it too."""
        result = self.computed.result
        sizes = [n for each in result.covered for n in (len(each.positions), each.out_of)]
        noted = [f for f in figures.given(" ".join(self.retold)) if f.written]
        return [
            figure
            for figure in self.unasked
            if figure not in self.holders and not any(map(figure.agrees_with, noted))
            if not any(is_number(size, figure) for size in [*sizes, result.count])
        ]

    @cached_property
    def retold(self) -> list[str]:
        """The notes that the claim has in its own words, as on cells that were left out."""
        given = set(terms(f"{self.comparison.question} {self.computed.result.sql}"))
        own = {term for term in key_terms(self.comparison.claim) if term.isalpha()} - given
        return [note for note in self.computed.notes if len(own.intersection(terms(note))) > 1]

    @cached_property
    def numbers(self) -> list[int | float]:
        """Of the rows that the claim names, or else of all."""
        rows = [self.computed.shown[n] for n in self.named] or self.computed.shown
        return [cell for row in rows for cell in row if isinstance(cell, int | float)]

    def may_count_items(self, figure: Figure) -> bool:
        """Whether it may be the writer's own count of what one cell lists."""
        rows = [self.computed.shown[n] for n in self.named] or self.computed.shown
        counted = set(terms(figure.after)) - FUNCTION_WORDS
        return len(rows) == 1 and any(
            counted.intersection(terms(title.replace("_", " ")))
            or ((cuts := len(_BETWEEN_ITEMS.findall(cell))) and is_number(cuts + 1, figure))
            for title, cell in zip(self.computed.result.columns, rows[0], strict=True)
            if isinstance(cell, str) and len(words(cell)) > 1
        )

    def differs(self, figure: Figure) -> str:
        size = size_of(figure)
        unused = [n for n in self.numbers if not any(self.gives(n, f) for f in self.claimed)]
        nearest = min(unused or self.numbers, key=lambda number: abs(abs(number) - size))
        return f"the query gives {written(nearest)}, not {figure.written}"

    @property
    def misplaced(self) -> str:
        """Why a figure of the result is another row's, if it is."""
        own = {f: rows for f, rows in self.holders.items() if f in self.unasked}
        for figure, rows in own.items() if self.named and self.numbers else ():
            if not any(row in self.named or self._speaks_of(row) for row in rows):
                return self.differs(figure)
        order = list(dict.fromkeys(rows[0] for rows in own.values() if len(rows) == 1))
        is_swapped = sorted(order) == sorted(self.named) and order != self.named
        return "the query gives these figures the other way round" if is_swapped else ""

    @property
    def other_subject(self) -> str:
        """A name that it has in place of all those of the result, or of the query's conditions."""
        comparison, said = self.comparison, set(terms(self.comparison.claim))
        literals = [set(terms(text)) for text in LITERAL.findall(self.computed.result.sql)]
        has_names = any(isinstance(cell, str) for row in self.computed.shown for cell in row)
        if self.named or (not has_names and all(own & said for own in literals)):
            return ""
        known = set(terms(comparison.known))
        first = _OPENING.match(comparison.claim)
        opening = [first[0]] if first and first[0].lower() not in FUNCTION_WORDS else []
        opening = [word for word in opening if not known.issuperset(terms(word))]
        return next(iter([*comparison.lacking_nouns, *opening * has_names]), "")

    @property
    def is_reversed(self) -> bool:
        """Whether it denies what neither the question nor the query does."""
        asks = remarks.is_denial(self.comparison.question)
        excludes = _EXCLUDES.search(self.computed.result.sql) or self._only_figure == 0
        return remarks.is_denial(self.comparison.claim) and not (asks or excludes)

    @property
    def _only_figure(self) -> float:
        if not self.computed.shown:
            return 0
        return self.numbers[0] if len(self.numbers) == 1 else -1

    @cached_property
    def _scales(self) -> set[int]:
        """A table may count in millions, and a share be given in percent."""
        tables = [each.table for each in self.computed.result.covered]
        labels = (text for t in tables for text in (*t.titles, *t.rows[0].columns))
        return {0, *map(figures.scale_in, labels)}

    def _speaks_of(self, row: int) -> bool:
        """Whether the claim has a word of that row which no other row has, as a first name is."""
        texts = [" ".join(c for c in r if isinstance(c, str)) for r in self.computed.shown]
        others = " ".join([*texts[:row], *texts[row + 1 :]])
        own = set(key_terms(texts[row])) - set(terms(others))
        return any(len(term) > 2 for term in own.intersection(terms(self.comparison.claim)))

    def gives(self, cell: Value, figure: Figure) -> bool:
        if isinstance(cell, str):
            return any(figure.agrees_with(own) for own in figures.given(cell) if own.written)
        if not isinstance(cell, int | float):
            return False
        scales = self._scales | ({2} if figure.measure == "share" and cell % 1 else set())
        return any(is_number(Decimal(written(cell)).scaleb(scale), figure) for scale in scales)


def size_of(figure: Figure) -> float:
    return float(max((v for v in figure.values if isinstance(v, Decimal)), default=0))


def is_number(number: float | Decimal, figure: Figure) -> bool:
    """Whether the figure is this number, rounded to the places that it has. It has no sign."""
    exact = abs(Decimal(str(number)))
    if figure.measure in ("date", "clock") or not exact.is_finite():
        return False
    values = [value for value in figure.values if isinstance(value, Decimal)]
    values += [Decimal(v) for v in figure.values if re.fullmatch(r"\d+\.\d+", str(v))]
    places = [Decimal(5).scaleb(min(0, int(v.as_tuple().exponent)) - 1) for v in values]
    slack = max(figure.slack, min([*places, exact / 10]))
    rounded = replace(figure, values=frozenset(values), measure="", slack=slack)
    return rounded.agrees_with(Figure("", frozenset([exact])))
