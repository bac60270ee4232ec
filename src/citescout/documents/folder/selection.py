"""Decides which files and folders are left out: by default, by `.gitignore` or by the user."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from citescout.core import limits
from citescout.core.errors import UnavailableError, UnreadableError
from citescout.documents.folder.disk import read_file
from citescout.documents.patterns import Patterns
from citescout.text.decoding import decode_text

_NOT_THE_USERS = {
    "node_modules": "installed packages",
    "bower_components": "installed packages",
    "site-packages": "installed packages",
    "__pycache__": "a cache",
    "__MACOSX": "hidden",
    "$RECYCLE.BIN": "hidden",
}
_MARKERS = {
    "pyvenv.cfg": "a virtual environment",
    "conda-meta": "a virtual environment",
    "CACHEDIR.TAG": "a cache",
}


@dataclass(frozen=True, slots=True)
class Selection:
    """The rules in force inside one folder."""

    ignored: Patterns
    excluded: Patterns
    included: Patterns | None
    """`None` where everything is."""

    @classmethod
    def at_root(
        cls, root: Path, name: Sequence[str], include: Patterns, exclude: Patterns
    ) -> Self | None:
        """Patterns apply from the root, and also from above its `name`. `None` if excluded."""
        selection = cls(Patterns(), exclude, include or None)
        for part in name:
            if selection.excluded.match(part, is_folder=True):
                return None
            selection = selection.inside(part)
        included = None if selection.included is None else selection.included.then(include)
        return cls(_ignored_from_above(root), selection.excluded.then(exclude), included)

    def inside(self, name: str) -> Self:
        included = self.included
        if included is not None:
            included = None if included.match(name, is_folder=True) else included.inside(name)
        return type(self)(self.ignored.inside(name), self.excluded.inside(name), included)

    def with_gitignore(self, location: Path) -> Self:
        return replace(self, ignored=_add_rules(self.ignored, location))

    def doubtful(self, names: Collection[str]) -> Collection[str]:
        """Those of `names` that are worth putting to `leaves_out`."""
        if self.included is not None:
            return names
        by_default = [name for name in names if name[0] in ".~" or name in _NOT_THE_USERS]
        return {*by_default, *self.ignored.touched(names), *self.excluded.touched(names)}

    def leaves_out(self, name: str, is_folder: bool) -> str | None:
        """Why the file or folder `name` is not part of the docs, if it isn't."""
        if name[0] == "." or name.startswith("~$"):  # the second is Word's lock file
            return "hidden"
        if is_folder and name in _NOT_THE_USERS:
            return _NOT_THE_USERS[name]
        if self.ignored.match(name, is_folder=is_folder):
            return "ignored by .gitignore"
        return self.user_leaves_out(name, is_folder)

    def user_leaves_out(self, name: str, is_folder: bool) -> str | None:
        if self.excluded.match(name, is_folder=is_folder):
            return "excluded"
        if self.included is None:
            return None
        wanted = self.included.match(name, is_folder=is_folder)
        return None if wanted or (is_folder and self.included.inside(name)) else "not included"


def marked_as(names: Collection[str]) -> str | None:
    """What a folder is, if the `names` in it show that it holds no documents."""
    return next((what for marker, what in _MARKERS.items() if marker in names), None)


def _ignored_from_above(root: Path) -> Patterns:
    """The rules that reach `root` from the repository around it."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
    if top is None:
        return Patterns()
    folder, ignored = top, _add_rules(Patterns(), top / ".git" / "info" / "exclude")
    for name in root.relative_to(top).parts:
        ignored = _add_rules(ignored, folder / ".gitignore")
        if ignored.match(name, is_folder=True):
            return Patterns()  # the user asked for an ignored folder by name
        folder, ignored = folder / name, ignored.inside(name)
    return ignored


def _add_rules(ignored: Patterns, location: Path) -> Patterns:
    if location.is_symlink() or not location.is_file():  # Git doesn't follow a link here either
        return ignored
    try:
        rules = decode_text(read_file(location) or b"")
        if len(rules) > limits.GITIGNORE_CHARACTERS:
            raise UnreadableError(f"over {limits.GITIGNORE_CHARACTERS:,} characters long")
        return ignored.with_gitignore(rules)
    except UnreadableError as error:
        # To go on without the rules might index what they were written to keep private.
        raise UnavailableError(f"its {location.name} can't be read ({error})") from error
