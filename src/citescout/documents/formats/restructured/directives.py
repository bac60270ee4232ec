"""Takes a directive apart, and says what each of those that Docutils and Sphinx have is for."""

import re
from dataclasses import dataclass

from citescout.documents.formats.markup.lines import Line, Lines, span_of, trimmed
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import NOTES

DIRECTIVE = re.compile(r"\.\.\s+([\w+.-]++(?::[\w+.-]++)*+) ?::(?:\s|$)")
_OPTION = re.compile(r":([\w -]+):(?:\s+|$)")
_PURPOSES = {
    name: purpose
    for purpose, names in {
        "code": """
            code code-block sourcecode doctest testcode testoutput parsed-literal productionlist
            ipython prompt console jupyter-execute graphviz digraph mermaid uml
        """,
        "math": "math",
        "raw": "raw",
        "include": "include literalinclude mdinclude",
        "markup": """
            toctree index contents meta highlight currentmodule default-role default-domain role
            sectnum target-notes tabularcolumns title autosummary program rst-class cssclass
            sectionauthor moduleauthor codeauthor namespace namespace-push namespace-pop header
            footer
        """,
        "comment": "todo testsetup testcleanup",
        "note": f"{' '.join(NOTES)} error seealso",
        "titled note": "admonition sidebar topic",
        "version": "versionadded versionchanged versionremoved deprecated deprecated-removed",
        "tab": "tab tab-item group-tab code-tab md-tab-item",
        "container": """
            only ifconfig container tabs tab-set md-tab-set grid grid-item hlist module automodule
            card-carousel div
        """,
        "prose": "epigraph pull-quote highlights compound centered line-block acks",
        "glossary": "glossary",
        "picture": "image figure",
        "heading": "rubric",
        "table": "table list-table flat-table csv-table",
        "entry": """
            function method class exception attribute property data decorator classmethod
            staticmethod abstractmethod coroutinefunction coroutinemethod type member macro var
            struct union enum enumerator option cmdoption envvar confval describe object opcode
        """,
    }.items()
    for name in names.split()
}
_WITHOUT_ARGUMENTS = ("note", "prose", "math", "comment")
_VERSIONS = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
    "deprecated-removed": "Deprecated since version {}, removed in version {}",
}


@dataclass(frozen=True)
class Directive:
    name: str
    """Without its domain, as `function` for `py:function`."""
    purpose: str
    """Empty for one that a site defines for itself."""
    arguments: list[str]
    """A line each."""
    options: dict[str, Lines]
    content: Lines
    head: Span
    """Up to the end of its arguments."""
    span: Span

    def argument(self) -> str:
        return " ".join(self.arguments)

    def option(self, name: str) -> str:
        return " ".join(line.text for line in self.options.get(name, ())).strip()


def directive_of(lines: Lines) -> Directive | None:
    """`lines` are one that begins with `..`, and those indented under it."""
    if not (found := DIRECTIVE.match(lines[0].text)):
        return None
    domain, _, name = found[1].lower().rpartition(":")
    purpose = _PURPOSES.get(name, "")
    if domain and not name.endswith("module") and not name.startswith("namespace"):
        purpose = "entry"
    rest = lines[0].after(found.end())
    blank = next((n for n, line in enumerate(lines) if not line.text), len(lines))
    first_option = next((n for n in range(1, blank) if _OPTION.match(lines[n].text)), blank)
    opening = [rest, *lines[1:first_option]]
    arguments = [line.text for line in opening if line.text]
    if purpose == "version":
        count = _VERSIONS[name].count("{}")
        versions = rest.text.split(maxsplit=count)[:count]
        arguments = [_VERSIONS[name].format(*versions, *"??")]
        opening[0] = rest = rest.after(len(" ".join(versions)))
    elif purpose == "code":  # whose authors often forget the blank line
        opening, arguments = opening[1:], arguments[: bool(rest.text)]
    content = [*lines[blank:]]
    if purpose in (*_WITHOUT_ARGUMENTS, "version", "code"):
        margin = min((line.indent for line in lines[1:] if line.text), default=0)
        if opening and opening[0] is rest:
            opening[0] = rest._replace(indent=margin)
        content, head = [*opening, *content], lines[0].before(rest)
    else:
        head = span_of(lines[:first_option])
    options = _options(lines[first_option:blank])
    return Directive(name, purpose, arguments, options, trimmed(content), head, span_of(lines))


def _options(lines: Lines) -> dict[str, Lines]:
    """The first line of each begins where its name does."""
    options: dict[str, Lines] = {}
    value: list[Line] = []
    for line in lines:
        if found := _OPTION.match(line.text):
            options[found[1]] = value = [line.after(found.end())._replace(start=line.start)]
        else:
            value.append(line)
    return options
