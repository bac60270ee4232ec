"""RTF, as a word processor shows it.

striprtf, the usual library, drops footnotes, shows hidden and deleted text, and knows nothing of
raised text or merged cells. Each of those changes a figure, so this follows the controls itself.
"""

import re
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element, SubElement

from citescout.core.errors import UnreadableError
from citescout.documents.formats.equations import from_omml
from citescout.documents.formats.office.code_pages import code_page
from citescout.documents.formats.office.flow import Paragraph, Table, is_bold, is_mono, write_flow
from citescout.documents.formats.office.rtf_tables import Rows
from citescout.documents.formats.office.symbols import field_symbol, in_font
from citescout.documents.formats.signs import box, note_mark
from citescout.documents.formats.writer import Run, Writer, cleaned
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\'(?P<hex>[0-9a-fA-F]{2})"
    rb"|\\(?P<sign>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_CHARACTERS = {"tab": "\t", "line": "\n", "page": "\n", "column": "\n", "nestcell": ", "}
_CHARACTERS |= {"emdash": "—", "endash": "–", "bullet": "•", "emspace": " ", "enspace": " "}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestrow": "; "}
_CHARACTERS |= {"~": " ", "_": "-", "\\": "\\", "{": "{", "}": "}"}
_STYLES = {"b": "bold", "v": "hidden", "deleted": "hidden", "strike": "struck", "striked": "struck"}
_STYLES |= {"super": "raised", "up": "raised", "sub": "lowered", "dn": "lowered"}
_SKIPPED = {"colortbl", "info", "nonshppict", "shprslt", "nonesttables", "pn", "xe", "tc", "sn"}
_SKIPPED |= {"mmathPict"}  # a picture of an equation, for old programs
_UNREAD = {"pict": "picture", "objdata": "embedded object"}
_ASIDES = {"footnote": "footnotes", "annotation": "comments", "shptxt": "text boxes"}
_ASIDES |= {f"{end}{page}": f"page {end}" for end in ("header", "footer") for page in ("", *"lrf")}
_UNSHOWN = {"fonttbl", "stylesheet", "fldinst", "formfield", "ffl", "sv"}
"""Groups that show no text, but hold something that we need."""
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 77: 10000}
_CODE_PAGES |= {0: 1252, 2: 1252, 130: 1361, 254: 437, 255: 850}
"""By a font's character set. Any other font has the document's."""


@dataclass
class _Group:
    """What a `{` saves and its `}` restores."""

    runs: list[Run]
    """Where its text goes."""
    kind: str = ""
    style: Run = field(default_factory=Run)
    font: int = 0
    is_only_rtf: bool = False
    """Within HTML, whether its text only stands in for a tag."""
    fallback: int = 1
    """How many characters follow each `\\u`, for programs that don't know Unicode."""


def read_rtf(path: str, content: bytes) -> Document:
    if not content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
        raise UnreadableError("a damaged RTF file, or not one")
    return _Rtf(Writer(path)).read(content)


def html_within(content: bytes) -> str:
    """The HTML of a message that Outlook keeps as RTF, or nothing if it is ordinary RTF."""
    return _Html(Writer("")).html(content) if b"\\fromhtml" in content[:200] else ""


