"""Walks what a page shows, and gives each of its blocks with the labels that it stands under."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from citescout.documents.formats.html import elements
from citescout.documents.formats.html.tables import Table
from citescout.documents.formats.html.transcript import (
    Transcript,
    first_line,
    flattened,
    moved,
    seen,
)
from citescout.documents.formats.html.tree import HEADINGS, Element, Node, Text
from citescout.documents.formats.numerals import numeral
from citescout.documents.structure.blocks import Block, LabelKind, Span
from citescout.documents.structure.document import NOTES, is_note_title
from citescout.documents.structure.lists import MINOR, ListBuilder


def blocks_of(root: Element, out: Transcript, title: str = "") -> list[Block]:
    page = _Page(out, ListBuilder(title))
    page.read(root)
    return page.builder.blocks()


class _Page:
    def __init__(self, out: Transcript, builder: ListBuilder) -> None:
        self.builder, self._out = builder, out
        self._path: list[Element] = []
        self._tabs: list[list[Element]] = []  # of each group, until their panels come
        self._readers: dict[str, Callable[[Element], None]] = {
            "heading": self._heading,
            "list": self._list,
            "item": self._item,
            "dl": self._definitions,
            "details": self._details,
            "note": self._note,
            "pre": self._code,
            "table": self._table,
            "tablist": self._tablist,
            "tab": self._tab,
            "panel": self._panel,
        }

    def read(self, element: Element) -> None:
        self._path.append(element)
        reader = self._readers.get(element.role, self._flow)
        caption = next((child for child in element.elements() if child.role == "caption"), None)
        if caption and element.role != "note":
            with self._under("caption", caption, element):
                reader(element)
        else:
            reader(element)
        self._path.pop()

    def _flow(self, parent: Element, read: Callable[[Element], None] | None = None) -> None:
        """Text between blocks is a paragraph."""
        texts: list[Text] = []
        start = parent.start
        for child in parent.children:
            if isinstance(child, Text):
                texts.append(child)
            else:
                self._paragraph(texts, Span(start, child.start))
                (read or self.read)(child)
                texts, start = [], child.end
        self._paragraph(texts, Span(start, parent.end))

    def _paragraph(self, texts: Sequence[Text], source: Span) -> None:
        worded = [text for text in texts if text.text.strip()]
        if not worded or (all(text.is_jump for text in worded) and not self._in_definition()):
            return  # such as "Back to top", or an entry in the page's list of its sections
        marker = self.builder.marker
        mark = marker if marker == "-" or marker[:-1].isdecimal() else f"- {marker}"
        span = self._out.write(texts, source, f"{mark} " * bool(marker), 1 if marker else 2)
        if not (words := seen(texts)):
            self.builder.add("comment", span, " ".join("".join(t.text for t in texts).split()))
        else:
            self.builder.paragraph(span, words)

    def _in_definition(self) -> bool:
        return any(element.tag == "dd" for element in self._path)

    def _label(self, element: Element, mark: str = "", line: int = 0) -> tuple[str, Span | None]:
        """Writes it, on another `line` if one is given, and takes it out of the page."""
        texts = list(flattened(element.children))
        element.children = []
        if not first_line(texts):
            return "", None
        source = Span(element.start, element.end)
        span = self._out.write(moved(texts, line) if line else texts, source, mark)
        return seen(texts, backticks=False), span

    @contextmanager
    def _under(self, kind: LabelKind, title: Element, whole: Element) -> Iterator[None]:
        """A title is written above what it names, wherever it stands."""
        line = whole.line * (_first_word(whole) is not _first_word(title))
        with self.builder.under(kind, *self._label(title, line=line)):
            yield

    def _heading(self, element: Element) -> None:
        level = HEADINGS.get(element.tag) or elements.count(element.attributes, "aria-level", MINOR)
        text, span = self._label(element, "#" * min(level, 6) + " ")
        if span:
            self.builder.heading(level, text, span)

    def _list(self, element: Element) -> None:
        items = sum(child.role == "item" for child in element.elements())
        step = -1 if "reversed" in element.attributes else 1
        number = elements.count(element.attributes, "start", items if step < 0 else 1)
        numerals = elements.numerals_of(element.attributes)

        def read(child: Element) -> None:
            nonlocal number
            if child.role != "item" or element.tag != "ol":
                self.read(child)
                return
            number = elements.count(child.attributes, "value", number)
            self._item(child, f"{numeral(number, numerals)}.")
            number += step

        self._flow(element, read)

    def _item(self, element: Element, marker: str = "-") -> None:
        """Javadoc and many themes set out whole sections as the items of a list."""
        if marker == "-" and element.holds("section", *HEADINGS):
            self._flow(element)
            return
        self.builder.begin_item(marker)
        self._flow(element)
        self.builder.end_item()

    def _definitions(self, element: Element) -> None:
        """Terms in a row share the definitions that follow them."""
        terms: list[tuple[str, Span]] = []
        is_open = False

        def define() -> None:
            nonlocal is_open
            if terms:
                names = ", ".join(name.removesuffix(":") for name, _ in terms)
                self.builder.open("term", names, Span(terms[0][1].start, terms[-1][1].end))
                is_open = True
                terms.clear()

        def end() -> None:
            nonlocal is_open
            if is_open:
                self.builder.close()
            is_open = False

        def read(child: Element) -> None:
            if child.tag == "dt":
                end()
                name, span = self._label(child)
                terms.extend([(name, span)] if span else [])
            elif child.tag == "div" and any(part.tag == "dt" for part in child.elements()):
                self._flow(child, read)
            else:
                define()
                if child.role == "heading":
                    end()
                self.read(child)

        self._flow(element, read)
        define()
        end()

    def _details(self, element: Element) -> None:
        summary = next((child for child in element.elements() if child.tag == "summary"), None)
        if summary is None:
            self._flow(element)
            return
        is_note = is_note_title(summary.words()) or not NOTES.isdisjoint(element.classes)
        title = next(summary.find(lambda child: child.role == "heading"), summary)
        with self._under("note" if is_note else "term", title, element):
            self._flow(element)

    def _note(self, element: Element) -> None:
        """A box without a title is named by its class."""
        title = _title_of(element)
        if title is None:
            name = next((name for name in element.classes if name in NOTES), "")
            with self.builder.under("note", name.capitalize()):
                self._flow(element)
        elif title.tag in ("h1", "h2") and not is_note_title(title.words()):
            self._flow(element)  # a part of the page whose class happens to be `info` or the like
        else:
            with self._under("note", title, element):
                self._flow(element)

    def _code(self, element: Element) -> None:
        texts = list(_code_texts(element))
        if not first_line(texts):
            return
        span = self._out.write_code(texts, Span(element.start, element.end))
        code = "".join(text.text for text in texts if not text.is_struck).replace("\r", "\n")
        language = elements.language_of(*self._path[:-4:-1])
        self.builder.inside("code", span, code.lstrip("\n").rstrip(), language)

    def _table(self, element: Element) -> None:
        table = Table(element)
        if table.is_layout():
            self._flow(element)
            return
        strays: list[Node] = [*moved(list(flattened(table.strays)), element.line)]
        self._flow(Element("div", {}, element.line, element.start, element.start, strays))
        self.builder.extend(table.blocks(self._out))

    def _tablist(self, element: Element) -> None:
        self._tabs.append([])
        self._flow(element)

    def _tab(self, element: Element) -> None:
        self._tabs = self._tabs or [[]]
        self._tabs[-1].append(element)

    def _panel(self, element: Element) -> None:
        """Its tab is the one that it names, or else the next of its group."""
        self._tabs = list(filter(None, self._tabs))
        if not self._tabs:
            self._flow(element)
            return
        group, named = self._tabs[-1], element.attributes.get("aria-labelledby", "")
        tab = next((tab for tab in group if tab.attributes.get("id") == named), group[0])
        group.remove(tab)
        with self._under("tab", tab, element):
            self._flow(element)


def _first_word(node: Node) -> Text | None:
    texts = [node] if isinstance(node, Text) else node.texts()
    return next((text for text in texts if text.text.strip()), None)


def _title_of(box: Element) -> Element | None:
    """The element that holds its first words, if that is a heading or is named as one."""
    inner: Node | None = box
    while isinstance(inner, Element):
        is_named = any("title" in name or "heading" in name for name in inner.classes)
        if inner is not box and (is_named or inner.role == "heading" or _only_names_a_note(inner)):
            return inner
        inner = next(filter(_first_word, inner.children), None)
    return None


def _only_names_a_note(element: Element) -> bool:
    return not element.elements() and is_note_title(element.words())


def _code_texts(element: Element) -> Iterator[Text]:
    """Some highlighters make a block of each line."""
    last = "\n"
    for text in flattened(element.children, ""):
        if text.text or last not in "\r\n":
            yield text if text.text else Text("\r")
            last = text.text[-1:] or "\r"
