"""Finds all the rows of a table that fit a question as well as the one that was found.

A search gives a few rows that look alike. Whether they are the answer or a sample of it depends
on the rest of the table, and not on how the question is put.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from citescout.documents.structure.blocks import Block
from citescout.documents.structure.groups import TOTAL
from citescout.documents.tables.whole import WholeTable
from citescout.text.figures import Figure, claimed
from citescout.text.quantities import read_quantity
from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS, holds_phrase, key_terms, terms, words

_LONGEST_NAME = 4
"""Words."""
_BOUNDS = frozenset(
    "over under above below than least most before after since until between top exceed exceeds "  # noqa: SIM905
    "exceeding über unter als".split()
)
"""After one of these a figure is a limit, and no cell's value."""
_COMPARES = re.compile(r"[<>≤≥≠]|!=")
_OPEN_END = re.compile(
    r"\+|\s+(?:or|and|oder|und)\s+(?:more|less|fewer|\w+er|up|above|below|mehr)\b"
)
_EQUALS = frozenset(["=", ":", "#", "exactly", "equal", "equals", "number", "no"])
_PREPOSITIONS = frozenset(["at", "for", "from", "in", "of", "on"])


@dataclass(frozen=True)
class Matching:
    table: WholeTable
    rows: Sequence[Block]
    """In the table's order."""
    values: Sequence[str] = ()
    """The cells that the question names, such as `City: Porto`."""
    is_loose: bool = False
    """Whether the question has a condition that these rows may not meet."""

    def described(self, shown: int) -> str:
        """Such as `4 of 25 matching rows (City: Porto), in a table of 120`."""
        count, size = len(self.rows), len(self.table.rows)
        if not self.table.is_complete:
            return (
                f"{shown:,} of at least {count:,} matching rows, in a table too long to read whole"
            )
        some = f"{shown:,} of" if shown < count else "all"
        if count == size:
            return f"{some} {size:,} rows of the table"
        named = f" ({'; '.join(self.values)})" if self.values else ""
        return f"{some} {count:,} matching rows{named}, in a table of {size:,}"


class _Asked(NamedTuple):
    terms: set[str]
    general: set[str]
    """Those that name the table or a column, and so hold for every row."""
    text: str


class _Fit(NamedTuple):
    """The question's terms in a row."""

    named: frozenset[str] = frozenset()
    """In cells that it gives whole."""
    held: frozenset[str] = frozenset()
    """In any cell."""
    telling: frozenset[str] = frozenset()
    """In cells that it gives so much of that this is no chance."""
    columns: frozenset[int] = frozenset()
    """Of the cells that it gives whole."""


def matching_rows(table: WholeTable, found: Block, question: str) -> Matching:
    """With no cell to go by, a question that names the table or a column is about every row."""
    limits = [figure.written for figure in claimed(question) if _is_limit(figure, question)]
    asked = set(key_terms(question)) - set(terms(" ".join(limits)))
    names = [PurePosixPath(table.path).stem, *table.titles, *(title for title, _ in table.cells)]
    general = asked.intersection(terms(" ".join(names)))
    fits = _fits(table, _Asked(asked, general, question))
    own = fits.get(table.position(found) or 0, _Fit())
    if TOTAL.search(" ".join(own.named)) and any(_names_more(f, own) for f in fits.values()):
        # The total of everything is not that of the rows which the question goes on to name.
        fits, own = {n: fit for n, fit in fits.items() if fit.named != own.named}, _Fit()
    best = max(fits.values(), key=lambda fit: (len(fit.named), len(fit.held)), default=own)
    if len(best.named) > len(own.named) and len(best.held) >= len(own.held):
        own = best  # the search gave only some rows, and missed these
    if not own.held:
        return Matching(
            table, table.rows if general else [found], is_loose=bool(limits and general)
        )
    wanted = own.telling if own.named else own.held
    positions = [
        n
        for n, fit in sorted(fits.items())
        if own.columns <= fit.columns and len(fit.named) >= len(own.named)
        if wanted - own.named <= fit.held
    ]
    values = [
        ": ".join(filter(None, [title, " or ".join(dict.fromkeys(cells[n] for n in positions))]))
        for title, cells in (table.cells[column] for column in sorted(own.columns))
    ]
    is_loose = bool(own.named) and any(_names_more(fit, own) for fit in fits.values())
    is_loose |= bool(limits and positions[1:])
    amounts = {table.cells[column][1][n] for column in own.columns - {0} for n in positions}
    is_loose |= not all(_is_given(cell, question, general | own.held) for cell in amounts)
    return Matching(table, [table.rows[n] for n in positions], values, is_loose)


