"""What an element is for, as far as its tag and attributes show."""

import re
from dataclasses import dataclass


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNSEEN = _names("script style noscript template svg iframe select title")
NEVER_CLOSED = _names("""
    area base br col embed hr img input link meta source track wbr dd dt li option p td th tr
""")
PARAGRAPHS = _names("""
    address article aside blockquote body center details div dl fieldset figure footer form h1 h2
    h3 h4 h5 h6 header hr main ol p pre section table ul
""")
LINES = _names("br button caption dd dt figcaption legend li summary td textarea th tr")
_CELL_ENDS = _names("td th tr tbody tfoot")
ENDED_BY = {"p": PARAGRAPHS, "td": _CELL_ENDS, "th": _CELL_ENDS, "tr": _names("tr tbody tfoot")}
ENDED_BY |= {"li": _names("li")}
"""The tags that end an element whose own end tag is left out."""
TABLE_ROLES = {"table": "table", "grid": "table", "row": "tr", "columnheader": "th"}
TABLE_ROLES |= dict.fromkeys(("cell", "gridcell", "rowheader"), "td")
"""The tag that a `div` with each role stands for."""
HEADINGS = {f"h{level}": level for level in range(1, 7)}

_NAVIGATION_ROLES = _names("navigation search contentinfo menu menubar")
_NAVIGATION_NAMES = _names("""
    nav navbar navigation navheader navfooter nav-panel sphinxsidebar breadcrumb breadcrumbs toc
    table-of-contents
""")
_MAY_BE_NAVIGATION = _names("aside div header ol table ul")
_FURNITURE_NAMES = _names("headerlink hash-link skip-link skip-to-content linenos katex-html")
_STYLES = {"del": "struck", "s": "struck", "strike": "struck", "sup": "raised", "sub": "lowered"}
_STYLES |= {"small": "small"}
_STYLE = re.compile(
    r"(?P<struck>line-through)|(?P<lowered>vertical-align: *sub)"
    r"|(?P<raised>vertical-align: *super|(?<![\w-])top: *-0?\.\d+em)"
)
_HIDDEN = re.compile(r"display: *none|visibility: *hidden|mso-hide: *all")
_NOTE = re.compile(r"noteref|footnote-?(?:ref|anc)|fnref|sdendnote|sdfootnotesym|msofootnoteref")
_RAISED_NAMES = _names("sup super superscript footnote fn")
_ICON = re.compile(
    r"(?:^|\s)(?:fa|bi|icon|glyphicon|lucide|feather|mdi|octicon|ti)-(?:circle-|square-)?"
    r"(?:(?P<yes>check|checkmark|tick|ok)|times|xmark|x|close|cross|remove)2?(?![a-z])"
)
_NUMERALS = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_NUMERALS |= {"lower-roman": "i", "upper-roman": "I"}
_IMPRINT = re.compile(
    r"(?i)©|^copyright|rights reserved|^last updated"
    r"|^(?:built|created|generated|made|powered) (?:by|with|using)"
)
_SWITCH = re.compile(r"toggle|(?:^|[\s_-])tab(?:s|bed)?(?![a-z])|(?:^|\s)(?:__|md-)")

Attributes = dict[str, str]


@dataclass(slots=True)
class Navigation:
    """The text of an element that is marked as navigation, which it may not be."""

    linked: int = 0
    unlinked: int = 0
    has_sentence: bool = False

    def add(self, text: str, *, is_link: bool) -> None:
        if is_link:
            self.linked += len(text)
        elif not _IMPRINT.search(text):
            self.unlinked += len(text)
            self.has_sentence |= text.endswith((".", "。"))

    def is_prose(self) -> bool:
        return self.has_sentence and self.unlinked > 2 * self.linked


@dataclass(slots=True)
class Element:
    tag: str
    dropped: bool = False
    navigation: Navigation | None = None
    """What it is dropped as part of, if that is the reason."""
    role: str = ""
    """What `role_of` gives."""
    number: int = 1
    """Of its next item, if it is an ordered list."""
    numerals: str = "1"
    step: int = 1
    items: int = 0


def class_styles(css: str) -> dict[str, str]:
    """The rules for single classes that raise, lower or strike text, as exported pages have."""
    rules = (rule.rpartition("{") for rule in css.lower().split("}"))
    return {
        named[1]: declarations
        for selectors, _, declarations in rules
        if _STYLE.search(declarations)
        for selector in selectors.split(",")
        if (named := re.fullmatch(r"(?:span)?\.([\w-]+)", selector.strip()))
    }


