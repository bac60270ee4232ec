"""All that citescout knows of what its earlier releases stored.

Only threads have had more than one format. None is rewritten when a store is opened:

1. The checkpoint has every question. To `history`, that is a thread with no pieces yet, and its
   next question makes them.
2. Earlier questions are pieces. To `archive`, that is a thread with nothing archived yet.
3. The checkpoint also says which pieces a question needn't read.

The functions here give a value of any format the fields that it has today. A field that was added
with a default, such as an answer's `claims` or `scope`, needs none.
"""

from collections.abc import Mapping
from typing import Any

from citescout.core.errors import CitescoutError
from citescout.core.ledger import Entry, Turn
from citescout.evidence.score import UNLIKELY_PART

FORMAT = 3


def check_format(version: int, place: object) -> None:
    if version > FORMAT:
        raise CitescoutError(
            f"The threads in {place} have format {version}, and this citescout reads up "
            f"to {FORMAT}. Upgrade citescout."
        )


def upgraded_entry(entry: Entry) -> Entry:
    """A failure had no field, only a prefix."""
    is_call = entry["action"] in ("model", "web")
    return {"failed": is_call and entry["detail"].startswith("failed: "), **entry}


def upgraded_turn(turn: Turn) -> Turn:
    """Of a run that was paused: its question was not read, beyond making its query."""
    return {"reading": {"text": turn["query"]}, **turn}


def upgraded_finding(finding: Mapping[str, Any]) -> dict[str, Any]:
    """Of a run that was paused: it was not scored, and counts as just likely enough to be found."""
    return {"is_part": False, "probability": UNLIKELY_PART, **finding}
