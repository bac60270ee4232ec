"""What a Word paragraph takes from its style, and the number that Word shows before it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.office.package import number
from citescout.documents.formats.office.symbols import in_font

_NUMERALS = {
    "decimalZero": "01",
    "ordinal": "1st",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}
_OFF = ("0", "false", "off")

Properties = dict[str, str]
"""Each property's value, which is empty for one that is simply present."""


def value(element: Element | None, path: str, default: str = "") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else found.get("val", "")


def is_on(properties: Properties, name: str) -> bool:
    return properties.get(name, "0") not in _OFF


def properties_of(element: Element | None) -> Properties:
    found: Properties = {}
    for child in () if element is None else element:
        if child.tag == "numPr":
            found |= properties_of(child)
        elif child.tag == "ind":
            found |= {"ind": left} if (left := child.get("left") or child.get("start")) else {}
        elif child.tag != "rFonts" or "ascii" in child.attrib:
            found[child.tag] = child.get("val") or child.get("ascii", "")
    return found


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in part.findall("style")}
        self._resolved: dict[tuple[str, str], Properties] = {}

    def name(self, style: str) -> str:
        """In lower case without spaces. It is English whatever the language of the id."""
        return value(self._styles.get(style), "name", style).lower().replace(" ", "")

    def properties(self, style: str, kind: str) -> Properties:
        """`kind` is `pPr` for those of a paragraph, and `rPr` for those of its text."""
        if (style, kind) not in self._resolved:
            found: Properties = {}
            for ancestor in self._lineage(style):
                found = properties_of(ancestor.find(kind)) | found
            self._resolved[style, kind] = found
        return self._resolved[style, kind]

    def has_bold_header(self, table: Element) -> bool:
        """Whether the table's style makes its first row bold, as most of Word's own do."""
        is_wanted = any(
            look.get("firstRow", "0") not in _OFF or int(look.get("val", "0"), 16) & 0x20
            for look in table.findall("tblPr/tblLook")
        )
        return is_wanted and any(
            is_on(properties_of(style.find("tblStylePr[@type='firstRow']/rPr")), "b")
            for style in self._lineage(value(table, "tblPr/tblStyle"))
        )

    def _lineage(self, style: str) -> Iterator[Element]:
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")


class Listed(NamedTuple):
    label: str | None = None
    """A bullet's is empty. A paragraph that is no item has none."""
    level: int = 0
    indent: str = ""


class Numbering:
    """Lists that share a definition share its counters, however much text comes between."""

    def __init__(self, part: Element, styles: Styles) -> None:
        self._lists = {found.get("numId", ""): found for found in part.findall("num")}
        self._definitions = {d.get("abstractNumId", ""): d for d in part.findall("abstractNum")}
        self._styles = styles
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, properties: Properties) -> Listed:
        name = properties.get("numId", "")
        if (definition := self._definition(name)) is None:
            return Listed()
        overrides = {number(o.get("ilvl")): o for o in self._lists[name].findall("lvlOverride")}
        levels = {number(level.get("ilvl")): level for level in definition.findall("lvl")}
        levels |= {n: level for n, o in overrides.items() if (level := o.find("lvl")) is not None}
        style = properties.get("pStyle")
        styled = (n for n, level in levels.items() if value(level, "pStyle") == style)
        depth = min(max(number(properties.get("ilvl"), next(styled, 0)), 0), 8)

        counts = self._counts[definition]
        for outer in range(depth):
            counts.setdefault(outer, number(value(levels.get(outer), "start"), 1))
        counts[depth] = counts.get(depth, number(value(levels.get(depth), "start"), 1) - 1) + 1
        if (name, depth) not in self._begun:
            self._begun.add((name, depth))
            counts[depth] = number(value(overrides.get(depth), "startOverride"), counts[depth])
        for inner in [n for n in counts if n > depth]:
            if depth < number(value(levels.get(inner), "lvlRestart"), inner):
                del counts[inner]
        level = levels.get(depth, Element("lvl"))
        indent = properties_of(level.find("pPr")).get("ind", "")
        if value(level, "lvlText", "-").isspace():  # a further paragraph of an item
            return Listed(None, depth, indent)
        return Listed(_label(levels, depth, counts), depth, indent)

    def _definition(self, name: str) -> Element | None:
        definition = self._definitions.get(value(self._lists.get(name), "abstractNumId", "none"))
        if style := value(definition, "numStyleLink"):
            linked = self._lists.get(self._styles.properties(style, "pPr").get("numId", ""))
            return self._definitions.get(value(linked, "abstractNumId"), definition)
        return definition


def _label(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    level = levels.get(depth)
    if level is None:
        return ""
    if value(level, "numFmt") == "bullet":
        font = properties_of(level.find("rPr")).get("rFonts", "")
        return "".join(re.findall("[☐☑☒✓✗]", in_font(value(level, "lvlText"), font)))
    is_legal = is_on(properties_of(level), "isLgl")  # 1.2 under Article I

    def count(found: re.Match[str]) -> str:
        shown = int(found[1]) - 1
        style = value(levels.get(shown), "numFmt")
        if style in ("none", "bullet"):
            return ""
        return numeral(counts.get(shown, 1), "1" if is_legal else _NUMERALS.get(style, "1"))

    return re.sub(r"%(\d)", count, value(level, "lvlText")).strip()
