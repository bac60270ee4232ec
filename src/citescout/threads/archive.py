"""The part of a thread that a question leaves unread, so that it is as quick as an early one.

Those pieces stay in the store, for whoever reads the thread back. A question is given the newer
ones, the summary, and the little else that it needs to know of the rest.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from typing_extensions import TypedDict  # the one that Studio can draw a schema of

from citescout.core.ledger import Entry
from citescout.threads.history import Piece, Values

ARCHIVE = "archive"
"""Its key in the state."""
KEPT = 10
"""Questions that are read even if they have been summarised, since a follow-up may lean on them."""
MOST_UNSUMMARISED = 60
"""Questions. Only a thread that can't be summarised comes to this, as one of mixed scopes does."""

_SUMMARY = "_summarization_event"
_POSITIONS = ("cutoff_index", "created_at_index")
_COUNTS = (
    *("calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"),
    "seconds",
)


class Archive(TypedDict):
    below: int
    """It is the pieces with a lower number than this."""
    messages: int
    """How many they hold."""
    totals: list[Entry]
    """Their ledger, as one entry for each node and model."""
    scopes: list[str]
    """Those under which their answers were given, and which the summary may therefore retell."""


def empty_archive() -> Archive:
    return Archive(below=0, messages=0, totals=[], scopes=[])


def extended(state: Values, pieces: Sequence[Piece]) -> Archive:
    """The stored state's archive, with as many of the oldest `pieces` as can now be left unread."""
    archive: Archive = state.get(ARCHIVE) or empty_archive()
    summarised = (state.get(_SUMMARY) or {}).get("cutoff_index", 0)
    questions = _questions(state.get("messages", ()))
    ledgers = sum(piece.key == "ledger" for piece in pieces)
    for piece in pieces:
        if piece.key == "ledger":
            if (ledgers := ledgers - 1) < KEPT:
                break
        else:
            questions -= _questions(piece.value)
            is_summarised = archive["messages"] + len(piece.value) <= summarised
            # A thread from before there were archives has yet to have its chance of a summary.
            is_beyond = questions >= MOST_UNSUMMARISED and ARCHIVE in state
            if questions < KEPT or not (is_summarised or is_beyond):
                break
        archive = _with(archive, piece)
    return archive


def shifted(state: Values, by: int) -> Values:
    """A summary names messages by their position, which is stored as one in the whole thread."""
    if not (summary := state.get(_SUMMARY)):
        return state
    moved = {key: max(0, summary[key] + by) for key in _POSITIONS if summary.get(key) is not None}
    return {**state, _SUMMARY: {**summary, **moved}}


def _with(archive: Archive, piece: Piece) -> Archive:
    archive = archive | {"below": piece.number + 1}
    if piece.key == "ledger":
        return archive | {"totals": _totals([*archive["totals"], *piece.value.values()])}
    notes = (message.response_metadata for message in piece.value)
    scopes = {*archive["scopes"], *(each.get("scope", "") for each in notes if "answer" in each)}
    return archive | {"messages": archive["messages"] + len(piece.value), "scopes": sorted(scopes)}


def _totals(entries: Iterable[Entry]) -> list[Entry]:
    """They come to the same `Usage` as the entries."""
    totals: dict[tuple[str, str], Any] = {}
    for entry in entries:
        own: Any = {**entry, "turn": "", "detail": ""}
        if total := totals.get(key := (entry["node"], entry["model"])):
            own |= {name: total[name] + own[name] for name in _COUNTS}
            own["estimated"] |= total["estimated"]
            own["cost"] = (
                None if None in (own["cost"], total["cost"]) else own["cost"] + total["cost"]
            )
        totals[key] = own
    return list(totals.values())


def _questions(messages: Iterable[BaseMessage]) -> int:
    return sum(message.type == "human" for message in messages)