def role_of(tag: str, attributes: Attributes, parent: Element, classes: dict[str, str]) -> str:
    """A style such as `raised` or `struck block`, `note`, a tab's or table's role, or none."""
    if not attributes:
        return _STYLES.get(tag, "")
    role, names = attributes.get("role", ""), attributes.get("class", "").lower()
    if role in ("tablist", "tab", "tabpanel"):
        return role
    if role in TABLE_ROLES and tag in ("div", "span"):
        return role
    if "tabbed-" in names:  # as MkDocs writes them
        return {"tabbed-labels": "tablist", "tabbed-block": "tabpanel"}.get(names.split()[0], "")
    if tag == "label" and parent.role == "tablist":
        return "tab"
    if tag in ("a", "sup", "span") and _NOTE.search(
        f"{role} {names} {attributes.get('epub:type')}"
    ):
        return "note"
    style = attributes.get("style", "").lower() + "".join(classes.get(n, "") for n in names.split())
    if tag in PARAGRAPHS or tag in NEVER_CLOSED:
        return "struck block" * ("line-through" in style and (tag in ENDED_BY or tag == "div"))
    if tag in ("span", "small") and not _RAISED_NAMES.isdisjoint(names.split()):
        return "raised"  # by a stylesheet that we don't see
    styled = _STYLE.search(style)
    return str(styled.lastgroup) if styled else _STYLES.get(tag, "")


def is_furniture(attributes: Attributes) -> bool:
    return not _FURNITURE_NAMES.isdisjoint(attributes.get("class", "").lower().split())


def is_navigation(tag: str, attributes: Attributes) -> bool:
    names = attributes.get("class", "").lower().split()
    if "section" not in names:  # whose id is its title, which may well be "Navigation"
        names.append(attributes.get("id", "").lower())
    is_named = tag in _MAY_BE_NAVIGATION and not _NAVIGATION_NAMES.isdisjoint(names)
    return tag == "nav" or attributes.get("role") in _NAVIGATION_ROLES or is_named


def is_hidden(tag: str, attributes: Attributes) -> bool:
    """For good. A block with a name is usually one that a click opens, as a tab or an answer."""
    style = attributes.get("style", "").lower()
    if attributes.get("hidden", "until-found") == "until-found" and not _HIDDEN.search(style):
        return False
    if tag in NEVER_CLOSED and tag not in ENDED_BY:
        return False
    return tag in ("span", "td", "th") or attributes.keys().isdisjoint(("id", "class", "role"))


def ticked(tag: str, attributes: Attributes) -> bool | None:
    """Whether a box is ticked; `None` if it is no box, or one that only opens a menu or a tab."""
    if tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
        names = " ".join(attributes.get(name, "") for name in ("class", "name", "id"))
        return None if _SWITCH.search(names) else "checked" in attributes
    if attributes.get("role") in ("checkbox", "radio", "switch"):
        return attributes.get("aria-checked") == "true"
    if tag == "li" and "data-inline-task-id" in attributes:  # as Confluence exports a task
        return "checked" in attributes.get("class", "").split()
    if tag == "li" and "data-checked" in attributes:  # as editors on the web save one
        return attributes["data-checked"] == "true"
    states = {"checkbox-on": True, "checkbox-off": False}  # Notion's
    if tag == "li":
        states = {"checked": True, "unchecked": False}
    return next((states[n] for n in attributes.get("class", "").split() if n in states), None)


def icon_text(tag: str, attributes: Attributes) -> str:
    """What an icon says. In a table of features it is the cell's whole answer."""
    if tag not in ("i", "span", "svg"):
        return ""
    if icon := _ICON.search(attributes.get("class", "")):
        return "✓" if icon["yes"] else "✗"
    return attributes.get("aria-label", "") * (tag != "span" or attributes.get("role") == "img")


def numerals_of(attributes: Attributes) -> str:
    """How an ordered list writes its first item."""
    styled = (first for name, first in _NUMERALS.items() if name in attributes.get("style", ""))
    return next(styled, attributes.get("type", "1"))


def count(attributes: Attributes, name: str, default: int = 1) -> int:
    text = attributes.get(name, "").strip()[:9]
    return int(text) if text.isdecimal() else default
