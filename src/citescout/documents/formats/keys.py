"""Finds where each key of a JSON or YAML file stands, a level at a time and only when asked.

JSON is read by its grammar. Anything else is read by its indentation, so a template, or a file with
comments or a syntax error, is read as well as its layout allows.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from citescout.documents.structure.blocks import Span

Shape = Literal["mapping", "list", "scalar"]

_NAME = r"""(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|(?!-\s)[^\s"'#{}\[\]](?:[^\n#]{0,300}?))"""
_ENTRY = rf"(?:(?P<name>{_NAME})[ ]?:(?=\s|\Z)|-(?=\s))"
_COMMENT = r"(?:#|//)[^\n]*+"
_BELOW = re.compile(
    rf"(?:[ \t]*+[&!]\S*+)*+[ \t]*+\{{?(?:\s*+{_COMMENT})*+\s*\n(?P<indent>[ \t]*+){_ENTRY}"
)
_BESIDE = re.compile(rf"[ ]*+(?P<entry>{_ENTRY})")
_FIRST = re.compile(rf"^(?P<indent>[ \t]*+)(?!{_COMMENT}){_ENTRY}", re.MULTILINE)
_PREAMBLE = ("#", "//", "---")
_BRACKET = re.compile(r"\s*+([{\[])\s*+")
_COLON, _COMMA = re.compile(r"\s*+:\s*+"), re.compile(r"\s*+,?\s*+")
_DECODER = json.JSONDecoder(strict=False)


class Entry(NamedTuple):
    """A key with its value, or an item of a list, which has no name."""

    name: str
    span: Span
    """With the comments above it."""
    value: int
    """Where its value begins, or the space before that."""


class Keys:
    def __init__(self, text: str) -> None:
        self._text = text.replace("\r", "\n")
        self.root = Entry("", Span(0, len(text)), 0)
        self._members: dict[Entry, list[Entry]] = {}

    def find(self, names: Iterable[str]) -> Entry | None:
        """The entry at a key path, in which an item goes by its number, from 0."""
        entry = self.root
        for name in names:
            members = enumerate(self.members(entry))
            found = next((each for n, each in members if name == (each.name or str(n))), None)
            if found is None:
                return None
            entry = found
        return entry

    def members(self, entry: Entry) -> list[Entry]:
        if entry not in self._members:
            self._members[entry] = self._read(entry)
        return self._members[entry]

    def shape(self, entry: Entry) -> Shape:
        """By how its value opens. A `$ref` is a scalar, since it only names something."""
        if bracket := _BRACKET.match(self._text, entry.value, entry.span.end):
            if self._text.startswith(("}", "]", "{{", '"$ref"', "$ref"), bracket.end()):
                return "scalar"
            return "mapping" if bracket[1] == "{" else "list"
        first = self._first(entry)
        if first is None or _unquoted(first["name"] or "") == "$ref":
            return "scalar"
        return "mapping" if first["name"] else "list"

    def _read(self, entry: Entry) -> list[Entry]:
        if bracket := _BRACKET.match(self._text, entry.value, entry.span.end):
            with suppress(ValueError, RecursionError):  # not JSON, so its indentation must do
                return list(self._bracketed(bracket))
        return self._indented(entry)

    def _bracketed(self, bracket: re.Match[str]) -> Iterator[Entry]:
        text, at = self._text, bracket.end()
        while not text.startswith(("}", "]"), at):
            name, value = "", at
            if bracket[1] == "{":
                name, after = _DECODER.raw_decode(text, at)
                if not (isinstance(name, str) and (colon := _COLON.match(text, after))):
                    raise ValueError("no key")
                value = colon.end()
            end = _DECODER.raw_decode(text, value)[1]
            start = at
            while text[start - 1] in " \t":
                start -= 1
            start = start if text[start - 1] == "\n" else at
            yield Entry(name, Span(start, end + text.startswith(",", end)), value)
            at = comma.end() if (comma := _COMMA.match(text, end)) else end

    def _indented(self, entry: Entry) -> list[Entry]:
        if (first := self._first(entry)) is None:
            return []
        text, end = self._text, entry.span.end
        line = text.rfind("\n", 0, first.end()) + 1
        indent = first["indent"] if first.re is not _BESIDE else " " * (first.start("entry") - line)
        sibling = re.compile(rf"\n{indent}(?!{_COMMENT}){_ENTRY}")
        # A list may be indented no further than the key that it belongs to.
        others = sibling.finditer(text, first.end(), end)
        found = [first, *(each for each in others if bool(each["name"]) == bool(first["name"]))]
        starts = [self._opening(each.end(), len(indent), entry.span.start) for each in found]
        return [
            Entry(_unquoted(each["name"] or ""), Span(start, following), each.end())
            for each, start, following in zip(found, starts, [*starts[1:], end], strict=True)
        ]

    def _first(self, entry: Entry) -> re.Match[str] | None:
        where = self._text, entry.value, entry.span.end
        if entry == self.root:
            return _FIRST.search(*where)
        return _BELOW.match(*where) or (None if entry.name else _BESIDE.match(*where))

    def _opening(self, at: int, indent: int, floor: int) -> int:
        """The start of the line, or of the comments directly above it."""
        start = self._text.rfind("\n", 0, at) + 1
        while start > floor:
            above = self._text.rfind("\n", 0, start - 1) + 1
            if not self._text[above : above + indent + 3].lstrip().startswith(_PREAMBLE):
                break
            start = above
        return start


def _unquoted(name: str) -> str:
    return name[1:-1] if name.startswith(("'", '"')) else name
