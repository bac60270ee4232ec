"""Follows the `$ref`s of OpenAPI and JSON Schema to the definitions that they name."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from citescout.core.passage import Passage
from citescout.documents.formats.keys import Keys
from citescout.documents.formats.kinds import Kind, kind_of
from citescout.documents.structure.page import Page
from citescout.documents.structure.splitting import TARGET
from citescout.text.words import terms

_REF = re.compile(
    r"""(?:^[ \t-]*+|[{,][ \t]*+)["']?\$ref["']?[ \t]*:\s*+(?:[>|]-?\s++)?
        (?:"([^"\n]+)"|'([^'\n]+)'|([^\s,}]+))""",
    re.VERBOSE | re.MULTILINE,
)
_KEY = re.compile(r"""([\w-]+)["']?:[\s{\[]*\Z""")
_MOST_REACHED = 60
"""Definitions that are read for one passage. In a large API each leads to most of the others."""
_ROOM = 1500
"""Characters of them that are shown."""

_keys_of = lru_cache(maxsize=8)(Keys)


class Definition(NamedTuple):
    passage: Passage
    chain: tuple[Passage, ...]
    """The definitions through which it was reached, and then itself."""
    key: str
    """The one that the `$ref` stands under, such as `404`."""


def definitions_from(
    passage: Passage, page_of: Callable[[str], Page | None]
) -> Iterator[Definition]:
    """Each once, the nearest first. `page_of` has no page for a file that can't be seen."""
    reached = [Definition(passage, (), "")]
    for source in reached:  # which grows meanwhile
        for key, path, pointer in _refs(source.passage):
            page = page_of(path)
            for part in _parts(page, pointer) if page else ():
                if not any(part.overlaps(p) and part.text in p.text for p, _, _ in reached):
                    reached.append(Definition(part, (*source.chain, part), key))
                    yield reached[-1]
                if len(reached) > _MOST_REACHED:
                    return


def worth_showing(definitions: Sequence[Definition], asked: Set[str]) -> list[Passage]:
    """Those that between them hold the terms asked, the rarer and nearer first; or the nearest."""
    held = {
        each: asked & set(terms(f"{each.key} {each.passage.heading} {each.passage.text}"))
        for each in definitions
    }
    holders = Counter(term for own in held.values() for term in own)
    best: list[Definition] = []
    while any(held.values()):
        best.append(max(held, key=lambda d: sum(1 / holders[t] for t in held[d]) / len(d.chain)))
        held = {each: own - held[best[-1]] for each, own in held.items()}
    shown: list[Passage] = []
    for each in best or definitions:
        more = [part for part in each.chain if part not in shown]
        if sum(len(part.text) for part in (*shown, *more)) <= _ROOM:
            shown += more
    return shown or [each.passage for each in best[:1]]


def _refs(passage: Passage) -> Iterator[tuple[str, str, str]]:
    """The key, the path and the JSON Pointer of each `$ref`, less those to the web."""
    if kind_of(passage.path) is not Kind.DATA:
        return
    for found in _REF.finditer(passage.text):
        file, _, pointer = found[found.lastindex or 0].replace("\\/", "/").partition("#")
        if "://" not in file:
            key = _KEY.search(passage.text, max(0, found.start() - 80), found.start())
            beside = posixpath.join(posixpath.dirname(passage.path), unquote(file))
            path = posixpath.normpath(beside) if file else passage.path
            yield key[1] if key else "", path, unquote(pointer)


def _parts(page: Page, pointer: str) -> Iterator[Passage]:
    """A definition, in as many passages as it has sections, each under its key path."""
    before, *steps = pointer.split("/")
    names = [step.replace("~1", "/").replace("~0", "~") for step in steps if step]
    if before or (entry := _keys_of(page.document.text).find(names)) is None:
        return
    key_path = " > ".join(names)
    for span in page.sections(entry.span):
        if page.touched(span) and not any(map(span.overlaps, page.document.encoded)):
            part = page.passage(span)
            if len(part.text) > _ROOM:
                part = part.cut(TARGET)[0]
            yield part if part.heading.startswith(key_path) else replace(part, heading=key_path)
