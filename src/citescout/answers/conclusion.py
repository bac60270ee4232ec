"""What a question comes to once its answer has been checked."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from citescout.answers.checker import Checker
from citescout.answers.footnotes import Cited
from citescout.answers.marks import disarmed, has_marks, marks_in, renumbered
from citescout.answers.replies import read_reply
from citescout.answers.tables import not_computed, samples_in
from citescout.core.answer import Part, Status
from citescout.core.citation import Citation
from citescout.core.claim import Claim
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.excerpts import Excerpt
from citescout.evidence.tables import Catalogue
from citescout.text.escapes import as_text
from citescout.text.words import key_terms, terms

NOT_FOUND = "The documents don't seem to answer this."
MISSING = "Not found in the documents:"

_FLAG = re.compile(r"(\s?)((?:\[\d+\])*)\[(unsupported|contradicted)\]")
"""The marks of a claim that failed the check, and its verdict."""


@dataclass(frozen=True)
class Conclusion:
    status: Status
    cited: Cited
    parts: Sequence[Part] = ()
    """Empty if the question asks one thing."""
    extractive: bool = False

    @property
    def stands(self) -> bool:
        """Whether a model's reply may be shown: it cites something, or is a refusal."""
        return bool(self.cited.citations) or self.status == "not_found"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        citations = list(map(Citation.from_dict, fields["cited"]["citations"]))
        claims = list(map(Claim.from_dict, fields["cited"]["claims"]))
        cited = Cited(**{**fields["cited"], "citations": citations, "claims": claims})
        return cls(**{**fields, "cited": cited, "parts": [Part(**p) for p in fields["parts"]]})


def written_answer(
    checker: Checker,
    question: str,
    written: str,
    sources: Sequence[Passage],
    evidence: Sequence[Passage],
    parts: Sequence[Part] = (),
    progress: Progress = unwatched,
    tables: Catalogue | None = None,
) -> Conclusion:
    """A model's reply, in which `[n]` means `sources[n - 1]`, with a verdict for each claim."""
    reply = read_reply(written)
    if reply.label == "not_found" and not has_marks(reply.text):
        return Conclusion("not_found", Cited(reply.text.strip(), [], []), parts)
    cited = checker.cite(reply.text, sources, evidence, question, progress, tables)
    if reply.label == "not_found":
        return Conclusion("not_found", _true_pointers(cited), parts)
    is_unjudged = checker.lacks_model and any(c.verdict == "unclear" for c in cited.claims)
    doubts = samples_in(cited.citations, sources, question, checker.excerpt)
    doubts += not_computed(cited.claims)
    cited = replace(cited, warnings=[*cited.warnings, *doubts])
    is_sure = not (reply.label or cited.flagged or is_unjudged or doubts)
    conclusion = Conclusion("answered" if is_sure else "partial", cited, parts)
    said = set(terms(cited.text))
    missing = [p for p in parts if not p.found and not _is_dealt_with(p, question, said)]
    return with_missing_parts(with_reading_doubts(conclusion, checker.excerpt), missing)


def _true_pointers(refusal: Cited) -> Cited:
    """Only what passed the check keeps its citations, and only a false pointer keeps its flag.

    No passage can support a refusal's own words, which are about what the passages lack.
    """
    false = [c for c in refusal.flagged if c.verdict == "contradicted" and c.citations]
    text = _FLAG.sub(
        lambda flag: f"{flag[1]}[{flag[3]}]" if flag[2] and flag[3] == "contradicted" else "",
        refusal.text,
    )
    used = dict.fromkeys(n for mark in marks_in(text) for n in mark.numbers)
    kept = {n: replace(refusal.citations[n - 1], number=new) for new, n in enumerate(used, 1)}
    claims = [
        replace(c, citations=[] if c in false else [kept[each.number] for each in c.citations])
        for c in refusal.claims
        if c in false or (c.citations and not c.is_flagged)
    ]
    excused = [claim.reason for claim in refusal.flagged if claim not in false]
    warnings = [line for line in refusal.warnings if not any(why in line for why in excused)]
    if any(old != citation.number for old, citation in kept.items()):
        text = renumbered(text)
    return Cited(text, list(kept.values()), warnings, claims)


def as_edited(quoted: Conclusion, text: str) -> Conclusion:
    """Quotations that someone has edited keep the citations whose marks are left."""
    left = {number for mark in marks_in(text) for number in mark.numbers}
    citations = [citation for citation in quoted.cited.citations if citation.number in left]
    return replace(quoted, cited=replace(quoted.cited, text=text, citations=citations))


def with_reading_doubts(
    conclusion: Conclusion, excerpt: Callable[[Passage], Excerpt]
) -> Conclusion:
    """A true quote is no sure answer if the file's reader doubts that it read that part right."""
    doubts = {
        f"{citation.path} may be misread here: {block.doubt}. Look at the original.": None
        for citation in conclusion.cited.citations
        for block in excerpt(citation.passage).blocks
        if block.doubt
    }
    cited = replace(conclusion.cited, warnings=[*conclusion.cited.warnings, *doubts])
    is_doubted = doubts and conclusion.status == "answered"
    return replace(conclusion, status="partial" if is_doubted else conclusion.status, cited=cited)


def with_missing_parts(conclusion: Conclusion, missing: Sequence[Part]) -> Conclusion:
    """Ends the answer with a line that names these parts, unless it has found nothing at all."""
    if not missing or not conclusion.cited.citations or conclusion.status == "not_found":
        return conclusion
    named = (as_text(part.query.rstrip(".?")) for part in missing)
    line = disarmed(f"{MISSING} {'; '.join(named)}.")
    cited = replace(conclusion.cited, text=f"{conclusion.cited.text}\n\n{line}")
    return replace(conclusion, status="partial", cited=cited)


def _is_dealt_with(part: Part, question: str, said: set[str]) -> bool:
    """The writer may have named it already, or have found it among another part's passages."""
    own = set(key_terms(part.query))
    wanted = own.intersection(key_terms(question)) or own
    return 2 * len(said & wanted) >= len(wanted)
