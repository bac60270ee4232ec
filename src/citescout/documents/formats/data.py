"""Divides JSON and YAML into blocks, each under its key path, such as `paths > /parcels > get`.

A mapping of mappings is a collection, and each of its members is a block. Anything else is a
record, which stays whole if it fits in a passage.
"""

from collections import Counter
from collections.abc import Iterator

from citescout.documents.formats.keys import Entry, Keys
from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document, Section, tidy
from citescout.documents.structure.splitting import TARGET
from citescout.text.escapes import unescaped

KeyPath = tuple[str, ...]

_DEEPEST = 12
"""Levels that are divided. Each is one more pass over the text."""
_LONGEST_LIST = 100_000
"""Characters. Items have no names to give, so a longer list is not worth reading item by item."""
_MANY, _TINY = 50, 150
"""So many members, of so few characters each, are the rows of a table, and share their passages."""


def read_data(path: str, text: str) -> Document:
    keys, layout = Keys(text), text.replace("\r", "\n")
    is_minified = len(text) > TARGET and "\n" not in layout.strip()
    cuts: dict[int, KeyPath] = {0: ()}
    for start, names in _cuts(keys, keys.root, 0, (), is_in_record=False):
        if start == 0 or is_minified or layout[start - 1] == "\n":
            cuts[start] = tuple(filter(None, map(tidy, names)))
    blocks = []
    for (start, names), end in zip(cuts.items(), [*list(cuts)[1:], len(text)], strict=True):
        if code := layout[start:end].rstrip():
            shown = (unescaped(code) if ".json" in path.lower() else code).lstrip("\n")
            labels = tuple(Label("heading", name) for name in names)
            blocks.append(Block("code", Span(start, start + len(code)), shown, labels))
    sections = [Section(start, " > ".join(names)) for start, names in cuts.items()]
    return Document(path, text, sections, blocks=blocks)


def _cuts(
    keys: Keys, entry: Entry, start: int, names: KeyPath, *, is_in_record: bool
) -> Iterator[tuple[int, KeyPath]]:
    """Where each of an entry's blocks begins. The lines that open it go with the first."""
    is_root = entry == keys.root
    may_divide = len(names) < _DEEPEST and (_is_long(entry) or not is_in_record)
    is_bulk = entry.span.size > _LONGEST_LIST and keys.shape(entry) == "list"
    members = keys.members(entry) if may_divide and not is_bulk else []
    is_collection = bool(members) and not is_in_record and _is_collection(keys, entry)
    if not members or not (is_root or is_collection or _is_long(entry)):
        yield start, names
        return
    run: int | None = None
    for n, member in enumerate(members):
        at = member.span.start if n else start
        # A file's own settings stand beside its collections, as `openapi` does beside `paths`.
        is_part = is_collection and keys.shape(member) == "mapping"
        is_part = is_part or (is_root and bool(member.name) and _is_collection(keys, member))
        if is_part or _is_long(member):
            within = is_in_record or not (is_collection or is_root)
            yield from _cuts(keys, member, at, (*names, member.name), is_in_record=within)
            run = None
        elif run is None or member.span.end - run > TARGET:
            yield at, names
            run = at


def _is_long(entry: Entry) -> bool:
    return entry.span.size > TARGET * 1.25


def _is_collection(keys: Keys, entry: Entry) -> bool:
    if keys.shape(entry) == "list":
        return False
    members = keys.members(entry)
    if len(members) > _MANY and entry.span.size < _TINY * len(members):
        return False
    shapes = Counter(map(keys.shape, members))
    return shapes["mapping"] > 3 * shapes["scalar"]
