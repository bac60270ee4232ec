"""The outline of source code, configuration and data: where each definition or table begins.

It goes by the look of a line, so it needs no grammar per language and survives syntax errors.
"""

import re
from textwrap import dedent
from typing import NamedTuple

from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document, Section, Trail, lines_of, tidy
from citescout.text.escapes import unescaped

_SMALL = 400
"""Neighbouring definitions share a section while together they are shorter than this."""
_LONGEST_SIGNATURE = 300

_MODIFIER = """(?:public|private|protected|internal|static|final|abstract|override|virtual|open
    |sealed|partial|data|export|default|declare|async|unsafe|extern|inline|suspend|local
    |pub(?:\\([a-z ]+\\))?)[ ]+"""
_DEFINITION = re.compile(
    rf"""(?P<indent>[ ]{{0,8}}|\t{{1,2}})(?:
        (?:{_MODIFIER})*+
        (?:def|defp|defmodule|class|fn|func|fun|function\*?|sub|struct|enum|union|interface|trait
          |impl(?:<[^>]*>)?|type|module|namespace|object|record|protocol|message|service)
        [ ]+(?:\([^)]*\)[ ]*)?(?P<declared>[\w$]+(?:(?:\.|::|-)\w+)*+)
        (?=[ ]*(?:$|[(<{{:=\[?!]|(?:extends|implements|for|struct|interface|do)\b))
      | (?:export[ ]+)?const[ ]+(?P<arrow>[\w$]+)[^=]*=[ ]*(?:async[ ]*)?(?:function|\(.*=>|\($)
      | (?:{_MODIFIER})++(?:[\w<>\[\],.?]+[ ]+)*?(?P<method>\w+)\([^;]*$
      | (?!(?:if|for|while|switch|catch|with)\b)
        (?P<bare>[\w$-]+)[ ]?\([^;()'"]*\)(?::[^{{]+|[ ]*)\{{$
      | (?<![ \t])(?:[A-Za-z_][\w:<>,]*+[ *&]+)+(?P<c_like>[\w:~]+)\([^;=]*$
      | (?i:create[ ]+(?:or[ ]replace[ ])?(?:table|view|function|procedure|trigger)[ ]+
           (?:if[ ]not[ ]exists[ ])?)(?P<sql>[\w."`]+)
    )""",
    re.VERBOSE,
)
_TABLE = re.compile(r"(?P<indent>)\[\[?(?P<table>[^\[\]]+)\]\]?\s*(?:[#;].*)?$")
_KEY = re.compile(
    r"""(?P<indent>[ ]{0,4}|\t)(?:
        ["']?(?P<key>[\w$/@][^"':#]*)["']?:[ ]*[\[{|>]?[ ]*$       # a key with children
      | (?<![ \t])["']?(?P<top>[\w$/@][\w./@-]*)["']?:(?!=)        # a top-level key; a make target
      | (?<![ \t])(?P<block>\w[\w "./-]*)\{[ ]*$                   # Terraform, nginx
    )""",
    re.VERBOSE,
)
_SIGNATURE = re.compile(r"(?s:.{0,400}?)[:{][ \t]*(?:(?:#|//).*)?$", re.MULTILINE)
_PREAMBLE = ("#", "//", "/*", "*", "@", "--", ";", "template")


class _Unit(NamedTuple):
    start: int
    indent: int
    name: str


def read_code(path: str, text: str) -> Document:
    return _document(path, text, _sections(text, _DEFINITION))


def read_tables(path: str, text: str) -> Document:
    """TOML and INI."""
    return _document(path, text, _sections(text, _TABLE))


def read_keys(path: str, text: str) -> Document:
    """Makefiles, Terraform and others that nest by indenting."""
    return _document(path, text, _sections(text, _KEY))


def _document(path: str, text: str, sections: list[Section]) -> Document:
    """Each definition is a block, and its signature leads in to any part that is shown alone."""
    blocks, layout = [], text.replace("\r", "\n")
    ends = [section.start for section in sections[1:]] + [len(text)]
    for (start, heading, _), end in zip(sections, ends, strict=True):
        if not (code := layout[start:end].rstrip()):
            continue
        labels = [Label("heading", title) for title in heading.split(" > ") if title]
        if heading and (signature := _SIGNATURE.match(code)):
            where = Span(start, start + signature.end())
            labels.append(Label("lead_in", dedent(signature[0]).strip(), where))
        shown = (unescaped(code) if ".json" in path.lower() else code).lstrip("\n")
        blocks.append(Block("code", Span(start, start + len(code)), shown, tuple(labels)))
    return Document(path, text, sections, blocks=blocks)


def _units(text: str, opener: re.Pattern[str]) -> list[_Unit]:
    """Each definition, starting at the comments and decorators directly above it."""
    units = []
    preamble: int | None = None
    in_string = False
    for start, line in lines_of(text):
        opens = not in_string and len(line) < _LONGEST_SIGNATURE and opener.match(line.rstrip())
        if opens and opens.lastgroup:
            name = opens[opens.lastgroup].replace('"', "")
            units.append(_Unit(start if preamble is None else preamble, len(opens["indent"]), name))
        if opens or not line.lstrip().startswith(_PREAMBLE):
            preamble = None
        elif preamble is None:
            preamble = start
        in_string ^= line.count('"""') % 2 == 1
    return units


def _sections(text: str, opener: re.Pattern[str]) -> list[Section]:
    units = _units(text, opener)
    if units and not re.search(r"\w", text[: units[0].start]):  # only a `{` or `---` above it
        units[0] = units[0]._replace(start=0)
    ends = [unit.start for unit in units[1:]] + [len(text)]
    sections, trail = [Section(0, "")], Trail()
    leader: _Unit | None = None
    for unit, end in zip(units, ends, strict=False):
        heading = trail.enter(unit.indent, unit.name)
        if leader and leader.indent < unit.indent and unit.start - leader.start < _SMALL / 4:
            # A bare `class A:` or `jobs:` is no use alone, so it goes with its first member.
            sections[-1], leader = Section(leader.start, heading), unit._replace(start=leader.start)
        elif leader and leader.indent == unit.indent and end - leader.start < _SMALL:
            if not sections[-1].heading.endswith(f" {unit.name}"):  # an overload adds nothing
                sections[-1] = Section(leader.start, f"{sections[-1].heading}, {tidy(unit.name)}")
        else:
            sections.append(Section(unit.start, heading))
            leader = unit
    return sections
