"""Cuts LaTeX into tokens, without its comments, and takes a command's arguments from them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citescout.documents.structure.blocks import Span

_TOKEN = re.compile(
    r"""(?P<words>[^\\%{}\[\]$&~^_#*\s]+(?:[ ][^\\%{}\[\]$&~^_#*\s]+)*+)
      | (?P<par>[ \t]*+\n\s*?\n\s*+) | (?P<space>\s+)
      | (?P<comment>%[^\n]*+(?:\n[ \t]*+(?!\n))?
          | \\begin\{comment\}.*?(?:\\end\{comment\}|\Z))
      | (?P<listing>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|alltt)\}
          .*?(?:\\end\{(?P=name)\}|\Z))
      | \\(?:verb\*?|lstinline)(?P<verb>(?P<bar>[^\w\s{\[])[^\n]{0,500}?(?P=bar))
      | \\(?:url|href)(?P<address>\{[^{}\s]*\})
      | \\(?P<edge>begin|end)[ ]*\{[^{}\\\n]{1,60}\}
      | (?P<command>\\(?:[a-zA-Z@]+|.))
      | (?P<sign>\#\d|\$\$|.)
    """,
    re.VERBOSE | re.DOTALL,
)
_LONGEST_OPTION = 200
"""Tokens. A bracket that isn't closed within them is only a bracket."""


class Token(NamedTuple):
    kind: str
    """The group of `_TOKEN`, or `begin` or `end`."""
    text: str
    """A command keeps its backslash. Of a `begin` or an `end`, the environment's name."""
    span: Span
    """For one that a macro stands for, where the macro is used."""
    depth: int = 0
    """How many macros it has come out of."""


Tokens = Sequence[Token]


def tokens_of(text: str) -> list[Token]:
    """Every brace among them has its partner."""
    tokens: list[Token] = []
    opened: list[int] = []
    for found in _TOKEN.finditer(text.replace("\r", "\n")):
        kind, span = str(found.lastgroup), Span(*found.span())
        source = found[kind]
        if kind == "edge":
            kind, source = source, found[0].partition("{")[2][:-1]
        elif kind in ("verb", "address"):
            kind, source = "link" if found[0].startswith("\\href") else kind, source[1:-1]
        elif kind == "comment" or (source == "}" and not opened):
            continue
        elif source == "{":
            opened.append(len(tokens))
        elif source == "}":
            opened.pop()
        tokens.append(Token(kind, source, span))
    unclosed = set(opened)
    return [token for n, token in enumerate(tokens) if n not in unclosed]


class Cursor:
    """Reads tokens in order. Others can be put in front of those that are left."""

    def __init__(self, tokens: Tokens) -> None:
        self._left = list(reversed(tokens))
        self.end = 0
        """Of the last token that was taken."""

    def __bool__(self) -> bool:
        return bool(self._left)

    def take(self) -> Token:
        token = self._left.pop()
        self.end = max(self.end, token.span.end)
        return token

    def put_back(self, tokens: Tokens) -> None:
        self._left += reversed(tokens)

    def sees(self, sign: str) -> bool:
        """Whether that comes next, with at most a space before it."""
        near = self._left[:-3:-1]
        first = next((token for token in near if token.kind != "space"), None)
        return first is not None and (first.kind, first.text) == ("sign", sign)

    def touches(self, sign: str) -> bool:
        return bool(self._left) and self._left[-1][:2] == ("sign", sign)

    def sees_words(self) -> bool:
        """Whether braces come next, with something between them."""
        return self.touches("{") and len(self._left) > 1 and self._left[-2].text != "}"

    def skip(self, sign: str) -> bool:
        if is_there := self.sees(sign):
            self.skip_space()
            self.take()
        return is_there

    def skip_space(self) -> None:
        while self._left and self._left[-1].kind == "space":
            self._left.pop()

    def argument(self) -> list[Token]:
        """What is between the next braces, or else the next command or letter."""
        self.skip_space()
        if self.skip("{"):
            return self.until("sign", "}", opener=("sign", "{"))
        if (
            not self._left
            or self._left[-1].kind not in ("words", "command", "sign")
            or self.sees("}")
        ):
            return []
        token = self.take()
        if token.kind == "words" and len(token.text) > 1:
            self._left.append(token._replace(text=token.text[1:]))
            return [token._replace(text=token.text[0])]
        return [token]

    def option(self) -> list[Token] | None:
        if not self.sees("[") or all(t.text != "]" for t in self._left[:-_LONGEST_OPTION:-1]):
            return None
        self.skip("[")
        return self.until("sign", "]", opener=("sign", "["))

    def drop(self, count: int) -> None:
        """Passes so many arguments, with any star and options among them."""
        self.skip("*")
        for _ in range(count):
            while self.option() is not None:
                pass
            self.argument()

    def formula(self, closer: str) -> list[Token]:
        """One that is never closed ends with its paragraph."""
        taken = []
        while self._left and self._left[-1].kind != "par" and (token := self.take()).text != closer:
            taken.append(token)
        return taken

    def body(self, name: str) -> list[Token]:
        """The rest of the environment."""
        return self.until("end", name, opener=("begin", name))

    def until(self, kind: str, text: str, opener: tuple[str, str] | None = None) -> list[Token]:
        """Takes that token too. Each `opener` on the way has one of its own."""
        taken, depth = [], 0
        while self._left:
            token = self.take()
            depth += (token[:2] == opener) - (token[:2] == (kind, text))
            if depth < 0:
                break
            taken.append(token)
        return taken


def source_of(tokens: Tokens | None) -> str:
    """For an argument that is a name or a number."""
    return "".join(token.text for token in tokens or ()).strip()
