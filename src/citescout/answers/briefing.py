"""An answer or a check as plain lines, for another model or a chat view to read."""

from collections import Counter
from collections.abc import Sequence

from citescout.core.answer import Answer
from citescout.core.claim import Claim
from citescout.evidence.previews import one_line

CLOSEST = "closest places, which don't seem to answer:"


def briefing(answer: Answer) -> str:
    """The text, where it stands, and how far to trust it."""
    return "\n".join([answer.text, "", *notes_on(answer)])


def notes_on(answer: Answer) -> list[str]:
    """Each on one line, so that a file's name can't add a source or a status of its own."""
    doubts = [_verdict(claim) for claim in answer.claims if claim.verdict != "supported"]
    is_pointing = answer.status == "not_found" and answer.citations
    notes = [
        *([CLOSEST] if is_pointing else []),
        *(citation.reference for citation in answer.citations),
        f"status: {answer.status}",
        *([_tally(answer.claims), *doubts] if answer.claims else []),
        *([f"as of: {answer.as_of}"] if answer.as_of else []),
        *(f"warning: {warning}" for warning in answer.fresh_warnings),
    ]
    return list(map(one_line, notes))


def check_briefing(claims: Sequence[Claim], warnings: Sequence[str]) -> str:
    """Every claim, with the lines that it was judged by."""
    lines = [
        " ".join(
            [_verdict(claim), *(f"{c.path}:{c.first_line}-{c.last_line}" for c in claim.citations)]
        )
        for claim in claims
    ]
    lines += [_tally(claims), *(f"warning: {warning}" for warning in warnings)]
    return "\n".join(map(one_line, lines))


def _verdict(claim: Claim) -> str:
    reason = "" if claim.verdict == "supported" else f" ({claim.reason})"
    return f"{claim.verdict}: {claim.text}{reason}"


def _tally(claims: Sequence[Claim]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    return f"claims: {', '.join(f'{n} {verdict}' for verdict, n in counts.items()) or 'none'}"
