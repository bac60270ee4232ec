"""Shows a quotation as the reader of the published page sees it, without roles, directives or tags.

The result is still Markdown's plain forms: fences, backticks and lists.
"""

import re
from textwrap import dedent

from citescout.answers.marks import FENCE, SPAN
from citescout.documents.formats.kinds import Kind, is_markdown, kind_of

_NOTICES = "note|tip|hint|info|important|warning|caution|danger|attention|error|example|seealso"
_BODY = r"(?P<body>(?:\n(?:[ \t]*\n)*(?P=indent)[ \t]+\S[^\n]*)*)"
"""The lines that are indented under the first."""
_INDENT = r"^(?P<indent>[ \t]*)"

_RST_BLOCK = re.compile(
    rf"{_INDENT}(?:\.\. (?P<name>[\w:-]+)::(?P<argument>[^\n]*)(?:\n[ \t]+:[\w-]+:(?: [^\n]*)?$)*"
    rf"|(?P<comment>\.\.(?: [^\n]*)?$)|(?P<lead>[^\n]*?) ?::[ \t]*$){_BODY}",
    re.MULTILINE,
)
_RST_INLINE = re.compile(
    r"``(?P<literal>.+?)``|(?::[\w:+-]{1,30}:)`[~!]?(?P<role>[^`]+?)(?:\s*<[^<>`]+>)?`"
    r"|`(?P<link>[^`]+?)(?:\s*<[^<>`]+>)?`__?"
    r"|(?<![\w*])(?P<stars>\*\*?)(?P<stressed>\w(?:[^*\n]*[^*\s])?)(?P=stars)(?![\w*])",
    re.DOTALL,
)
_RST_CODE = {"code", "code-block", "sourcecode", "parsed-literal", "math", "doctest"}
_RST_LABELS = {
    "seealso": "See also",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "deprecated": "Deprecated since version",
}

_MKDOCS = re.compile(
    rf'{FENCE}|{_INDENT}(?:(?:!!!|\?\?\?\+?) +(?P<kind>[\w-]+)[^"\n]*|===[!+]* +)'
    rf'(?:"(?P<title>[^\n]*)")?[ \t]*${_BODY}',
    re.MULTILINE,
)
_TAG = re.compile(
    rf"{FENCE}|{SPAN}|^[ \t]*:{{3,}} ?\{{?(?P<container>[\w-]*)\}}?(?P<caption>[^\n]*)"
    rf"|(?<=^> )\[!(?P<alert>\w+)\]|(?P<comment><!--(?s:.*?)-->|\{{/\*(?s:.*?)\*/\}})"
    r"|<(?P<tag>[A-Z][a-z][\w.]*)(?P<attributes>\s[^<>]*)?>|</(?P<closing>[A-Z][a-z][\w.]*)>"
    r"|\[(?P<link>[^\[\]]+)\]\((?!\w+://)[^()\s]*\)",
    re.MULTILINE,
)
_GAP = re.compile(rf"{FENCE}|\n(?:[ \t]*\n){{2,}}", re.MULTILINE)
_LABEL = re.compile(r"""\b(?:label|title)=["']([^"']*)["']""")
_FENCE_LINE = re.compile(r"^[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})", re.MULTILINE)


def as_read(path: str, text: str) -> str:
    if kind_of(path) is Kind.RESTRUCTURED:
        text = _restructured(dedent(text))
    elif is_markdown(path):
        text = _without_tags(_MKDOCS.sub(_mkdocs, dedent(text)))
    else:
        return text.strip()
    return _GAP.sub(lambda found: found[0] if found["fence"] else "\n\n", text).strip()


def closed(text: str) -> str:
    """With an end to any block of code in which the text was cut."""
    fences = _FENCE_LINE.findall(text)
    return f"{text}\n{fences[-1]}" if len(fences) % 2 else text


def fenced(code: str) -> str:
    fence = "`" * (max(map(len, re.findall("`{3,}", code)), default=2) + 1)
    return "\n".join([fence, code.replace("\r", "\n").strip("\n"), fence])


def _restructured(text: str) -> str:
    pieces, end = [], 0
    for found in _RST_BLOCK.finditer(text):
        pieces += [_inline(text[end : found.start()]), _directive(found)]
        end = found.end()
    return "".join([*pieces, _inline(text[end:])])


def _directive(found: re.Match[str]) -> str:
    name, body = found["name"], dedent(found["body"]).strip("\n")
    if found["comment"]:
        return ""
    if name is None:
        lead = f"{found['indent']}{_inline(found['lead'])}:" if found["lead"] else ""
        return "\n\n".join(filter(None, [lead, body and fenced(body)]))
    if name in _RST_CODE:
        return fenced(body)
    argument = found["argument"].strip()
    if name in _RST_LABELS and name != "seealso":
        return f"{_RST_LABELS[name]} {argument}: {_restructured(body)}".rstrip(": ")
    if re.fullmatch(_NOTICES, name):
        said = _restructured(f"{argument}\n{body}".strip())
        return f"{_RST_LABELS.get(name, name.capitalize())}: {said}"
    return "\n\n".join(filter(None, [argument and f"{_inline(argument)}:", _restructured(body)]))


def _inline(text: str) -> str:
    def shown(found: re.Match[str]) -> str:
        literal = found["literal"]
        return f"`{literal}`" if literal else found["role"] or found["link"] or found["stressed"]

    return _RST_INLINE.sub(shown, text)


def _mkdocs(found: re.Match[str]) -> str:
    if found["fence"]:
        return found[0]
    label = " – ".join(filter(None, [(found["kind"] or "").capitalize(), found["title"]]))
    return f"{label}:\n\n" + _MKDOCS.sub(_mkdocs, dedent(found["body"]).strip("\n"))


def _without_tags(text: str) -> str:
    def shown(found: re.Match[str]) -> str:
        if name := found["container"] or found["alert"]:
            caption = (found["caption"] or "").strip(" []|")
            if name.startswith("tab"):  # one tab, or a set of them
                return f"{caption}:\n" if caption else ""
            return f"{name.capitalize()}: {caption}".strip()
        if found["tag"]:
            if label := _LABEL.search(found["attributes"] or ""):
                return f"{label[1]}:\n"
            if re.fullmatch(_NOTICES, found["tag"].lower()):
                return f"{found['tag']}:"
            # `List<String>` and `<Name>` are text. A component stands alone, or is closed.
            is_component = f"</{found['tag']}>" in text or found[0] in map(str.strip, lines)
            return "" if is_component and not found[0].endswith("/>") else found[0]
        return found[0] if found["fence"] or found["ticks"] else found["link"] or ""

    lines = text.split("\n")
    return _TAG.sub(shown, text)
