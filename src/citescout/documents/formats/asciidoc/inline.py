"""The words of a paragraph of AsciiDoc, without their markup."""

import re
from html import unescape

from citescout.documents.formats.signs import lowered, raised

_ATTRIBUTE = re.compile(r"(?<!\\)\{([\w-]+)\}")
_MARKUP = re.compile(
    r"""(?=[\\`+$\[*_\#<^~(&]|\b[a-z]++:|footnote:)(?:     # a quick look first
        \\(?P<escaped>[*_`#^~+{\[|]|<<|--|\.\.\.|[a-z]+:(?=\S))
      | (?P<ticks>``|(?<!\w)`)(?P<code>[^`\s][^`]{0,999}+)(?P=ticks)
      | (?P<pluses>\+\+\+?|\$\$|(?<![\w+])\+)(?P<passed>[^\s+].{0,500}?)(?<!\s)(?P=pluses)(?![\w+])
      | (?:\[(?P<role>[.\w -]{1,60})\])?(?P<mark>\*\*|__|\#\#|(?<![\w*#/:;&])(?P<single>[*_#]))
        (?P<marked>[^\s*].{0,500}?)(?<!\s)(?P=mark)(?(single)(?!\w))
      | (?P<macro>footnote|\b(?![a-z]+footnote)[a-z]{3,12}):(?!:)(?P<target>[^\s\[\]]{0,500}+)
        \[(?P<title>(?:\\\]|[^\]]){0,2000}+)\]
      | <<(?P<reference>[^<>,\s][^<>,]{0,200}+)(?:,\s*(?P<named>[^<>]{0,300}+))?>>
      | (?P<shift>[\^~])(?P<shifted>[\w+−-]{1,20})(?P=shift)
      | \[\[\[(?P<cited>[^\[\]]{1,99})\]\]\] | \[\[[^\[\]\s]{1,99}(?:,[^\[\]]{0,99})?\]\]
      | \(\(\([^()]{1,200}\)\)\) | \(\((?P<indexed>[^()]{1,200})\)\)
      | (?P<entity>&\#?\w{1,8};)
    )""",
    re.VERBOSE,
)
_CURVED = re.compile(r'"`([^`]{1,500})`"|``([^`\']{1,500})\'\'')
_BUILT_IN = dict(
    zip(
        """
        empty blank zwsp wj sp nbsp plus asterisk caret tilde backslash backtick startsb endsb vbar
        apos quot amp lt gt deg two-colons two-semicolons cpp pp litdd
        """.split(),  # noqa: SIM905
        [*[""] * 4, *"  +*^~\\`[]|'\"&<>°", "::", ";;", "C++", "++", "--"],
        strict=True,
    )
)
"""The attributes that every document has. Git's manual adds the last."""
_LONGEST_VALUE = 500
"""Characters of an attribute. Each use repeats them."""


class Inline:
    def __init__(self) -> None:
        self._attributes: dict[str, str] = {}
        self._is_plain = False

    def define(self, name: str, value: str) -> None:
        self._attributes[name.lower()] = self.filled(value)[:_LONGEST_VALUE]

    def filled(self, source: str, known: dict[str, str] | None = None) -> str:
        """With the value of each attribute that the page itself defines."""
        values = known or self._attributes
        return _ATTRIBUTE.sub(lambda found: values.get(found[1].lower(), found[0]), source)

    def words(self, source: str) -> str:
        """As a block's text."""
        source = _CURVED.sub(lambda found: f"“{found[1] or found[2]}”", self.filled(source))
        words = self.filled(_MARKUP.sub(self._shown, source), _BUILT_IN)
        return re.sub("  +", " ", words).strip()

    def plain(self, source: str) -> str:
        """As a label's, with neither backticks nor addresses."""
        self._is_plain = True
        words = self.words(source)
        self._is_plain = False
        return words

    def _shown(self, found: re.Match[str]) -> str:
        if code := found["code"]:
            code = code.strip("+") if code[0] == code[-1] == "+" and code.strip("+") else code
            return code if self._is_plain else f"`{code}`"
        if found["marked"]:
            is_struck = "line-through" in (found["role"] or "")
            return "" if is_struck else _MARKUP.sub(self._shown, found["marked"])
        if found["macro"]:
            return self._macro(found["macro"], found["target"], found["title"].replace("\\]", "]"))
        if found["shifted"]:
            before = found.string[max(0, found.start() - 1) : found.start()]
            return (raised if found["shift"] == "^" else lowered)(before, found["shifted"])
        if found["cited"]:
            return f"[{found['cited']}]"
        kept = ("escaped", "passed", "named", "reference", "indexed")
        return next((found[name] for name in kept if found[name]), unescape(found["entity"] or ""))

    def _macro(self, name: str, target: str, title: str) -> str:
        if name in ("pass", "stem", "latexmath", "asciimath"):
            return title
        title = _MARKUP.sub(self._shown, title)
        if name == "footnote":
            return f" ({title})" if title else ""
        if name in ("anchor", "indexterm"):
            return ""
        if name == "menu":
            return " > ".join(filter(None, [target, title]))
        title = re.sub(r'(?:^|,\s*)[\w-]+=(?:"[^"]*"|[^,]*)', "", title).strip('"^')
        if name in ("image", "icon"):
            return title.partition(",")[0] or target * (name == "icon")
        address = target if name == "link" else f"{name}:{target}"
        if address.startswith(("http://", "https://")):
            return f"[{title}]({address})" if title and not self._is_plain else title or address
        return f"{target}({title})" if target and title.isdecimal() else title or target
