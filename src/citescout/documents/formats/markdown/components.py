"""The label that a box, a tab or a component gives to what it wraps."""

import re

from citescout.documents.structure.blocks import Label, Span
from citescout.documents.structure.document import NOTES

_TABS = ("tab", "tab-item", "tabitem", "tabs.tab")
_ATTRIBUTE = re.compile(r"""(?:(\w+)[=:] ?)?(?:\{?(["'])(.*?)\2|(?<==)\{([-\w.]+)\})""")
_NAMING = ("name", "path", "query", "body", "param")
"""The attributes by which an entry of an API's reference is named."""


def box_label(name: str, title: str, span: Span) -> Label:
    """A tab's, or that of a box such as `!!! warning "Disks"`."""
    name, title = name.lower(), title.strip(" []|\"'")
    if name in _TABS:
        return Label("tab", title, span)
    kind = name.capitalize() if name in NOTES and title.lower() != name else ""
    return Label("note", " – ".join(filter(None, [kind, title])), span)


def tag_label(tag: str, attributes: str, span: Span, listed: dict[str, str]) -> Label:
    """`listed` has the labels that the group gave its tabs. Each is taken out as it is used."""
    given = _attributes(attributes)
    title = given.get("label") or given.get("title") or ""
    if tag.lower() in _TABS:
        value = next((given[key] for key in ("header", "name", "value", "") if key in given), "")
        return Label("tab", title or listed.pop(value or next(iter(listed), ""), value), span)
    if tag.lower() in ("tabs", "tabpane"):
        return Label("note", "", span)
    if not title and (name := next((given[key] for key in _NAMING if key in given), "")):
        facts = [f"{key}: {given[key]}" for key in ("type", "default") if key in given]
        facts += ["required"] * ("required" in attributes.split())
        return Label("term", f"{name} ({', '.join(facts)})" if facts else name, span)
    return box_label(given.get("style") or given.get("type") or tag, title, span)


def listed_labels(attributes: str) -> dict[str, str]:
    """Docusaurus may list the labels on the group, as `values={[{label: 'Gold', value: 'b'}]}`."""
    if items := re.search(r"items=\{\[([^{}]*)\]", attributes):  # and Nextra does so in order
        return {words: words for _, _, words, _ in _ATTRIBUTE.findall(items[1])}
    entries = map(_attributes, re.findall(r"\{[^{}]*\}", attributes))
    return {e["value"]: e["label"] for e in entries if {"value", "label"} <= e.keys()}


def _attributes(text: str) -> dict[str, str]:
    return {key: words or bare for key, _, words, bare in _ATTRIBUTE.findall(text)[::-1]}
