"""The answer when no model writes one: quotations from the evidence, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import replace

from citescout.citations.conclusion import Conclusion, naming
from citescout.citations.footnotes import Cited
from citescout.citations.quotations import cite_quoted
from citescout.core.answer import Part
from citescout.core.passage import Passage
from citescout.evidence.quoting.extractive import extract
from citescout.library import Library

UNSURE = "These are the closest quotations. They may not answer all of the question."


def quoted_answer(
    library: Library, question: str, evidence: Sequence[Passage], parts: Sequence[Part]
) -> Conclusion:
    """`parts` are as the searches left them."""
    if not evidence:
        return Conclusion("not_found", Cited("", [], []), parts)
    found = extract(library, question, evidence)
    cited = cite_quoted(found.quotes, evidence, library.reader.holds)
    status = "partial" if cited.warnings else found.status
    doubt = [UNSURE] if found.status == "partial" else []
    conclusion = Conclusion(status, replace(cited, warnings=[*cited.warnings, *doubt]), parts)
    return naming(conclusion, [part for part in parts if not part.found])
