"""What an OpenDocument file's styles say: how its text looks, and how its lists count."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from xml.etree.ElementTree import Element

from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.office.package import number
from citescout.documents.formats.writer import Run

Counts = dict[int, int]
"""How far a list has counted, at each depth."""


class Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles = {s.get("name"): s for part in parts for s in part.iter("style")}
        self.properties = cache(self._properties)
        self.applied = cache(self._applied)

    def names(self, element: Element) -> set[str]:
        """Of its style and those that it is based on, as `preformatted text`."""
        names = (style.get("name", "") for style in self._lineage(element.get("style-name")))
        return {name.replace("_20_", " ").lower() for name in names}

    def _applied(self, name: str | None, style: Run) -> Run:
        given = self.properties(name, "text-properties")
        if height := given.get("text-position", "").partition(" ")[0]:
            is_lowered = height.startswith(("sub", "-"))
            style = replace(style, lowered=is_lowered, raised=not is_lowered and height != "0%")
        if struck := given.get("text-line-through-style"):
            style = replace(style, struck=struck != "none")
        if weight := given.get("font-weight"):
            style = replace(style, bold=weight in ("bold", "600", "700", "800", "900"))
        return replace(style, hidden=given["display"] == "none") if "display" in given else style

    def _properties(self, name: str | None, kind: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for style in self._lineage(name):
            for properties in style.findall(kind):
                found = properties.attrib | found
        return found

    def _lineage(self, name: str | None) -> list[Element]:
        found: dict[str, Element] = {}
        while name and name in self._styles and name not in found:
            found[name] = self._styles[name]
            name = found[name].get("parent-style-name")
        return list(found.values())


class Numbering:
    def __init__(self, shared: Element, content: Element) -> None:
        parts = shared, content
        self._lists = {s.get("name"): s for part in parts for s in part.iter("list-style")}
        self._lists[""] = next(shared.iter("outline-style"), Element(""))
        self._counts: defaultdict[str | None, Counts] = defaultdict(dict)
        """By a list's id, and for the latest list of each style by the style's name."""

    def counts_of(self, found: Element) -> Counts:
        style, counts = f"style {found.get('style-name')}", Counts()
        if earlier := found.get("continue-list"):
            counts = self._counts[earlier]
        elif found.get("continue-numbering") == "true":
            counts = self._counts[style]
        self._counts[found.get("id")] = self._counts[style] = counts
        return counts

    def of_heading(self, block: Element) -> str | None:
        if block.tag != "h" or block.get("is-list-header") == "true":
            return None
        depth = number(block.get("outline-level"), 1) - 1
        return self.label("", self._counts[""], min(depth, 9), block)

    def label(self, style: str | None, counts: Counts, depth: int, item: Element) -> str:
        levels = {number(s.get("level")) - 1: s.attrib for s in self._lists.get(style, [])}
        level = levels.get(depth, {})
        for outer in range(depth):
            counts.setdefault(outer, number(levels.get(outer, {}).get("start-value"), 1))
        following = counts.get(depth, number(level.get("start-value"), 1) - 1) + 1
        counts[depth] = number(item.get("start-value"), following)
        for inner in [n for n in counts if n > depth]:
            del counts[inner]
        if not level.get("num-format"):
            return bullet if (bullet := level.get("bullet-char", "")) in "☐☑☒" else ""
        shown = range(max(depth + 1 - number(level.get("display-levels"), 1), 0), depth + 1)
        styles = {n: levels.get(n, {}).get("num-format") for n in shown}
        figures = ".".join(numeral(counts[n], style) for n, style in styles.items() if style)
        return f"{level.get('num-prefix', '')}{figures}{level.get('num-suffix', '')}".strip()
