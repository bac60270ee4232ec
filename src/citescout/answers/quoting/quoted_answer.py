"""The answer when no model writes one: quotations from the evidence, and how far to trust them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citescout.answers.conclusion import (
    NOT_FOUND,
    Conclusion,
    with_missing_parts,
    with_reading_doubts,
)
from citescout.answers.marks import disarmed
from citescout.answers.quoting.extractive import extract, overview
from citescout.answers.quoting.pointers import closest_places
from citescout.answers.quoting.quotations import cite_quoted
from citescout.core.passage import Passage
from citescout.evidence.findings import Finding
from citescout.evidence.judge import Judge
from citescout.evidence.previews import is_computed, one_line
from citescout.library import Library
from citescout.planning.intents import named_file
from citescout.planning.question import Question
from citescout.text.words import Phrase

UNSURE = "This is the nearest that was found, and may not be the answer."
NEVER_MENTIONED = "The documents never mention"
_MOST_NAMED = 3


def quoted_answer(
    library: Library,
    question: Question,
    evidence: Sequence[Passage],
    findings: Sequence[Finding] = (),
) -> Conclusion:
    evidence = _in_files(evidence)
    if evidence and (path := named_file(library, question.text)):
        found, doubts = overview(library, path, evidence), []
    else:
        found = extract(library, question, evidence, findings)
        doubt = NOT_FOUND if found.status == "not_found" else "" if found.is_sure else UNSURE
        lacking = () if library.retrievers else found.lacking  # whose words nobody can list
        doubts = [doubt, _never_mentioned(question.text, lacking)] if doubt else []
    if found.status == "not_found":
        cited = closest_places(library.reader, found.quotes)
    else:
        cited = cite_quoted(found.quotes, evidence, library.reader)
    notes = (disarmed(one_line(note)) for note in found.notes)
    text = "\n\n".join(filter(None, [" ".join(doubts).strip(), cited.text, *notes]))
    status = "partial" if cited.warnings else found.status
    conclusion = Conclusion(status, replace(cited, text=text), found.parts)
    missing = [part for part in found.parts if not part.found]
    return with_missing_parts(with_reading_doubts(conclusion, library.reader.excerpt), missing)


def with_closest_places(
    library: Library, question: Question, evidence: Sequence[Passage], refusal: Conclusion
) -> Conclusion:
    """For a model's refusal that points nowhere."""
    ranked = Judge(library, question, question.query, _in_files(evidence)).ranked
    places = closest_places(library.reader, [each.candidate.core for each in ranked])
    text = "\n\n".join(filter(None, [refusal.cited.text or NOT_FOUND, places.text]))
    warnings = [*refusal.cited.warnings, *places.warnings]
    cited = replace(refusal.cited, text=text, citations=places.citations, warnings=warnings)
    return replace(refusal, cited=cited)


def _in_files(evidence: Sequence[Passage]) -> list[Passage]:
    """A query's result means something only to the model that wrote the query."""
    return [passage for passage in evidence if not is_computed(passage)]


def _never_mentioned(question: str, lacking: Sequence[Phrase]) -> str:
    """Each as it was typed. Where there are many, the question is about something else."""
    patterns = (r"(?<!\w)-{0,2}" + r"[\W_]+".join(map(re.escape, name)) for name in lacking)
    typed = [found[0] for each in patterns if (found := re.search(each, question, re.IGNORECASE))]
    names = [name for name in typed if not any(name in other for other in set(typed) - {name})]
    listed = " or ".join(f"`{name.replace('`', '')}`" for name in names)
    return disarmed(f"{NEVER_MENTIONED} {listed}.") if 0 < len(names) <= _MOST_NAMED else ""
