"""Sets blocks out for a person or a model to read, each label before the first block under it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from textwrap import indent

from citescout.documents.structure.blocks import Block, Label, Span

Finish = Callable[[str, Block | Label], str]
"""Changes the text of a block, or of a label, just before it is set out."""

_INLINE = ("note", "speaker")
_IN_TABLE = ("header", "group")


def rendered(
    blocks: Sequence[Block], known: Collection[Label] = (), finish: Finish = lambda text, _: text
) -> str:
    """In Markdown's plain forms. The reader has been told the `known` labels in some other way."""
    base = min((block.depth for block in blocks), default=0)
    spans = [block.span for block in blocks]
    text, last = "", None
    for run in _runs(blocks):
        block, before = run[0], last.labels if last else ()
        new = [
            label
            for label in block.labels
            if not (label in before or label in known or _is_shown(label, block, spans))
        ]
        pieces = [finish(_title(label), label) for label in new if _stands_alone(label)]
        if last and last.label("tab") and not block.label("tab") and not pieces:
            pieces = ["---"]
        inline = [label for label in new if label.kind in _INLINE]
        if block.kind in ("row", "code"):
            pieces += [finish(f"{label.text}:", label) for label in inline]
            pieces.append(_table(run, finish) if block.kind == "row" else _code(block, finish))
        else:
            prefix = "".join(f"{label.text}: " for label in inline)
            marker = f"{block.marker or '-'} " if block.kind == "item" else ""
            pieces.append(finish(f"{marker}{prefix}{block.text}", block))
        is_tight = last is not None and last.kind == block.kind == "item" and len(pieces) == 1
        gap = "" if last is None else "\n" if is_tight else "\n\n"
        text += gap + indent("\n\n".join(pieces), "   " * (block.depth - base))
        last = run[-1]
    return text


def in_context(block: Block, kinds: Collection[str]) -> str:
    """A block's words after those of its labels of these kinds, for a model that scores text."""
    labels = (label.text.rstrip(":：") for label in block.labels if label.kind in kinds)
    return ": ".join([*labels, block.text])


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each block alone, but the rows of a table together."""

    def table_of(block: Block) -> object:
        labels = [label for label in block.labels if label.kind != "group"]
        return (labels, block.columns) if block.kind == "row" else object()

    return (list(run) for _, run in groupby(blocks, table_of))


def _is_shown(label: Label, block: Block, spans: Sequence[Span]) -> bool:
    if label.kind == "clause":
        return block.marker.startswith(label.text) or block.text.startswith(label.text)
    return label.kind == "lead_in" and any(map((label.span or Span(0, 0)).overlaps, spans))


def _stands_alone(label: Label) -> bool:
    return label.kind not in (*_INLINE, *_IN_TABLE)


def _title(label: Label) -> str:
    if label.kind == "heading":
        return f"## {label.text}"
    return f"{label.text.rstrip(':')}:" if label.kind in ("term", "tab", "clause") else label.text


def _code(block: Block, finish: Finish) -> str:
    fence = "`" * (max(map(len, re.findall("`{3,}", block.text)), default=2) + 1)
    language = block.marker if block.marker.isalnum() else ""
    return finish(f"{fence}{language}\n{block.text}\n{fence}", block)


def _table(rows: Sequence[Block], finish: Finish) -> str:
    """Each row names its own group, so that a total can't be read into the group above it."""
    groups = [
        ", ".join(g.text for g in row.labels if g.kind == "group" and g.text not in row.cells)
        for row in rows
    ]
    width = max(len(rows[0].columns), *(len(row.cells) for row in rows))

    def line(first: str, cells: Sequence[str]) -> str:
        cells = [*[first] * any(groups), *cells, *[""] * (width - len(cells))]
        texts = (" ".join(cell.replace("|", "\\|").split()) for cell in cells)
        return "".join(f"| {text} " if text else "| " for text in texts) + "|"

    lines = []
    if names := rows[0].columns:
        header = rows[0].label("header") or Label("header", "")
        lines = [finish(line("Group", names), header), "|---" * (width + any(groups)) + "|"]
    lines += [finish(line(g, row.cells), row) for g, row in zip(groups, rows, strict=True)]
    return "\n".join(lines)
