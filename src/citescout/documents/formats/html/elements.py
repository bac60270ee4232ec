"""What an element is for, as far as its tag and attributes show."""

import re

from citescout.documents.formats.html.tree import (
    HEADINGS,
    PARAGRAPHS,
    VOID,
    Attributes,
    Element,
    names,
)
from citescout.documents.structure.document import NOTES

UNSEEN = names("script style noscript template svg iframe select title")
BLOCKS = PARAGRAPHS | names("""
    button caption dd dt figcaption legend li summary tbody td textarea tfoot th thead tr
""")
CODE = names("code kbd samp tt")

_ROLES = {"table": "table", "grid": "table", "row": "tr", "columnheader": "th"}
_ROLES |= dict.fromkeys(("cell", "gridcell", "rowheader"), "td")
_ROLES |= {"tablist": "tablist", "tab": "tab", "tabpanel": "panel", "note": "note"}
_ROLES |= {"heading": "heading"}
_CLASS_ROLES = {
    name: role
    for role, classes in {
        "tablist": "tabbed-labels tabbed-set sd-tab-set tab-set",
        "tab": "sd-tab-label tab-label",
        "panel": "tabbed-block sd-tab-content tab-pane",
        "heading": "rubric section-header",
        "caption": "code-block-caption",
        "table": "summary-table",
        "note": "admonition admonitionblock theme-admonition markdown-alert callout notecard",
    }.items()
    for name in classes.split()
}
"""As MkDocs, Sphinx, Bootstrap, Docusaurus, Asciidoctor, rustdoc and Javadoc name them."""
_TAG_ROLES = {tag: tag for tag in names("table tr td th pre dl details")}
_TAG_ROLES |= {"ul": "list", "ol": "list", "li": "item", "caption": "caption"}
_TAG_ROLES |= {"figcaption": "caption"} | dict.fromkeys(HEADINGS, "heading")
_TITLED = names("table example figure listingblock literalblock exampleblock imageblock")
"""The classes of what DocBook and Asciidoctor put a `title` on."""

_NAVIGATION_ROLES = names("navigation search contentinfo menu menubar")
_NAVIGATION_NAMES = names("""
    nav navbar navigation navheader navfooter nav-panel sphinxsidebar breadcrumb breadcrumbs toc
    table-of-contents toctree-wrapper mini-toc section-toc rustdoc-breadcrumbs
""")
_MAY_BE_NAVIGATION = names("aside div dl header ol table ul")
_FURNITURE_NAMES = names("""
    headerlink hash-link skip-link skip-to-content linenos katex-html viewcode-link hideme
    copybtn copy-button md-clipboard rightside
""")
_STYLES = {"del": "struck", "s": "struck", "strike": "struck", "sup": "raised", "sub": "lowered"}
_STYLES |= {"small": "small"}
_STYLE = re.compile(
    r"(?P<struck>line-through)|(?P<lowered>vertical-align: *sub)"
    r"|(?P<raised>vertical-align: *super|(?<![\w-])top: *-0?\.\d+em)"
)
_HIDDEN = re.compile(r"display: *none|visibility: *hidden|mso-hide: *all")
_NOTE = re.compile(r"noteref|footnote-?(?:ref|anc)|fnref|sdendnote|sdfootnotesym|msofootnoteref")
_RAISED_NAMES = names("sup super superscript footnote fn")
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


def role_of(element: Element, parent: Element) -> str:
    """Its part in the page's structure, such as `heading`, `note`, `panel` or `td`, or none."""
    tag, classes = element.tag, element.classes
    stated = "tab" if is_tab(element) else _ROLES.get(element.attributes.get("role", ""))
    if stated in ("tablist", "tab", "panel"):
        return stated
    if tag in _TAG_ROLES:
        return _TAG_ROLES[tag]
    if role := stated or next((_CLASS_ROLES[n] for n in classes if n in _CLASS_ROLES), ""):
        return "" if role == "note" and tag not in BLOCKS else role
    if "filename" in classes and "highlight" in parent.classes:
        return "caption"
    if parent.role == "tablist":
        is_panel = "tab-content" in classes or "tabbed-content" in classes
        if is_panel and not any("tabbed-block" in child.classes for child in element.elements()):
            return "panel"
        return "tab" * (tag == "label")
    if tag in ("div", "aside") and not NOTES.isdisjoint(classes):
        return "note"
    return "caption" * ("title" in classes and not _TITLED.isdisjoint(parent.classes))


