"""Which lines are inside what."""

from citescout.documents.formats.markup.lines import Line, Lines


def indented(lines: Lines, at: int, margin: int) -> int:
    """Where the lines end that are blank, or indented past the margin."""
    while at < len(lines) and (lines[at].indent > margin or not lines[at].text):
        at += 1
    return at


def hanging(rest: Line, under: Lines) -> Lines:
    """What follows a field's name lines up with the lines below, wherever it begins."""
    margin = min((line.indent for line in under if line.text), default=rest.indent)
    return [rest._replace(indent=margin), *under]


def item_body(rest: Line, under: Lines) -> Lines:
    """Lines that are indented less than the first are still the item's."""
    is_less = any(line.text and line.indent < rest.indent for line in under)
    return hanging(rest, under) if is_less or not rest.text else [rest, *under]
