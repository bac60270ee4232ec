"""A document as bytes: one line of JSON, and another for each further run of its blocks."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any, TypeVar

from citescout.core.citation import Box
from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document, Section

_RUN = 500
"""Blocks plus boxes. A PDF has a box for each line."""

_T = TypeVar("_T")
Make = Callable[[Any], Block]


class _Deferred(Sequence[_T]):
    """A list that is made when it is first looked into."""

    def __init__(self, make: Callable[[], list[_T]]) -> None:
        self._make_all = make

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    def __iter__(self) -> Iterator[_T]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._all == list(other)

    @cached_property
    def _all(self) -> list[_T]:
        return self._make_all()


class PackedBlocks(_Deferred[Block]):
    """Those of a long document, which take seconds to make. Some can be had without the rest."""

    def __init__(self, first: list[Block], runs: list[bytes], make: Make) -> None:
        super().__init__(lambda: first + _made(runs, make))
        self._first, self._runs, self._make = first, runs, make

    def near(self, span: Span) -> list[Block]:
        """Those in the span, among others."""
        start, end = (bisect_right(self._runs, at, key=_start_of) for at in span)
        later = _made(self._runs[max(start - 1, 0) : end], self._make)
        return later if start else self._first + later


def pack(document: Document) -> bytes:
    """Many blocks have the same labels and columns, which are kept once."""
    shared: dict[object, int] = {}
    rows = [
        (
            *(b.kind, b.span, b.text, shared.setdefault((b.labels, b.columns), len(shared))),
            *(b.place, b.marker, b.depth, b.cells, list(map(astuple, b.boxes)), b.doubt),
            *b.stored,
        )
        for b in document.blocks or ()
    ]
    whole = list(document.unbroken)  # if there are many they are kept as text, to be read later
    outline = document.sections, json.dumps(whole) if whole[_RUN:] else whole, document.encoded
    sizes = accumulate((1 + len(b.boxes) for b in document.blocks or ()), initial=0)
    grouped = groupby(zip(sizes, rows, strict=False), lambda pair: pair[0] // _RUN)
    runs = [[row for _, row in run] for _, run in grouped] or [[]]
    first = None if document.blocks is None else runs[0]
    head = document.text, document.remark, *outline, list(shared), first
    return zlib.compress("\n".join(map(json.dumps, [head, *runs[1:]])).encode(), 1)


def unpack(path: str, packed: bytes) -> Document:
    head, *runs = zlib.decompress(packed).split(b"\n")
    text, remark, sections, unbroken, encoded, shared, first = json.loads(head)
    labels = [tuple(Label(k, t, s and Span(*s)) for k, t, s in each) for each, _ in shared]
    columns = [tuple(each) for _, each in shared]

    def make(row: Any) -> Block:
        kind, span, words, n, place, marker, depth, cells, boxes, doubt, *stored = row
        return Block(
            *(kind, Span(*span), words, labels[n], place, marker, depth),
            *(tuple(cells), columns[n], tuple(Box(*box) for box in boxes), doubt),
            tuple(stored),
        )

    blocks = first and list(map(make, first))
    return Document(
        path,
        text,
        list(map(Section._make, sections)),
        _spans(unbroken),
        remark,
        _spans(encoded),
        PackedBlocks(blocks, runs, make) if runs else blocks,
    )


def _made(runs: Sequence[bytes], make: Make) -> list[Block]:
    return [make(row) for run in runs for row in json.loads(run)]


def _spans(pairs: list[list[int]] | str) -> Sequence[Span]:
    if isinstance(pairs, str):
        return _Deferred(lambda: list(map(Span._make, json.loads(pairs))))
    return list(map(Span._make, pairs))


def _start_of(run: bytes) -> int:
    (_, span, *_), _ = json.JSONDecoder().raw_decode(run.decode(), 1)
    return int(span[0])
