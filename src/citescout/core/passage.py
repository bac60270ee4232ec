"""A run of lines from one file: the unit that is indexed, ranked, read and cited."""

from base64 import b32encode
from dataclasses import dataclass, field, replace
from hashlib import sha1
from typing import Self


@dataclass(frozen=True, slots=True)
class Passage:
    """Lines `first_line` to `last_line` of a file, 1-based and inclusive.

    Only `\\n` ends a line. `text` is exactly what those lines hold, except that a single line too
    long for one passage is shared out among several.
    """

    path: str
    """Relative to the docs folder, with `/`."""
    first_line: int
    last_line: int
    heading: str
    """The headings above the passage, outermost first, joined by ` > `."""
    text: str
    place: str = ""
    """`page 3` or `cell 7`, where the lines are those of extracted text; or `front matter`."""
    origin: str = ""
    """The retriever or tool that returned it, if it is not from the docs."""
    url: str = field(default="", compare=False)
    """Where it is published, if its retriever says. Files are linked only when they are cited."""

    @property
    def id(self) -> str:
        """A short name for models to use. It changes when the passage does."""
        return b32encode(self.digest).decode().lower()

    @property
    def digest(self) -> bytes:
        content = f"{self.path}\0{self.first_line}\0{self.text}".encode(errors="surrogatepass")
        return sha1(content, usedforsecurity=False).digest()[:5]

    @property
    def location(self) -> str:
        return f"{self.path}:{self.first_line}-{self.last_line}"

    def lines(self, first_line: int, last_line: int) -> Self:
        """The part of this passage between two of its lines."""
        kept = self.text.split("\n")[first_line - self.first_line : last_line - self.first_line + 1]
        return replace(self, first_line=first_line, last_line=last_line, text="\n".join(kept))

    def cut(self, limit: int) -> tuple[Self, Self]:
        """The whole lines that fit in `limit` characters, or part of the first; and the rest."""
        end = self.text.rfind("\n", 1, limit + 1)
        head = self.text[: limit if end < 0 else end]
        tail = self.text[len(head) + (end >= 0) :]
        last_line = self.first_line + head.count("\n")
        return (
            replace(self, last_line=last_line, text=head),
            replace(self, first_line=last_line + (end >= 0), text=tail),
        )

    def without(self, part: "Passage") -> list[Self]:
        """What stands before and after a part of this passage, unless it is blank."""
        if not self.overlaps(part):
            return [self]
        above = self.text.split("\n")[: max(0, part.first_line - self.first_line)]
        start = self.text.find(part.text, sum(len(line) + 1 for line in above))
        if start < 0:  # it reaches beyond this passage
            return []
        sides = (0, start), (start + len(part.text), len(self.text))
        return [self._between(*side) for side in sides if self.text[slice(*side)].strip()]

    def _between(self, start: int, end: int) -> Self:
        text = self.text[start:end].lstrip("\r\n")
        first_line = self.first_line + self.text.count("\n", 0, end - len(text))
        text = text.rstrip("\r\n")
        return replace(
            self, first_line=first_line, last_line=first_line + text.count("\n"), text=text
        )

    def overlaps(self, other: "Passage") -> bool:
        if (self.path, self.origin) != (other.path, other.origin):
            return False
        # Parts of one long line, and chunks of one retrieved source, have the same lines.
        if self.origin or self.first_line == self.last_line == other.first_line == other.last_line:
            return self.text in other.text or other.text in self.text
        return self.first_line <= other.last_line and other.first_line <= self.last_line