def _is_limit(figure: Figure, question: str) -> bool:
    before, after = _around(figure.written, question)
    return figure.before.lower() in _BOUNDS or bool(
        _COMPARES.search(before) or _OPEN_END.match(after)
    )


def _is_given(cell: str, question: str, known: set[str]) -> bool:
    """Whether a cell is plainly asked for. An unknown word before a figure may make it a limit."""
    if read_quantity(cell) is None:
        return True
    before = _around(cell, question)[0].lower()
    is_plain = before in _EQUALS or (before in FUNCTION_WORDS and before not in ("to", "from"))
    return is_plain or known.issuperset(terms(before))


def _around(figure: str, question: str) -> tuple[str, str]:
    """The word or the signs before a figure, and all that follows it."""
    found = re.search(rf"(\w+\b|[^\w\s$€£]*)[\s$€£]*(?<![\d.,]){re.escape(figure)}(?!\d)", question)
    return (found[1], question[found.end() :]) if found else ("", "")


def _names_more(fit: _Fit, own: _Fit) -> bool:
    return bool(fit.named - own.held and fit.columns - own.columns)


def names_another(table: WholeTable, row: Block, question: str) -> bool:
    """Whether the question has a name in place of the row's, as Mill Lane is of Mill Road.

    The word that differs must be a part of a name, and not the next word of the sentence.
    """
    asked, known = words(question), set(terms(" ".join([row.text, *(x.text for x in row.labels)])))
    capitals = {w.lower() for w in re.findall(r"\b[A-Z\d]\w*", question)}
    capitals = capitals if len(capitals) < len(set(asked)) else set()
    for column, cell in enumerate(row.cells):
        name = words(cell)
        is_name = 1 < len(name) <= _LONGEST_NAME and not any(w.islower() for w in cell.split())
        if not is_name or set(name) <= set(asked) or not any(map(str.isalpha, name)):
            continue
        for start, word in _substitutes(name, asked):
            if word in FUNCTION_WORDS or stem(word) in known:
                continue
            is_object = start > 0 and asked[start - 1] in _PREPOSITIONS
            others = (other for other in set(table.cells[column][1]) if word in other.lower())
            if word in capitals or is_object or any(word in words(other) for other in others):
                return True
    return False


def _substitutes(name: Sequence[str], asked: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Where the question has the name but for one word, and the word that it has instead."""
    for start in range(len(asked) - len(name) + 1):
        pairs = zip(asked[start:], name, strict=False)
        if len(others := [word for word, own in pairs if stem(word) != stem(own)]) == 1:
            yield start, others[0]


def _fits(table: WholeTable, asked: _Asked) -> dict[int, _Fit]:
    """By position, for the rows that have any of the terms."""
    # Stemming every cell of a long table would take seconds, and few can hold a term.
    openings = re.compile(
        "|".join(re.escape(term[: max(2, len(term) - 2)]) for term in asked.terms)
    )
    fits: dict[int, _Fit] = {}
    for column, (_, cells) in enumerate(table.cells):
        likely = (c for c in Counter(cells) if not c.isascii() or openings.search(c.lower()))
        own = {c: fit for c in likely if (fit := _fit(c, column, asked)).held}
        for n, cell in enumerate(cells) if own else ():
            if cell in own:
                fits[n] = _joined(fits[n], own[cell]) if n in fits else own[cell]
    return fits


def _fit(cell: str, column: int, asked: _Asked) -> _Fit:
    own = frozenset(key_terms(cell))
    if own and own <= asked.terms and (column == 0 or not own <= asked.general):
        is_figure = all(map(str.isdigit, own))  # in a date or an amount, their order counts
        if not is_figure or holds_phrase(asked.text, tuple(words(cell))):
            return _Fit(own, own, own, frozenset([column]))
    held = frozenset(asked.terms.intersection(terms(cell)) - asked.general)
    is_telling = len(held) > 1 or 2 * len(held) >= len(own) or any(map(str.isdigit, held))
    return _Fit(held=held, telling=held if is_telling else frozenset())


def _joined(one: _Fit, other: _Fit) -> _Fit:
    return _Fit(
        one.named | other.named,
        one.held | other.held,
        one.telling | other.telling,
        one.columns | other.columns,
    )
