"""The words that LaTeX's tokens stand for."""

import re
import unicodedata

from citescout.documents.formats.latex import commands
from citescout.documents.formats.latex.tokens import Cursor, Token, Tokens, source_of
from citescout.documents.formats.markup.lines import backticked
from citescout.documents.formats.signs import lowered, raised

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}
_LIGATURE = re.compile("|".join(_LIGATURES))
_MATH = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_SIMPLE = re.compile(r"[-−]?[\w.,]+|.?")
_DEEPEST = 40


class Inline:
    def __init__(self) -> None:
        self.unknown: list[str] = []
        """The commands met that may stand for a value, and that the file doesn't define."""
        self._mode = "text"
        self._depth = 0

    def words(self, tokens: Tokens | None, mode: str = "") -> str:
        """`mode` is `text`, `code`, `math` or `unit`."""
        if self._depth > _DEEPEST:
            return " ".join(token.text for token in tokens or () if token.kind == "words")
        outer, self._mode, self._depth = self._mode, mode or self._mode, self._depth + 1
        cursor, parts = Cursor(tokens or ()), [""]
        while cursor:
            parts.append(self.next_words(cursor.take(), cursor, parts[-1]) or parts.pop())
        self._mode, self._depth = outer, self._depth - 1
        return " ".join("".join(parts).split())

    def plain(self, tokens: Tokens | None) -> str:
        """As a label's."""
        return self.words(tokens).replace("`", "")

    def next_words(self, token: Token, cursor: Cursor, before: str) -> str:
        """Those of the token, and of the arguments that it takes from the cursor."""
        kind, text = token.kind, token.text
        if kind == "words":
            is_typeset = self._mode == "text"
            return _LIGATURE.sub(lambda found: _LIGATURES[found[0]], text) if is_typeset else text
        if kind in ("verb", "listing"):
            return backticked(text)
        if kind == "address":
            return text
        if kind == "link":
            title = self.words(cursor.argument())
            return f"[{title}]({text})" if text.startswith(("http://", "https://")) else title
        if text in _MATH:
            return self.words(cursor.formula(_MATH[text]), "math")
        if kind == "command":
            return self._command(text, cursor, before)
        if kind == "begin":
            return self._environment(text, cursor)
        if kind != "sign" or text in "~&":
            return " "
        if text in "^_" and self._mode == "math":
            shifted = self.words(cursor.argument())
            return shifted if shifted in "°′" else text + _grouped(shifted)
        return " " if text == "}" and cursor.touches("{") else text.strip("{}")

    def _environment(self, name: str, cursor: Cursor) -> str:
        if name.rstrip("*") in commands.EQUATIONS:
            return f" {self.words(cursor.body(name), 'math')} "
        if name.rstrip("*") in commands.DRAWINGS:
            cursor.body(name)
        cursor.option()
        cursor.drop(
            name == "array" or (commands.TABLES | commands.FLOATS | commands.LAYOUTS).get(name, 0)
        )
        return " "

    def _command(self, name: str, cursor: Cursor, before: str) -> str:
        if self._mode == "unit" and name in commands.UNITS:
            return commands.UNITS[name]
        if name in commands.SYMBOLS:
            symbol = commands.SYMBOLS[name]
            if len(symbol) == 1 and symbol.isalpha() and self._mode == "text":
                cursor.skip_space()  # which only ends the name, as in `Stra\ss e`
            return symbol
        if name in commands.ACCENTS:
            letter = self.words(cursor.argument())
            return (
                unicodedata.normalize("NFC", letter + commands.ACCENTS[name])
                if letter
                else name[-1]
            )
        if name in commands.SETTINGS:
            _pass_settings(name, cursor)
            return ""
        if name in commands.STYLES:
            cursor.skip_space()
            return ""
        if name in commands.STRUCK:
            cursor.drop(1)
            return ""
        if name in commands.CITATIONS or name in commands.REFERENCES:
            cursor.drop(0)
            notes = [self.words(note) for _ in range(2) if (note := cursor.option())]
            keys = ", ".join([source_of(cursor.argument()), *notes])
            return f"({keys})" if name in commands.CITATIONS else keys
        return self._with_arguments(name, cursor, before)

    def _with_arguments(self, name: str, cursor: Cursor, before: str) -> str:
        def argument(mode: str = "") -> str:
            cursor.option()
            return self.words(cursor.argument(), mode)

        match name[1:]:
            case "\\" | "newline" | "par" | "item":
                cursor.skip("*")
                cursor.option()
                return "; " if self._mode == "math" else "\n"
            case "texttt" | "code" | "path" | "lstinline":
                return backticked(code) if (code := argument("code")) else ""
            case "footnote" | "thanks" | "footnotetext" | "tnote":
                return f" ({argument()})"
            case "textsuperscript":
                return raised(before, argument())
            case "textsubscript":
                return lowered(before, argument())
            case "frac" | "dfrac" | "tfrac" | "nicefrac":
                return f"{' ' * before[-1:].isdigit()}{_grouped(argument())}/{_grouped(argument())}"
            case "sqrt" if not cursor.sees("["):
                return f"√{_grouped(argument())}"
            case "SI" | "qty":
                return f"{argument('math')} {argument('unit')}"
            case "si" | "unit":
                return argument("unit")
            case "replaced" | "texorpdfstring":
                shown = argument()
                cursor.drop(1)
                return shown
        if self._mode == "math":  # where what it does to its arguments is the meaning
            while cursor.touches("{"):
                name += f"{{{self.words(cursor.argument())}}}"
            return name
        cursor.skip("*")
        cursor.option()
        if cursor.sees_words():  # which it only sets in some style
            return ""
        self.unknown.append(name)
        return name


def _pass_settings(name: str, cursor: Cursor) -> None:
    if name == "\\cmidrule":  # whose trimming stands between round brackets
        cursor.option()
        cursor.until("sign", "}")
    elif commands.SETTINGS[name]:
        cursor.drop(commands.SETTINGS[name])
    elif name.endswith(("rule", "space", "box", "cell", "stack", "break")):
        cursor.option()


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"
