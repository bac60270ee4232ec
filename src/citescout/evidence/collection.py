"""Tells a model in one line what the documents are, so that it can choose their words."""

from collections import Counter

from citescout.evidence.previews import excerpt, one_line
from citescout.library import Library

_FOLDERS, _TITLES = 5, 3
_LONGEST_NAME = 28


def describe_collection(library: Library) -> str:
    files = [_describe_files(library)] * library.has_documents
    return "; ".join([*files, *(f"what {_short(name)} retrieves" for name in library.retrievers)])


def _describe_files(library: Library) -> str:
    """Its size, its largest folders, and titles from the top and from across the rest."""
    count, paths = library.sample()
    if not paths:
        return "no files"
    folders = Counter(path.partition("/")[0] for path in paths if "/" in path)
    top = min(paths, key=lambda path: (path.count("/"), not _is_front_page(path)))
    spread = paths[len(paths) // _TITLES :: len(paths) // _TITLES + 1]
    titles = dict.fromkeys(_title(library, path) for path in [top, *spread][:_TITLES])
    line = f"{count:,} file{'s' * (count != 1)}"
    if folders:
        line += " in " + ", ".join(f"{_short(n)}/" for n, _ in folders.most_common(_FOLDERS))
        line += " and more" * (len(folders) > _FOLDERS)
    return one_line(f"{line}, such as " + ", ".join(f'"{_short(title)}"' for title in titles))


def _is_front_page(path: str) -> bool:
    return path.rpartition("/")[2].lower().startswith(("index.", "readme", "overview."))


def _title(library: Library, path: str) -> str:
    passages = library.index.guarded(lambda: library.index.store.passages_of(path))
    headings = (passage.heading.partition(" > ")[0] for passage in passages[:3])
    return next(filter(None, headings), path.rpartition("/")[2])


def _short(name: str) -> str:
    return excerpt(name.replace('"', "'"), "", _LONGEST_NAME)
