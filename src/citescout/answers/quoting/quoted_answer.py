"""The answer when no model writes one: quotations from the evidence, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import replace

from citescout.answers.conclusion import Conclusion, with_missing_parts, with_reading_doubts
from citescout.answers.marks import disarmed
from citescout.answers.quoting.extractive import extract, overview
from citescout.answers.quoting.quotations import cite_quoted
from citescout.core.answer import Part
from citescout.core.passage import Passage
from citescout.library import Library
from citescout.planning.intents import named_file

UNSURE = "These are the closest quotations. They may not answer all of the question."
NEVER_MENTIONED = "The documents never mention"


def quoted_answer(
    library: Library, question: str, evidence: Sequence[Passage], parts: Sequence[Part]
) -> Conclusion:
    """`parts` are as the searches left them."""
    if evidence and (path := named_file(library, question)):
        found, unfound = overview(library, path, evidence), []
    else:
        found, unfound = extract(library, question, evidence), [p for p in parts if not p.found]
    cited = cite_quoted(found.quotes, evidence, library.reader)
    status = "partial" if cited.warnings else found.status
    doubt = [UNSURE] if found.status == "partial" else []
    text = "\n\n".join(filter(None, [_never_mentioned(found.missing), cited.text]))
    cited = replace(cited, text=text, warnings=[*cited.warnings, *doubt])
    return with_missing_parts(
        with_reading_doubts(Conclusion(status, cited, parts), library.reader.excerpt), unfound
    )


def _never_mentioned(names: Sequence[str]) -> str:
    listed = " or ".join(f"`{name}`" for name in names)
    return disarmed(f"{NEVER_MENTIONED} {listed}.") if names else ""