class _Rtf:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._runs: list[Run] = []
        self._groups = [_Group(self._runs)]
        self._code_page, self._code_pages, self._fonts = 1252, dict[int, int](), dict[int, str]()
        self._bytes, self._owed, self._is_optional = b"", 0, False
        self._paragraph: dict[str, int] = {}
        self._label: list[Run] = []
        self._style, self._styles = 0, dict[int, str]()
        self._flow: list[Paragraph | Table] = []
        self._used: set[int] = set()  # the fonts of the paragraph so far
        self._asides: list[tuple[str, list[Run]]] = []
        self._form: dict[str, int] = {}
        self._choices: list[list[Run]] = []
        self._table, self._default_font = Rows(), 0
        self._instruction: list[Run] = []

    def read(self, content: bytes) -> Document:
        self._follow(content)
        self._paragraph.pop("intbl", None)
        self._end_paragraph()
        write_flow(self._writer, self._flow)
        for place, text in dict.fromkeys((p, self._inline(runs)) for p, runs in self._asides):
            self._writer.go_to(place, "")
            (self._writer.comment if place == "comments" else self._writer.paragraph)(text)
        return self._writer.document()

    def _follow(self, content: bytes) -> None:
        position = 0
        while token := _TOKEN.search(content, position):
            position = token.end()
            if text := token["text"] or (token["hex"] and bytes.fromhex(token["hex"].decode())):
                self._bytes += text[self._owed :]
                self._owed = max(self._owed - len(text), 0)
                continue
            self._flush()
            if token["brace"] == b"{":
                self._groups.append(replace(self._groups[-1]))
            elif token["brace"]:
                self._close()
            elif token["word"] == b"moMath":
                equation, position = _equation(content, position)
                self._is_optional = False
                self._add(from_omml(equation))
            elif token["word"] == b"bin":
                position += max(int(token["number"] or 0), 0)
            else:
                word = (token["word"] or token["sign"]).decode("latin-1")
                self._control(word, int(token["number"] or 1))
        if len(self._groups) > 1:
            self._writer.remarks.append("the file breaks off before its end")
        self._flush()

    def _code_page_of(self, group: _Group) -> int:
        is_in_font = group.kind not in ("stylesheet", "htmltag")
        return self._code_pages.get(group.font, self._code_page) if is_in_font else self._code_page

    def _flush(self) -> None:
        group, content, self._bytes, self._owed = self._groups[-1], self._bytes, b"", 0
        if not content or group.kind == "skipped":
            return
        text = content.decode(code_page(self._code_page_of(group)), "replace")
        if group.kind == "fonttbl":
            self._fonts.setdefault(group.font, text.strip("; "))
        elif group.kind == "stylesheet":
            self._styles.setdefault(self._style, re.split("[,;]", text)[0].lower().replace(" ", ""))
        else:
            self._add(text)

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        if group.runs is self._runs and text.strip():
            self._used.add(group.font)
        group.runs.append(replace(group.style, text=in_font(text, self._fonts.get(group.font, ""))))

    def _close(self) -> None:
        if len(self._groups) > 1 and self._groups.pop().kind == "formfield":
            if self._groups[-1].kind == "formfield":
                return
            state = self._form.get("ffres", 25)  # which means that it is as it began
            state = self._form.get("ffdefres", 0) if state == 25 else state
            shown = next(g.runs for g in reversed(self._groups) if g.kind not in _UNSHOWN)
            if self._form.get("fftype") == 1:
                shown.append(Run(box(bool(state))))
            shown += [run for choice in self._choices[state : state + 1] for run in choice]
            self._form, self._choices = {}, []

    def _control(self, word: str, number: int) -> None:
        group, is_optional, self._is_optional = self._groups[-1], self._is_optional, word == "*"
        if word == "u":
            self._add(chr(number % 65536))
            self._owed = group.fallback
        elif group.kind == "skipped" or self._open(group, word, is_optional=is_optional):
            return
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word in _STYLES:
            group.style = replace(group.style, **{_STYLES[word]: bool(number)})  # type: ignore[arg-type]
        elif word == "nosupersub":
            group.style = replace(group.style, raised=False, lowered=False)
        elif word == "plain":
            group.style, group.font = Run(), self._default_font
        elif word == "deff":
            group.font = self._default_font = number
        elif word == "mac":
            self._code_page = 10000
        elif word == "f":
            group.font = number
        elif word == "uc":
            group.fallback = number
        elif word == "ansicpg":
            self._code_page = number or 1252
        elif word == "fcharset" and number in _CODE_PAGES:
            self._code_pages[group.font] = _CODE_PAGES[number]
        elif word == "cpg" and group.kind == "fonttbl":
            self._code_pages[group.font] = number
        elif group.kind == "formfield":
            self._form[word] = number
        elif group.kind == "stylesheet" and word == "s":
            self._style = number
        elif group.runs is self._runs:
            self._structure(word, number)
        elif word in ("par", "cell"):
            self._add(" ")

    def _open(self, group: _Group, word: str, *, is_optional: bool) -> bool:
        """Whether the word sends the group's text somewhere else."""
        if word in _ASIDES:
            group.runs, group.kind, group.style = [], word, Run()
            if word == "footnote":
                mark = Run(note_mark(1 + sum(place == "footnotes" for place, _ in self._asides)))
                self._runs.append(mark)
                group.runs += [mark, Run(" ")]
            self._asides.append((_ASIDES[word], group.runs))
        elif word in ("listtext", "pntext"):
            self._label = group.runs = []
        elif word in _UNSHOWN:
            group.runs, group.kind = [], word
            self._choices += [group.runs] * (word == "ffl")
            if word == "fldinst":
                self._instruction = group.runs
        elif word == "fldrslt" and (shown := field_symbol(self._take(self._instruction))):
            group.runs.append(replace(group.style, text=shown))
            group.runs, group.kind = [], "skipped"
        elif word in _SKIPPED or word in _UNREAD or (is_optional and not word.startswith("shp")):
            group.runs, group.kind = [], "skipped"
            if word in _UNREAD:
                self._writer.left_out[_UNREAD[word]] += 1
        else:
            return False
        return True

    def _structure(self, word: str, number: int) -> None:
        if word == "pard":
            self._paragraph = {}
        elif word in ("s", "intbl", "ilvl", "li", "ls", "outlinelevel"):
            self._paragraph[word] = number
        elif word in ("par", "sect", "\n", "\r"):
            self._end_paragraph()
        elif word == "cell":
            self._label_in_line()
            are_bold = is_bold(self._runs)
            self._used.clear()
            self._table.cells.append(Cell(cleaned(self._take(self._runs)), is_bold=are_bold))
        else:
            self._table.control(word, number)

    def _end_paragraph(self) -> None:
        if "intbl" in self._paragraph:
            self._label_in_line()
            self._runs.append(Run("\n"))
            return
        if rows := self._table.take():
            self._flow.append(Table(rows))
        properties, is_item, are_bold = self._paragraph, bool(self._label), is_bold(self._runs)
        label = self._take_label()
        fonts = self._used or {self._groups[-1].font}
        self._flow.append(
            Paragraph(
                self._take(self._runs),
                self._styles.get(properties.get("s", -1), ""),
                outline=properties.get("outlinelevel", 9) + 1,
                label=label if is_item else None,
                numbering=str(properties.get("ls", "")),
                level=properties.get("ilvl", 0),
                indent=properties.get("li", 0),
                is_bold=are_bold,
                is_mono=all(is_mono(self._fonts.get(font, "")) for font in fonts),
            )
        )
        self._used.clear()

    def _label_in_line(self) -> None:
        if self._label:
            breaks = [n + 1 for n, run in enumerate(self._runs) if run.text == "\n"]
            self._runs.insert(max(breaks, default=0), Run(f"{self._take_label() or '-'} "))

    def _take_label(self) -> str:
        label = self._take(self._label).strip()
        return label if re.search(r"[\d☐☑☒]|\w[.)]|\w\w|[A-Z]", label) else ""  # or is a bullet

    def _take(self, runs: list[Run]) -> str:
        text = self._inline(runs)
        runs.clear()
        return text

    def _inline(self, runs: list[Run]) -> str:
        """`\\u` gives a character beyond the first 65,536 in two halves."""
        text = self._writer.inline(runs)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Html(_Rtf):
    """Each tag is in a group of its own, and what RTF has in its place is marked off."""

    def html(self, content: bytes) -> str:
        self._follow(content)
        return self._inline(self._runs)

    def _add(self, text: str) -> None:
        if (group := self._groups[-1]).kind == "htmltag" or not group.is_only_rtf:
            group.runs.append(Run(text))

    def _open(self, group: _Group, word: str, *, is_optional: bool) -> bool:
        if word == "htmltag":
            group.kind = word
        return word == "htmltag" or super()._open(group, word, is_optional=is_optional)

    def _structure(self, word: str, number: int) -> None:
        if word == "htmlrtf":
            self._groups[-1].is_only_rtf = bool(number)
        elif word in ("par", "\n", "\r"):
            self._add("\n")


def _equation(content: bytes, position: int) -> tuple[Element, int]:
    """The OMML that RTF writes as groups, `{\\mf {\\mnum ...}}`; and where its closing brace is."""
    path, owed = [Element("oMath")], 0
    for token in _TOKEN.finditer(content, position):
        word, text = (
            (token["word"] or b"").decode(),
            (token["text"] or b"").decode("cp1252", "replace"),
        )
        if token["brace"] == b"{":
            path.append(SubElement(path[-1], ""))
        elif token["brace"] and len(path) == 1:
            return path[0], token.start()
        elif token["brace"]:
            path.pop()
        elif word.startswith("m") and not path[-1].tag:
            path[-1].tag = word[1:]
        elif word == "u":
            text = chr(int(token["number"] or 32) % 65536)
        elif token["hex"]:
            text = bytes.fromhex(token["hex"].decode()).decode("cp1252", "replace")
        text, owed = text if word else text[owed:], int(word == "u")
        if text and path[-1].tag.lower().endswith("chr"):
            path[-1].set("val", text)
        elif text.strip():
            SubElement(path[-1], "t").text = text
    return path[0], len(content)