def style_of(element: Element, rules: dict[str, str]) -> str:
    """`struck`, `raised`, `lowered`, `small`, `footnote` for the mark of one, or none."""
    tag, attributes = element.tag, element.attributes
    if not attributes:
        return _STYLES.get(tag, "")
    classes = element.classes
    style = attributes.get("style", "").lower() + "".join(rules.get(n, "") for n in classes)
    if tag in BLOCKS:
        return "struck" * ("line-through" in style)
    if tag in ("a", "sup", "span") and _NOTE.search(
        f"{attributes.get('role')} {classes} {attributes.get('epub:type')}"
    ):
        return "footnote"
    if tag in ("span", "small") and not _RAISED_NAMES.isdisjoint(classes):
        return "raised"  # by a stylesheet that we don't see
    styled = _STYLE.search(style)
    return str(styled.lastgroup) if styled else _STYLES.get(tag, "")


def is_tab(element: Element) -> bool:
    stating = ("role", "data-toggle", "data-bs-toggle")
    return any(element.attributes.get(name) == "tab" for name in stating)


def is_content(element: Element) -> bool:
    return element.tag in ("main", "article", "body") or element.attributes.get("role") == "main"


def is_furniture(element: Element) -> bool:
    classes = element.classes
    if element.tag == "a" and "src" in classes:  # rustdoc's link to the source
        return True
    return not _FURNITURE_NAMES.isdisjoint(classes) or element.attributes.get("id") == "copy-path"


def is_navigation(element: Element) -> bool:
    """Whether it is marked as such, which it may not be."""
    if element.tag == "nav" or element.attributes.get("role") in _NAVIGATION_ROLES:
        return True
    if element.tag not in _MAY_BE_NAVIGATION:
        return False
    called = element.classes
    if "section" not in called:  # whose id is its title, which may well be "Navigation"
        called.append(element.attributes.get("id", "").lower())
    if not _NAVIGATION_NAMES.isdisjoint(called) or any(name.endswith("-nav") for name in called):
        return True
    parts = element.children[:3] if "header" in called else ()  # as Texinfo writes one
    return any(isinstance(part, Element) and any(part.find(_turns_page)) for part in parts)


def _turns_page(element: Element) -> bool:
    return element.attributes.get("rel") in ("next", "prev", "up")


def is_prose(element: Element) -> bool:
    """Whether it has a sentence, and far more words outside its links than within them."""
    linked, unlinked = 0, list[str]()
    pending = [element]
    while pending:
        for child in pending.pop().children:
            if not isinstance(child, Element):
                unlinked += [] if _IMPRINT.search(child.text.strip()) else [child.text.strip()]
            elif child.tag == "a":
                linked += len(child.words())
            elif child.tag not in UNSEEN and not is_navigation(child):
                pending.append(child)
    has_sentence = any(text.endswith((".", "。")) for text in unlinked)
    return has_sentence and sum(map(len, unlinked)) > 2 * linked


def language_of(*elements: Element) -> str:
    """Of code, from the first of its elements that names one."""
    for element in elements:
        for name in element.classes:
            if name.startswith(("language-", "lang-", "highlight-")):
                return name.partition("-")[2].replace("default", "").replace("none", "")
    return ""


def is_hidden(tag: str, attributes: Attributes) -> bool:
    """For good. A block with a name is usually one that a click opens, as a tab or an answer."""
    style = attributes.get("style", "").lower()
    if attributes.get("hidden", "until-found") == "until-found" and not _HIDDEN.search(style):
        return False
    if tag in VOID:
        return False
    return tag in ("span", "td", "th") or attributes.keys().isdisjoint(("id", "class", "role"))


def ticked(tag: str, attributes: Attributes) -> bool | None:
    """Whether a box is ticked; `None` if it is no box, or one that only opens a menu or a tab."""
    if tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
        called = " ".join(attributes.get(name, "") for name in ("class", "name", "id"))
        return None if _SWITCH.search(called) else "checked" in attributes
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
