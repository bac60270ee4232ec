"""Judges a claim by the result of a query, which says outright what each figure is."""

from collections.abc import Sequence

from citescout.answers.claims import relations, remarks
from citescout.answers.claims.readings import LITERAL, Reading, is_number, size_of
from citescout.core.claim import Verdict
from citescout.text.words import FUNCTION_WORDS, key_terms, terms

FOLLOWS = "the query gives this"
CAVEAT = "a query's result can't show what its table lacks"

_FREE_WORDS = 2
"""A claim may have so many, or half, that are not in the result, its query or the question."""
_ITSELF = frozenset(terms("table sheet file data column query result"))


def by_results(readings: Sequence[Reading], *, has_others: bool) -> tuple[Verdict, str] | None:
    """`None` if the claim is not about these results. It may have `others` among its sources."""
    comparison = readings[0].comparison
    if comparison.sentence.is_code:
        return None
    drawn_on = [reading for reading in readings if reading.is_drawn_on]
    lacking = [f for f in readings[0].claimed if all(f in each.lacking for each in readings)]
    if has_others:
        lacking = [figure for figure in lacking if figure in comparison.lacking_figures]
    if counts := [f for f in lacking if any(each.may_count_items(f) for each in readings)]:
        lacking = [f for f in lacking if f.measure or size_of(f) > max(map(size_of, counts))]
        if not lacking:  # the smaller ones may be the parts of that count
            return "unclear", f"the query lists them, and doesn't count {counts[0].written}"
    rival = next((each for each in [*drawn_on, *readings[::-1]] if each.numbers), None)
    if rival and (wrong := [f for f in lacking if not f.is_spelled or not drawn_on]):
        return "contradicted", rival.differs(wrong[0])
    if not drawn_on:
        is_caveat = remarks.is_denial(comparison.claim) and _ITSELF & {*terms(comparison.claim)}
        if is_caveat and not has_others:
            return "unclear", CAVEAT
        if has_others or not rival or not rival.unasked:
            return None
        covered = rival.computed.result.covered[0]
        is_size = all(is_number(covered.out_of, figure) for figure in rival.unasked)
        literals = " ".join(LITERAL.findall(rival.computed.result.sql))
        if is_size and set(terms(literals)) & set(terms(comparison.claim)):
            return "contradicted", rival.differs(rival.unasked[0])
        return "unclear", "it gives a number of rows, and not the query's result"
    if any(not figure.is_spelled for figure in lacking):
        return None
    if all(faults := [each.misplaced for each in drawn_on]):
        return "contradicted", faults[0]
    mismatches = [relations.mismatch(each) for each in drawn_on]
    if all(each and each[0] == "contradicted" for each in mismatches):
        return mismatches[0]
    if all(subjects := [each.other_subject for each in drawn_on]):
        return None if has_others else ("unsupported", f"the query says nothing of {subjects[0]}")
    said = [term for term in key_terms(comparison.claim) if term.isalpha()]
    known = {*terms(comparison.known), *FUNCTION_WORDS}
    unknown = [term for term in said if term not in known]
    says_more = len(unknown) > max(_FREE_WORDS, len(said) / 2) or comparison.lacking_nouns
    if says_more or comparison.invented_name or all(each.is_reversed for each in drawn_on):
        reason = comparison.gap if comparison.lacking_nouns or comparison.invented_name else ""
        return None if has_others else ("unclear", reason or "it may say more than the query gives")
    if lacking:
        return "unclear", f"the query doesn't give {lacking[0].written}"
    if mismatch := next(filter(None, mismatches), None):
        return mismatch if len(drawn_on) == 1 else ("unclear", mismatch[1])
    return "supported", FOLLOWS
