"""A document's blocks in a form that is short enough to write out in a test."""

from citescout.documents.formats import read_document
from citescout.documents.formats.blocks import blocks_of


def blocks(path, content):
    return blocks_of(read_document(path, content.encode()))


def told(found):
    """`heading Guide > term port | The default is 80.`, for each block that a reader sees."""
    return [
        " > ".join(
            f"{label.kind} {label.text}"
            for label in block.labels
            if label.kind not in ("lead_in", "clause", "header")
        )
        + f" | {block.text}"
        for block in found
        if block.kind != "comment"
    ]
