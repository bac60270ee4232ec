"""Reads a searcher's reply, which has a line for each question: `2 | value | quote`."""

import re
from dataclasses import dataclass

from citescout.answers.replies import without_thought

_START = re.compile(
    r"^[ |*#>-]*Q?(\d{1,3})\**(?: *\||[.):](?= .*\||\W*(?:not said|no\W*$)))", re.I | re.M
)
"""A quote may run on, over lines that have numbers too. Those have no value before a bar."""
_DRESSING = ' \t\n*`"“”'
_SILENT = ("not said", "not found", "not stated", "not specified", "not mentioned")


@dataclass(frozen=True)
class Line:
    value: str
    quote: str
    """For a search, the words to search for."""

    @property
    def is_silent(self) -> bool:
        """A bare "no" rests on nothing that the document says."""
        value = self.value.lower()
        return value.startswith(_SILENT) or (
            value == "no" and not any(map(str.isalnum, self.quote))
        )

    @property
    def is_search(self) -> bool:
        return self.value == "SEARCH"


def lines_in(reply: str, questions: int) -> dict[int, Line]:
    """By the question's number. Labelled lines survive a weak model better than JSON."""
    reply = without_thought(reply)
    numbers, rests = (pieces := _START.split(reply))[1::2], pieces[2::2]
    if not numbers and questions == 1:
        return {1: _line(reply)}
    return {int(number): _line(rest) for number, rest in zip(numbers, rests, strict=True)}


def _line(text: str) -> Line:
    value, _, quote = text.strip().partition("\n\n")[0].partition("|")
    value = " ".join(value.strip(_DRESSING).split())
    value = re.sub(r"(?i)^(yes|no)(?:\.?$|(?=,))", lambda word: word[1].lower(), value)
    return Line(value, quote.strip(f"{_DRESSING}|"))
