"""Parts a thread's state into pieces that are written once, and the rest.

Only `messages` and `ledger` grow with a thread. What one question added to either is a piece.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

GROWING = ("messages", "ledger")

Values = dict[str, Any]


@dataclass(frozen=True)
class Piece:
    number: int
    """Its place among the thread's pieces."""
    key: str
    """One of `GROWING`."""
    value: Any
    """Some messages, or some of the ledger."""


def join(pieces: Iterable[Piece], rest: Mapping[str, Any]) -> Values:
    """The whole state. What is in both, as when a reader overtakes a writer, appears once."""
    items: dict[str, Values] = {key: {} for key in GROWING}
    for key, value in [*((piece.key, piece.value) for piece in pieces), *rest.items()]:
        if key in items:
            items[key].update(_items(value))
    return {**rest, **{key: _value(key, found.items()) for key, found in items.items() if found}}


def split(whole: Mapping[str, Any], pieces: Sequence[Piece]) -> tuple[list[Piece], Values]:
    """The pieces that the state still begins with, and the rest of it.

    That is all of them, unless someone's middleware has edited or removed earlier messages.
    """
    kept, rest = [], dict(whole)
    for key in filter(whole.__contains__, GROWING):
        items, start = _items(whole[key]), 0
        for piece in (piece for piece in pieces if piece.key == key):
            end = start + len(piece.value)
            if items[start:end] != _items(piece.value):
                break
            kept.append(piece)
            start = end
        rest[key] = _value(key, items[start:])
    return kept, rest


def in_pieces(whole: Mapping[str, Any], pieces: Sequence[Piece]) -> list[Piece]:
    """Pieces that hold all of the state's history: those that there are, and new ones."""
    kept, rest = split(whole, pieces)
    first = max((piece.number for piece in pieces), default=0) + 1
    left = enumerate(filter(rest.get, GROWING), first)
    return [*kept, *(Piece(number, key, rest[key]) for number, key in left)]


def _items(value: Any) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else [(m.id, m) for m in value]


def _value(key: str, items: Iterable[tuple[str, Any]]) -> Any:
    return [message for _, message in items] if key == "messages" else dict(items)
