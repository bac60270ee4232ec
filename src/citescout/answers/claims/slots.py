"""Finds a figure or a command that the sources do give, but for something else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citescout.answers.claims import names
from citescout.answers.claims.premises import Statement
from citescout.text import figures
from citescout.text.figures import Figure
from citescout.text.words import key_terms, terms


@dataclass(frozen=True)
class Slot:
    """A place where a source gives values: a sentence, a block of code or one cell of a row."""

    about: frozenset[str]
    """The terms that say what they are the values of."""
    figures: Sequence[Figure] = ()
    code: Sequence[str] = ()
    is_cell: bool = False


@dataclass(frozen=True)
class MixUp:
    """Another value that fits the rest of the claim better than the claim's own does."""

    lead: float = 0.0
    """From 0 to 1. It is a half if the rival's slot has one more of the claim's words."""
    rival: str = ""
    own: str = ""
    is_between_cells: bool = False
    """A table says outright what each value is of, so then it takes no model to be sure."""

    @property
    def is_plain(self) -> bool:
        return self.lead >= 0.5

    @property
    def reason(self) -> str:
        return f"the source gives {self.rival} for this, not {self.own}"


def misplaced_figure(
    claim: str, claimed: Sequence[Figure], statements: Sequence[Statement]
) -> MixUp:
    slots = list(_slots(statements))
    found = [MixUp()]
    for figure in claimed:
        holders = [slot for slot in slots if any(map(figure.agrees_with, slot.figures))]
        wanted = set(key_terms(claim.replace(figure.written, " ")))
        found += [
            MixUp(_lead(slot, holders, wanted), other.written, figure.written, is_cells)
            for slot in (slots if holders else ())
            for is_cells in [slot.is_cell and all(holder.is_cell for holder in holders)]
            for other in slot.figures
            if not other.is_incidental
            and (other.kind == figure.kind or (is_cells and other.kind != "year"))
            and not any(own.agrees_with(other) for own in claimed)
        ]
    return max(found, key=lambda each: each.lead)


def misplaced_code(claim: str, code: Sequence[str], statements: Sequence[Statement]) -> MixUp:
    """A claim often names code from several places, so each piece must be out of place."""
    slots = list(_slots(statements))
    found = []
    for own in code:
        holders = [slot for slot in slots if any(names.stands_in(own, c) for c in slot.code)]
        wanted = set(key_terms(claim.replace(own, " ")))
        rivals = [
            MixUp(_lead(slot, holders, wanted), f"`{other}`", f"`{own}`")
            for slot in slots
            for other in slot.code
            if other not in claim and other.startswith("-") == own.startswith("-")
        ]
        found.append(max([MixUp(), *(rivals if holders else ())], key=lambda each: each.lead))
    return min(found, key=lambda each: each.lead, default=MixUp())


def _lead(rival: Slot, holders: Sequence[Slot], wanted: set[str]) -> float:
    own = wanted & frozenset().union(*(holder.about for holder in holders))
    gained, lost = len(wanted & rival.about - own), len(own - rival.about)
    return (gained - lost) / (gained + lost + 1)


def _slots(statements: Sequence[Statement]) -> Iterator[Slot]:
    for before, statement in zip([None, *statements], statements, strict=False):
        block = statement.block
        labels = " ".join(label.text for label in block.labels if label.kind != "header")
        if block.kind == "code":
            said = "" if before is None or before.source != statement.source else before.text
            about = frozenset(terms(f"{labels} {said} {block.text}"))
            yield Slot(about, statement.figures, names.lines_of(block.text))
            continue
        term = block.label("term")
        code = names.spans(f"{term.text if term else ''} {block.text}")
        about = frozenset(terms(f"{labels} {statement.text}"))
        yield Slot(about, () if block.columns else statement.figures, code)
        for n, (column, cell) in enumerate(zip(block.columns, block.cells, strict=False)):
            row = [each for at, each in enumerate(block.cells) if at in (0, n) or _is_name(each)]
            about = frozenset(terms(" ".join([labels, column, *row])))
            yield Slot(about, figures.given(cell, statement.scale), is_cell=True)


def _is_name(cell: str) -> bool:
    return cell.lstrip("`")[:1].isalpha()
