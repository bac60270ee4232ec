"""Names the closest places, so that a question that isn't answered is no dead end."""

from collections.abc import Sequence

from citescout.answers.footnotes import Cited, Footnotes
from citescout.answers.marks import disarmed
from citescout.documents.reader import Reader
from citescout.evidence.quotes import Quote
from citescout.text.escapes import as_text

CLOSEST = "The closest places are:"
_MOST = 3


def closest_places(reader: Reader, quotes: Sequence[Quote]) -> Cited:
    """Lists their sections by name. What they say is no answer, so only the citations have it."""
    notes, lines = Footnotes(reader.holds), dict[tuple[str, str], str]()
    for stretch in (quote.stretch for quote in quotes):
        section = stretch.path, stretch.heading
        if len(lines) < _MOST and section not in lines and notes.is_current(stretch):
            name = " › ".join(stretch.heading.split(" > ")[-2:]) or stretch.path
            is_taken = any(heading == stretch.heading != "" for _, heading in lines)
            name = f"{name}, in {stretch.path}" if is_taken else name
            lines[section] = f"- {disarmed(as_text(name))} [{notes.add(stretch, [stretch])}]"
    text = "\n".join([CLOSEST, "", *lines.values()]) if lines else ""
    return Cited(text, notes.citations(), notes.warnings)
