"""The words of a paragraph of reStructuredText, without their markup."""

import re
import sys

from citescout.documents.formats.markup.lines import backticked
from citescout.documents.formats.signs import lowered, note_mark, raised

_MARKUP = re.compile(
    r"""(?=[\\`:*|\[_])(?:
        \\(?P<escaped>.?)
      | (?<![^\W\u2e80-\uffff])(?:
            ``(?P<literal>\S.{0,999}?)(?<!\s)``(?!`)
          | (?::(?P<role>[\w+.-]{1,40}(?::[\w+.-]{1,40}){0,3}):|_)?
            `(?P<text>[^`\s](?:\\`|[^`]){0,999}+)`(?:(?P<link>__?)|:(?P<late_role>[\w-]{1,40}):)?
          | (?<!\*)(?P<stars>\*\*?)(?!['"][\s.,)])(?P<stressed>[^\s*),](?:\\.|[^\\]){0,500}?)
            (?<!\s)(?P=stars)(?![*a-z])
          | \|(?P<name>[^\s|][^|]{0,99})(?<!\s)\|(?:__?)?
          | \[(?P<note>\d{1,4}|\#[\w-]{0,99}|\*)\]_
        )
      | (?<=[^\W_]|\])__?(?![^\s.,;:!?)'"])
    )""",
    re.VERBOSE,
)
_UNDERSCORED = re.compile(r"\b_\w*$")
_SPACES = re.compile("  +")
_TARGET = re.compile(r"(?<![\s\\])\s*<([^<>]+)>$")
_SUBSTITUTION = re.compile(
    r"\.\. \|([^|\n]{1,100})\| +(replace|unicode|image)::(.*(?:\n[ \t]+(?!\.\. )\S.*){0,20})"
)
_CODE_POINT = re.compile(r"(?i)(?:0x|x|\\x|U\+|u|\\u|&#x)([\da-f]{1,6});?|(\d{1,7})")
_PROSE_ROLES = frozenset(
    """abbr any dfn doc download emphasis guilabel index menuselection numref ref strong t term
    title title-reference ab ac acronym abbreviation""".split()  # noqa: SIM905
)
_VERBATIM_ROLES = frozenset({"code", "literal", "math", "samp", "file", "kbd", "regexp"})
_STRUCK_ROLES = frozenset({"strike", "del", "s", "strikethrough", "strike-through", "deleted"})
_LONGEST_SUBSTITUTE = 500
"""Characters. Each use repeats them."""


class Inline:
    """`page` is the whole text, since a substitution may be defined below its use."""

    def __init__(self, page: str) -> None:
        self._substitutes: dict[str, str] = {}
        self._is_plain = False
        for name, kind, value in _SUBSTITUTION.findall(page):
            if kind == "unicode":
                value = "".join(map(_character, value.partition(" .. ")[0].split()))
            elif kind == "image":
                value = "".join(re.findall(r":alt: (.*)", value))
            self._substitutes[name] = self.words(" ".join(value.split()))[:_LONGEST_SUBSTITUTE]

    def words(self, source: str) -> str:
        """As a block's text."""
        return _SPACES.sub(" ", _MARKUP.sub(self._shown, source)).strip()

    def plain(self, source: str) -> str:
        """As a label's, with neither backticks nor addresses."""
        self._is_plain = True
        words = self.words(source)
        self._is_plain = False
        return words

    def _shown(self, found: re.Match[str]) -> str:
        if found["escaped"] is not None:
            return found["escaped"].strip()
        if found["literal"]:
            return self._code(found["literal"])
        if found["text"]:
            return self._interpreted(found)
        if found["stressed"]:
            return _MARKUP.sub(self._shown, found["stressed"])
        if name := found["name"]:
            return self._substitutes.get(name, found[0])
        if note := found["note"]:
            return note_mark(note.lstrip("#") or "*").lstrip()
        is_name = _UNDERSCORED.search(found.string, max(0, found.start() - 99), found.start())
        return found[0] if is_name else ""  # the underscore that makes a word a link

    def _interpreted(self, found: re.Match[str]) -> str:
        text = found["text"]
        role = (found["role"] or found["late_role"] or "").rpartition(":")[2].lower()
        if role in _VERBATIM_ROLES:
            return self._code(text)
        if role in _STRUCK_ROLES:
            return ""
        if target := _TARGET.search(text):
            title, address = text[: target.start()], target[1].replace(" ", "")
            is_web = address.startswith(("http://", "https://")) and not self._is_plain
            return f"[{title}]({address})" if is_web else title
        text = re.sub(r"\\(.)", r"\1", text)
        if role in ("sup", "superscript", "sub", "subscript"):
            before = found.string[max(0, found.start() - 3) : found.start()].removesuffix("\\ ")
            return (raised if role.startswith("sup") else lowered)(before, text)
        if role in ("pep", "rfc"):
            return f"{role.upper()} {text}"
        if found["link"] or found[0][0] == "_" or role in _PROSE_ROLES:
            return text.removeprefix("<").removesuffix(">") if text[0] == "<" else text
        if role:
            text = text.rpartition(".")[2].lstrip("~") if text[0] == "~" else text.lstrip("!")
        return self._code(text)

    def _code(self, text: str) -> str:
        return text if self._is_plain else backticked(text)


def _character(code: str) -> str:
    if not (found := _CODE_POINT.fullmatch(code)):
        return code
    number = int(found[1], 16) if found[1] else int(found[2])
    return chr(number) if 31 < number <= sys.maxunicode and not 0xD800 <= number < 0xE000 else ""
