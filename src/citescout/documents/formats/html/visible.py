"""Reduces a page to what a browser shows of its content: blocks, and styled text within them."""

import re
from collections import Counter
from xml.etree import ElementTree

from citescout.documents.formats.equations import from_mathml
from citescout.documents.formats.html import elements
from citescout.documents.formats.html.elements import BLOCKS, CODE, UNSEEN
from citescout.documents.formats.html.tree import HEADINGS, Element, Node, Text
from citescout.documents.formats.signs import box, lowered, note_mark, raised

_ANCHOR_SIGNS = "¶#§↑↩\ufe0e\ufe0f🔗\u200b \n"
_NOTE_LABEL = re.compile(r"[\s\[(]*(\d{1,4}|[a-z]|[ivx]+|[*†‡]+)[\s\])]*")
_TYPED_IN = ("text", "number", "date", "time", "email", "tel", "url")

Style = tuple[bool, bool, bool, bool]
"""The last four fields of a `Text`."""


class Visible:
    """`root` has no inline element left, but for those with a role, such as a tab's label."""

    def __init__(self, root: Element) -> None:
        self.title = ""
        self.left_out = Counter[str]()
        self._rules: dict[str, str] = {}
        self._inside = Counter[str]()
        self._before = ""  # the last text of the current block
        self._after_note = False
        root.children = self._children(root, (False, False, False, False))
        self.root = root

    def _children(self, parent: Element, style: Style) -> list[Node]:
        nodes: list[Node] = []
        name = "table" if parent.role == "table" else parent.tag
        self._inside[name] += 1
        for child in parent.children:
            if isinstance(child, Text):
                nodes.append(self._text(child.text, child.line, style))
            else:
                nodes += self._element(child, parent, style)
        self._inside[name] -= 1
        return nodes

    def _text(self, text: str, line: int, style: Style) -> Text:
        if "\r" in text and not self._inside["pre"]:
            text = text.replace("\r", " ")
        if self._after_note and text[:1].isalnum():
            text = f" {text}"
        if not (self._before == "\r" and text.isspace()):
            self._before, self._after_note = text, False
        return Text(text, line, *style)

    def _element(self, element: Element, parent: Element, style: Style) -> list[Node]:
        tag = element.tag
        if element.attributes or tag in BLOCKS or tag == "label":
            element.role = elements.role_of(element, parent)
        if self._is_dropped(element):
            return self._remains_of(element, style)
        if tag == "br":
            return [self._line_break(element)]
        if tag == "math":
            return self._apart(from_mathml(_as_xml(element)), element, style)
        if tag == "code" and parent.tag == "pre":  # which may name the language
            parent.attributes["class"] = " ".join(element.classes + parent.classes)
        look = elements.style_of(element, self._rules)
        target = element.attributes.get("href", "") if tag == "a" else ""
        style = (
            style[0] or look == "struck",
            style[1] or tag in CODE,
            style[2] or tag in ("b", "strong"),
            style[3] or target.startswith("#"),
        )
        is_block = tag in BLOCKS or bool(element.role)
        before = self._before = "" if is_block else self._before
        nodes = self._apart(self._shown_by(element), element, style)
        self._inside["raised"] += look == "raised"
        nodes += self._children(element, style)
        self._inside["raised"] -= look == "raised"
        if is_block:
            element.children, self._before = nodes, ""
            return [element]
        if "#" in target or look not in ("", "struck"):
            look = "footnote" if "#" in target and element.holds("sup") else look
            return self._marked(nodes, look, before, is_link="#" in target)
        return nodes

    def _is_dropped(self, element: Element) -> bool:
        tag, inside = element.tag, self._inside
        if elements.is_content(element):
            return False
        if tag in UNSEEN or (element.attributes and elements.is_furniture(element)):
            return True
        if element.attributes and elements.is_hidden(tag, element.attributes):
            self.left_out["hidden element"] += 1
            return True
        is_outside = tag in ("a", "footer") and not any(
            inside[outer] for outer in ("article", "blockquote", "main", "section")
        )
        if tag == "a":  # of the whole page's header only the links go
            is_menu = is_outside and inside["header"]
            return bool(is_menu) and not any(inside[outer] for outer in ("p", *HEADINGS))
        is_navigation = is_outside or elements.is_navigation(element)
        has_tabs = is_navigation and (
            element.role == "tablist" or any(element.find(elements.is_tab))
        )
        return is_navigation and not has_tabs and not elements.is_prose(element)

    def _remains_of(self, element: Element, style: Style) -> list[Node]:
        """What counts of an element that is not shown as text."""
        tag, shown = element.tag, ""
        if tag == "title":
            self.title = self.title or element.words()
        elif tag == "style":
            self._rules |= elements.class_styles(element.words())
        elif tag == "iframe":
            self.left_out["embedded page"] += 1
        elif tag == "select":
            chosen = element.find(lambda option: "selected" in option.attributes)
            shown = " ".join(option.words() for option in chosen)
        elif tag == "svg":
            self.left_out["drawing's label"] += len(list(element.find(lambda e: e.tag == "text")))
            titles = (child.words() for child in element.elements() if child.tag == "title")
            shown = self._shown_by(element) or "".join(titles) * self._in_table()
        nodes = self._apart(shown, element, style)
        if tag in BLOCKS:
            nodes.append(Element("div", {}, element.line, element.start, element.start))
        for content in element.find(elements.is_content):  # whatever a theme wraps around it
            nodes += self._element(content, element, style)
        if tag in BLOCKS:
            nodes.append(Element("div", {}, element.line, element.end, element.end))
        return nodes

    def _shown_by(self, element: Element) -> str:
        """What a picture, a form's field or an icon says."""
        tag, attributes = element.tag, element.attributes
        if tag == "img":
            self.left_out["picture"] += "alt" not in attributes
            return attributes.get("alt", "")
        if tag in ("object", "embed"):
            self.left_out["embedded object"] += 1
        if not attributes:
            return ""
        if tag == "input" and attributes.get("type", "text").lower() in _TYPED_IN:
            return attributes.get("value", "")
        if (is_ticked := elements.ticked(tag, attributes)) is not None:
            return box(is_ticked)
        return elements.icon_text(tag, attributes) if self._in_table() else ""

    def _in_table(self) -> bool:
        return bool(self._inside["table"])

    def _apart(self, text: str, element: Element, style: Style) -> list[Node]:
        words = " ".join(text.split())
        return [self._text(f" {words} ", element.line, style)] if words else []

    def _line_break(self, element: Element) -> Node:
        """Two in a row end a paragraph."""
        if self._before == "\r" and not self._inside["pre"]:
            return Element("p", {}, element.line, element.start, element.end)
        self._before = "\r"
        return Text("\r")

    def _marked(self, nodes: list[Node], look: str, before: str, *, is_link: bool) -> list[Node]:
        """Keeps a footnote's mark or a power apart from the figure before it. An anchor goes."""
        texts = [node for node in nodes if isinstance(node, Text)]
        if not texts or len(texts) < len(nodes):
            return nodes
        first, words = texts[0], "".join(text.text for text in texts)
        if is_link and words.strip() and not words.strip(_ANCHOR_SIGNS):
            self._before = before
            return []
        is_mark = self._inside["raised"] or words.startswith("^") or before[-1:].isdigit()
        is_note = look == "footnote" or (is_link and is_mark)
        if is_note and (label := _NOTE_LABEL.fullmatch(words.removeprefix("^"))):
            self._before, self._after_note = note_mark(label[1]), True
            return [first._replace(text=self._before)]
        if look == "small":  # a note or the cents, but no part of the figure before
            is_joined = (before[-1:] + words[:1]).isdigit() and not self._inside["raised"]
            return [first._replace(text=" "), *nodes] if before and is_joined else nodes
        if look in ("raised", "lowered"):
            shifted = (raised if look == "raised" else lowered)(before, words)
            return nodes if shifted == words else [first._replace(text=shifted)]
        return nodes


def _as_xml(element: Element) -> ElementTree.Element:
    xml = ElementTree.Element(element.tag, element.attributes)
    xml.text = "".join(child.text for child in element.children if isinstance(child, Text))
    xml.extend([_as_xml(child) for child in element.elements()])
    return xml
