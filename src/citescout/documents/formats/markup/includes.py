"""Lines that stand for another file's text, in the syntax of each documentation tool."""

import posixpath
import re
from dataclasses import dataclass, field

from citescout.documents.formats.kinds import Kind, kind_of

_INCLUDE = re.compile(
    r"""^(?P<indent>[ \t]*)(?:
        -+8<-+[ ]+["'](?P<snippet>[^\n"']+)["']
      | -+8<-+[ \t]*\n(?P<snippets>(?:[^\n]*\n){1,50}?)[ \t]*-+8<-+
      | (?:\.\.[ ](?:literal|md)?include::|(?:`{3,}|:{3,})\{(?:literal)?include\})
        [ ]+(?P<directive>[^\n]+)(?P<options>(?:\n[ \t]*:[\w-]+:[^\n]*)*)
      | include::(?P<asciidoc>[^\[\n]+)\[(?P<settings>[^\]\n]*)\]
      | \{%-?\s*include[\w-]*\s+["']?(?P<liquid>[^\s"']+)(?P<arguments>[^%]{0,300})%\}
      | \{(?:!\+*>?|\*)[ ]*(?P<braced>[^\s!*]+)[^\n]*[!*]\}
      | \{\{\#include[ ]+(?P<book>[^\s}]+)[ ]*\}\}
      | <<<[ ]+@?(?P<vite>[^\s{]+)[^\n]*
      | <(?P<component>[A-Z]\w*)(?:\s[^<>\n]*)?/>
    )[ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)
_SETTING = re.compile(r"""\b(\w+)=(?:"([^"]*)"|'([^']*)'|([^,\s]+))""")
_INPUT = re.compile(r"(?m)^[^%\n]*?\\(?:input|include|subfile) *\{([^{}#\\\n]+)\}")
PAGES = (Kind.MARKDOWN, Kind.RESTRUCTURED, Kind.ASCIIDOC, Kind.LATEX)


@dataclass(frozen=True)
class Include:
    target: str
    """As written."""
    start: int
    end: int
    options: dict[str, str] = field(default_factory=dict, compare=False)
    """Which part of the file is wanted, by the names that Sphinx has for them."""

    def candidates(self, page: str) -> list[str]:
        """The paths that it may mean, likeliest first. None leads outside the docs.

        Tools resolve a path against the page, the docs or the project, which may be above the docs.
        """
        target = re.sub(r"^(?:@site)?/", "", self.target.replace("\\", "/"))
        folders = page.split("/")[:-1]
        bases = ["/".join(folders[:n]) for n in range(len(folders), -1, -1)]
        if target.startswith("."):
            bases = bases[:1]
        paths = [posixpath.normpath(posixpath.join(base, target)) for base in bases]
        paths += [f"_includes/{target}", re.sub(r"^(?:docs?|source|content)/", "", target)]
        return [p for p in dict.fromkeys(paths) if ".." not in p.split("/") and p != page]

    def lines(self, text: str) -> list[range]:
        """The stretches of the included file that are wanted, as numbers of lines from 1."""
        lines, given = text.removesuffix("\n").split("\n"), self.options
        if spans := re.findall(r"(?=[\d-])(\d{0,9})(-?)(\d{0,9})", given.get("lines", "")):
            ends = [(a or 1, (b or len(lines)) if dash else a) for a, dash, b in spans]
            wanted = [range(max(int(a), 1), min(int(b), len(lines)) + 1) for a, b in ends]
            return list(filter(None, wanted))
        start, end = 0, len(lines)
        if name := given.get("pyobject"):
            return _definition(lines, name)
        if name := re.escape(given.get("region", "")):
            mark = re.compile(rf"(?:(?:start|end|tag|ANCHOR(?:_END)?)::? ?|region ){name}(?![\w-])")
            marked = [n for n, line in enumerate(lines, 1) if mark.search(line)]
            return list(filter(None, [range(marked[0] + 1, marked[-1])])) if marked else []
        for option, shift in ("start-after", 1), ("start-at", 0), ("end-before", 0), ("end-at", 1):
            if option in given:
                found = [n for n in range(start, end) if given[option] in lines[n]]
                if not found:
                    return []
                start, end = (
                    (found[0] + shift, end) if "start" in option else (start, found[0] + shift)
                )
        return list(filter(None, [range(start + 1, end + 1)]))


def includes_in(path: str, text: str, page: str = "") -> list[Include]:
    """Those in some `text` of a file. An MDX component needs the whole `page`, for its import."""
    if kind_of(path) not in PAGES:
        return []
    if kind_of(path) is Kind.LATEX:
        inputs = ((line[1].strip(), line.span()) for line in _INPUT.finditer(text))
        return [
            Include(name + ".tex" * (not posixpath.splitext(name)[1]), *at) for name, at in inputs
        ]
    found = []
    for line in _INCLUDE.finditer(text.replace("\r", "\n")):
        options = dict(re.findall(r":([\w-]+):[ ]*([^\n]*\S)", line["options"] or ""))
        if "start-line" in options or "end-line" in options:  # these two count from 0
            first = options.get("start-line", "")
            first = str(int(first) + 1) if first.isdecimal() else ""
            options["lines"] = f"{first}-{options.get('end-line', '')}"
        settings = _SETTING.findall(line["settings"] or line["arguments"] or "")
        names = {"tag": "region", "tags": "region", "start": "start-after", "end": "end-before"}
        options |= {names.get(k, k): "".join(values).replace("..", "-") for k, *values in settings}
        for target in _targets(line, page):
            name, _, part = re.sub(r"#(?=\w+$)", ":", target.strip()).partition(":")
            is_lines = not part.strip("0123456789:,")
            wanted = {"lines": _as_lines(part)} if is_lines else {"region": part}
            if name and not part.startswith("//"):
                found.append(Include(name, *line.span(), wanted if part else options))
    return found


def _targets(line: re.Match[str], page: str) -> list[str]:
    if name := line["component"]:
        imported = rf"""^import {name} from ["'](?:!+raw-loader!)?([^"'\n]+\.mdx?)["']"""
        return re.findall(imported, page, re.MULTILINE)[:1]
    if line["snippets"]:
        return [name for name in line["snippets"].split("\n") if not name.lstrip().startswith(";")]
    kinds = ("snippet", "directive", "asciidoc", "liquid", "braced", "book", "vite")
    return [line[kind] for kind in kinds if line[kind]]


def _as_lines(part: str) -> str:
    """MkDocs writes `3:10`, and `3` for all from there on."""
    return part.replace(":", "-") if ":" in part else f"{part}-"


def _definition(lines: list[str], name: str) -> list[range]:
    start = indent = 0
    for part in name.split("."):
        opening = re.compile(rf"(\s*)(?:async +)?(?:def|class) +{re.escape(part)}\b")
        found = [(n, m) for n in range(start, len(lines)) if (m := opening.match(lines[n]))]
        if not found:
            return []
        start, indent = found[0][0], len(found[0][1][1])
    outside = re.compile(rf"\s{{0,{indent}}}[^\s)]")
    end = next((n for n in range(start + 1, len(lines)) if outside.match(lines[n])), len(lines))
    return [range(start + 1, end + 1)]
