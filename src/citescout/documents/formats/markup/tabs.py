"""Tabs, whose label says what their text is true of: a plan, a system, a language."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document, Section, tab_label, tab_place, tidy

_OPENING = re.compile(
    r"""^(?P<indent>[ \t]*)(?:
        ===[!+]*[ ]+"(?P<mkdocs>[^\n]+)"[ \t]*$
      | \.\.[ ](?:(?:group-|code-)?tab|tab-item)::[ ]+(?P<sphinx>[^\n]+)
      | (?P<fence>:{3,}|/{3,})[ ]?(?:\{tab-item\}|tab[ ]\|)[ ]*(?P<fenced>[^\n]+)
      | (?:<Tab(?:Item|s\.Tab)?|\{\{[<%][ ]tab|\{%[ ]tab)(?P<attributes>\s[^>]{0,500}?)(?:>|%\})\}*
    )""",
    re.VERBOSE | re.MULTILINE,
)
_CLOSING_TAG = re.compile(r"</Tab(?:Item|s\.Tab)?>|\{\{[<%] /tab [>%]\}\}|\{% endtab %\}")
_LABELS = [re.compile(rf"""{key}\{{?(["'])(.*?)\1""") for key in ("label=", "title=", "name=", "")]
_ENTRY, _KEY = re.compile(r"\{[^{}]*\}"), re.compile(r"""(label|value): *(["'])(.*?)\2""")
_MOST_TABS, _LONGEST_TAB = 1000, 50_000
"""In a page, and in characters: tabs that nothing closes would take quadratic time."""
_TOGETHER = 1500
"""Characters. Tabs that take no more stay in one passage, with the words that lead in to them."""


class Tab(NamedTuple):
    start: int
    body: int
    """Where its opening line or tag ends."""
    end: int
    label: str


def tabs_in(text: str) -> list[Tab]:
    """In order of opening. One that is cut off runs to the end of the text."""
    return list(_tabs(text.replace("\r", "\n")))


def with_tabs(document: Document) -> Document:
    """Keeps a short group of tabs uncut, and puts the label above each tab of a long one."""
    code, text = document.unbroken, document.text
    if not (tabs := [tab for tab in tabs_in(text) if not _is_within(tab.start, code)]):
        return document
    sections, whole = list(document.sections), []
    for group in _groups(tabs, text):
        span = Span(group[0].start, _line_end(text, max(tab.end for tab in group)))
        first = bisect_right(sections, span.start, key=itemgetter(0))
        is_undivided = first == len(sections) or sections[first].start >= span.end
        if span.end - span.start <= _TOGETHER and is_undivided:
            whole.append(span)
        else:
            for tab in group:
                _label(sections, tab._replace(end=min(_line_end(text, tab.end) + 1, len(text))))
    kept = [b for b in code if not (_is_within(b.start, whole) or _is_within(b.end - 1, whole))]
    return replace(document, sections=sections, unbroken=sorted([*kept, *whole]))


def _tabs(text: str) -> Iterator[Tab]:
    for found in islice(_OPENING.finditer(text), _MOST_TABS):
        label = found["mkdocs"] or found["sphinx"] or found["fenced"]
        if found["attributes"]:
            named = next(filter(None, (key.search(found["attributes"]) for key in _LABELS)), None)
            label, closing = named[2] if named else "", _CLOSING_TAG
            if "label=" not in found["attributes"]:
                label = _listed_label(text, found.start(), label)
        elif found["fence"]:
            closing = re.compile(rf"\n[ \t]*{found['fence']}[ \t]*$", re.MULTILINE)
        else:
            closing = re.compile(rf"(?<=\S)(?=\s*\n[ \t]{{0,{len(found['indent'])}}}\S)")
        end = closing.search(text, found.end(), found.end() + _LONGEST_TAB)
        if label:
            last = end.end() if end else min(len(text), found.end() + _LONGEST_TAB)
            yield Tab(found.start(), found.end(), last, tidy(label))


def _listed_label(text: str, start: int, value: str) -> str:
    """Docusaurus may list the labels on the group, as `values={[{label: 'Gold', value: 'b'}]}`."""
    group = text.rfind("<Tabs", max(start - _LONGEST_TAB, 0), start)
    for entry in _ENTRY.findall(text, group, min(group + 2000, start)) if group >= 0 else ():
        given = {key: words for key, _, words in _KEY.findall(entry)}
        if given.get("value") == value:
            return str(given.get("label", value))
    return value


def _groups(tabs: Sequence[Tab], text: str) -> list[list[Tab]]:
    groups, end = [[tabs[0]]], tabs[0].end
    for tab in tabs[1:]:
        if text[end : tab.start].strip():
            groups.append([])
        groups[-1].append(tab)
        end = max(end, tab.end)
    return groups


def _label(sections: list[Section], tab: Tab) -> None:
    first, last = (bisect_right(sections, at, key=itemgetter(0)) for at in (tab.start, tab.end))
    inside = [sections[first - 1]._replace(start=tab.start), *sections[first:last]]
    after = inside[-1]._replace(start=tab.end)
    sections[first:last] = [
        *(
            Section(start, _under(heading, tab.label), _place(place, tab.label))
            for start, heading, place in inside
        ),
        after,
    ]


def _under(heading: str, label: str) -> str:
    is_too_deep = len(heading) > 5 * HEADING_CHARACTERS
    return heading if is_too_deep else f"{heading} > {label}".removeprefix(" > ")


def _place(place: str, label: str) -> str:
    outer = tab_label(place)
    return tab_place(f"{outer}, {label}") if outer else place or tab_place(label)


def _is_within(offset: int, spans: Sequence[Span]) -> bool:
    index = bisect_right(spans, offset, key=itemgetter(0)) - 1
    return index >= 0 and offset < spans[index].end


def _line_end(text: str, offset: int) -> int:
    return found if (found := text.find("\n", offset)) >= 0 else len(text)
