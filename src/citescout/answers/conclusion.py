"""What a question comes to once its answer has been checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from citescout.answers.checker import Checker
from citescout.answers.claims.sentences import without_marks
from citescout.answers.footnotes import Cited
from citescout.answers.marks import disarmed
from citescout.answers.replies import read_reply
from citescout.core.answer import Part, Status
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.excerpts import Excerpt
from citescout.text.words import key_terms, terms

MISSING = "Not found in the documents:"


@dataclass(frozen=True)
class Conclusion:
    status: Status
    cited: Cited
    parts: Sequence[Part] = ()
    """Empty if the question asks one thing."""


def written_answer(
    checker: Checker,
    question: str,
    written: str,
    sources: Sequence[Passage],
    evidence: Sequence[Passage],
    parts: Sequence[Part] = (),
    progress: Progress = unwatched,
) -> Conclusion:
    """A model's reply, in which `[n]` means `sources[n - 1]`, with a verdict for each claim."""
    reply = read_reply(written)
    if reply.label == "not_found":
        return Conclusion("not_found", Cited(without_marks(reply.text).strip(), [], []), parts)
    cited = checker.cite(reply.text, sources, evidence, question, progress)
    is_unjudged = checker.lacks_model and any(c.verdict == "unclear" for c in cited.claims)
    is_sure = not (reply.label or cited.flagged or is_unjudged)
    conclusion = Conclusion("answered" if is_sure else "partial", cited, parts)
    said = set(terms(cited.text))
    missing = [p for p in parts if not p.found and not _is_dealt_with(p, question, said)]
    return naming(doubting(conclusion, checker.excerpt), missing)


def doubting(conclusion: Conclusion, excerpt: Callable[[Passage], Excerpt]) -> Conclusion:
    """A true quote is no sure answer if the file's reader doubts that it read that part right."""
    doubts = {
        f"{citation.path} may be misread here: {block.doubt}. Look at the original.": None
        for citation in conclusion.cited.citations
        for block in excerpt(citation.passage).blocks
        if block.doubt
    }
    cited = replace(conclusion.cited, warnings=[*conclusion.cited.warnings, *doubts])
    return replace(conclusion, status="partial", cited=cited) if doubts else conclusion


def naming(conclusion: Conclusion, missing: Sequence[Part]) -> Conclusion:
    """Ends the answer with a line that names these parts, unless it has found nothing at all."""
    if not missing or not conclusion.cited.citations:
        return conclusion
    line = disarmed(f"{MISSING} {'; '.join(part.query.rstrip('.?') for part in missing)}.")
    cited = replace(conclusion.cited, text=f"{conclusion.cited.text}\n\n{line}")
    return replace(conclusion, status="partial", cited=cited)


def _is_dealt_with(part: Part, question: str, said: set[str]) -> bool:
    """The writer may have named it already, or have found it among another part's passages."""
    own = set(key_terms(part.query))
    wanted = own.intersection(key_terms(question)) or own
    return 2 * len(said & wanted) >= len(wanted)
