"""What a question cost, node by node."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from citescout.core.ledger import Entry


@dataclass(frozen=True)
class NodeUsage:
    name: str
    """`coordinator`, `searcher 1`, `searcher 2`, `summariser` and so on."""
    model: str
    calls: int
    input_tokens: int
    """All of them, those read from and written to the cache included."""
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    seconds: float
    cost: float | None
    """In US dollars, or `None` if the model's price is unknown."""


@dataclass(frozen=True)
class Usage:
    total_tokens: int = 0
    """Input plus output."""
    cost: float | None = 0.0
    """In US dollars, or `None` if the price of any model used is unknown."""
    nodes: list[NodeUsage] = field(default_factory=list)
    estimated: bool = False
    """Whether some call ended without the provider's count, so that ours stands in for it."""
    thread: "Usage | None" = None
    """The same for the whole thread so far, this question included."""

    @classmethod
    def of(cls, entries: Iterable[Entry], thread: "Usage | None" = None) -> Self:
        entries = list(entries)
        by_node: dict[str, list[Entry]] = {}
        for entry in entries:
            by_node.setdefault(entry["node"], []).append(entry)
        return cls(
            total_tokens=sum(entry["input_tokens"] + entry["output_tokens"] for entry in entries),
            cost=_cost(entries),
            nodes=[_node(name, by_node[name]) for name in sorted(by_node, key=_in_order)],
            estimated=any(entry["estimated"] for entry in entries),
            thread=thread,
        )

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        nodes = [NodeUsage(**node) for node in fields["nodes"]]
        thread = cls.from_dict(fields["thread"]) if fields["thread"] else None
        return cls(**{**fields, "nodes": nodes, "thread": thread})


def _node(name: str, entries: list[Entry]) -> NodeUsage:
    return NodeUsage(
        name=name,
        model=", ".join(dict.fromkeys(e["model"] for e in entries if e["calls"])) or "none",
        calls=sum(entry["calls"] for entry in entries),
        input_tokens=sum(entry["input_tokens"] for entry in entries),
        output_tokens=sum(entry["output_tokens"] for entry in entries),
        cache_read_tokens=sum(entry["cache_read_tokens"] for entry in entries),
        cache_write_tokens=sum(entry["cache_write_tokens"] for entry in entries),
        seconds=round(sum(entry["seconds"] for entry in entries), 3),
        cost=_cost(entries),
    )


def _cost(entries: list[Entry]) -> float | None:
    known = [entry["cost"] for entry in entries if entry["cost"] is not None]
    return round(float(sum(known)), 8) if len(known) == len(entries) else None


def _in_order(name: str) -> tuple[str, int]:
    role, _, number = name.partition(" ")
    return role, int(number or 0)
