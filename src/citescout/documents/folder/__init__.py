"""The docs on disk: which files there are, and what each holds now."""

import json
import os
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from citescout.config.dirs import cache_dir, data_dir
from citescout.core import limits
from citescout.core.errors import UnavailableError, UnreadableError, UsageError
from citescout.documents.folder.disk import Stamp, read_file, scanning, stamp_of, unavailable
from citescout.documents.folder.naming import is_shown_as_is, on_disk, root_names, shown
from citescout.documents.folder.read_ahead import reading_ahead
from citescout.documents.folder.selection import Selection, marked_as
from citescout.documents.formats.kinds import SECRET, refusal
from citescout.documents.patterns import Patterns
from citescout.documents.secrets import secret_in

NOT_A_DOCUMENT = "not one of the documents"


@dataclass(frozen=True)
class Listing:
    """What one walk saw. A folder's path ends with `/`."""

    files: dict[str, Stamp] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, for each path that belongs to the docs but can't be read."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, for each path that a rule keeps out of the docs."""
    ended: float = 0
    """By the monotonic clock."""


class _Root(NamedTuple):
    location: Path
    name: tuple[str, ...]
    is_folder: bool

    @property
    def prefix(self) -> str:
        """What its paths begin with; for a single file, its whole path."""
        path = shown("/".join(self.name))
        return path + "/" if path and self.is_folder else path


class _Stop(NamedTuple):
    """A folder on the way of a walk."""

    location: str
    prefix: str
    selection: Selection
    depth: int = 0


class Folder:
    """The only way to the user's files. Paths are relative, with `/`.

    Each root is a folder or a file. Among several, each one's paths begin with its name. Links
    below a root are never followed, so that no path leads outside or around a rule.
    """

    def __init__(
        self,
        roots: Sequence[Path],
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        allow_secrets: Sequence[str] = (),
    ) -> None:
        self.has_files = bool(roots)
        locations = sorted({_resolved(root) for root in roots})
        names = root_names(locations)
        self._roots = [_Root(at, n, at.is_dir()) for at, n in zip(locations, names, strict=True)]
        self._patterns = [list(include), list(exclude), *filter(None, [list(allow_secrets)])]
        self._allowed_secrets = Patterns.typed(allow_secrets)
        self._include, self._exclude = Patterns.typed(include), Patterns.typed(exclude)
        self._own = {str(place.resolve()) for place in (cache_dir(), data_dir())}
        self._roots_in: dict[str, list[str]] = {}
        for location in locations:
            self._roots_in.setdefault(str(location.parent), []).append(location.name)
        self._bases = [(root.prefix, root) for root in reversed(self._roots)]  # innermost first
        self._seen: dict[str, Stamp] = {}

    @classmethod
    def from_identity(cls, identity: str) -> "Folder":
        roots, *patterns = json.loads(identity)
        named = zip(("include", "exclude", "allow_secrets"), patterns, strict=False)
        return cls([Path(root) for root in roots], **dict(named))

    def __str__(self) -> str:
        return ", ".join(shown(str(root.location)) for root in self._roots) or "no folder"

    @property
    def name(self) -> str:
        return ", ".join(root.name for root in self.roots)

    @property
    def roots(self) -> list[Path]:
        return [root.location for root in self._roots]

    @property
    def identity(self) -> str:
        """The same for any two folders that hold the same files under the same paths."""
        return json.dumps([[str(root) for root in self.roots], *self._patterns])

    def replaces(self, other: "Folder") -> bool:
        """Whether it is the same docs under other rules, as against another part of them."""
        ours, theirs = set(self._patterns[0]), set(other._patterns[0])
        return self.roots == other.roots and (not theirs or ours <= theirs)

    def contains(self, location: Path) -> bool:
        return any(map(location.resolve().is_relative_to, self.roots))

    def locate(self, path: str) -> Path:
        """Where `path` is on disk, or `UnreadableError` if it is not one of the docs."""
        location = Path(self._place(path) if path in self._seen else self._find(path))
        if os.path.realpath(location) != str(location):
            raise UnreadableError(NOT_A_DOCUMENT)
        return location

    def read(self, path: str) -> bytes:
        # With the stamp that the last walk saw, it is the very file that the walk let in.
        stamp = self._seen.get(path)
        if stamp is not None and (content := read_file(self._place(path), stamp)) is not None:
            return content
        location = self.locate(path)
        content = read_file(location) or b""
        if os.path.realpath(location) != str(location):  # a folder became a link meanwhile
            raise UnreadableError(NOT_A_DOCUMENT)
        return content

    def allows_secret(self, path: str) -> bool:
        return bool(self._allowed_secrets) and self._allowed_secrets.match_path(path)

    def screen(self, path: str, text: str) -> None:
        """Raise `UnreadableError` if the text holds a secret that the user hasn't let in."""
        if (secret := secret_in(path, text)) and not self.allows_secret(path):
            raise UnreadableError(f"{SECRET} ({secret})")

    def in_turn(self, paths: Sequence[str]) -> Iterator[str]:
        """Paths that a walk has given, for a caller that will `read` each."""
        return reading_ahead(paths, self._place)

    def walk(self) -> Listing:
        listing = Listing()
        for root in self._roots:
            stops = self._start(root, listing)
            while stops:
                stops += self._visit(stops.pop(), listing)
        self._seen = listing.files
        return Listing(listing.files, listing.skipped, listing.left_out, time.monotonic())

    def settle(self, listing: Listing, paths: Iterable[str]) -> None:
        """Wait until any further edit of `paths` must change their stamps from those listed.

        File times advance in ticks. Without this, a file read in the tick of its last edit could
        be edited again within that tick, and look unchanged for ever.
        """
        tick = 0.02
        for path in islice(paths, 10):
            with suppress(OSError):  # reading it will say what is wrong
                status = Path(self._place(path)).stat()
                changed = max(status.st_mtime, status.st_ctime)
                if changed.is_integer() and time.time() - changed < 60:
                    tick = 2  # FAT and some network drives
        time.sleep(max(0, listing.ended + tick - time.monotonic()))

    def _place(self, path: str) -> str:
        """The location of a path that a walk has given."""
        for prefix, root in self._bases:
            if root.is_folder and path.startswith(prefix):
                return str(root.location).rstrip("/") + "/" + on_disk(path[len(prefix) :])
            if path == prefix:
                return str(root.location)
        raise UnreadableError(NOT_A_DOCUMENT)

    def _find(self, path: str) -> str:
        """Walk only the folders on the way to `path`, so that the same rules decide.

        The path is compared with what is listed and never handed to the system, which would also
        accept `..`, or on some file systems an excluded name in another case.
        """
        wanted, listing = _composed(path.removeprefix("./")), Listing()
        for root in self._roots:
            stops = self._start(root, listing)
            while stops:
                if wanted.startswith(_composed((stop := stops.pop()).prefix)):
                    stops += self._visit(stop, listing, wanted)
        for found in sorted(listing.files, key=lambda found: found != path):
            if _composed(found) == wanted:
                return self._place(found)
        reasons = (why for p, why in listing.skipped.items() if _composed(p) == wanted)
        raise UnreadableError(next(reasons, NOT_A_DOCUMENT))

    def _start(self, root: _Root, listing: Listing) -> list[_Stop]:
        above = root.name if root.is_folder else root.name[:-1]
        try:
            selection = Selection.at_root(root.location, above, self._include, self._exclude)
            if selection is None:
                listing.left_out[root.prefix] = "excluded"
            elif root.is_folder:
                return [_Stop(str(root.location), root.prefix, selection)]
            elif reason := selection.user_leaves_out(root.location.name, False):
                listing.left_out[root.prefix] = reason
            elif reason := self._refusal(root.location.name, root.prefix):
                listing.skipped[root.prefix] = reason
            else:
                listing.files[root.prefix] = stamp_of(root.location.stat())
        except (OSError, UnavailableError) as error:
            listing.skipped[root.prefix or "./"] = _reason(error)
        return []

    def _visit(self, stop: _Stop, listing: Listing, only: str | None = None) -> list[_Stop]:
        """List one folder's files, or `only` what is on the way to a path; return its folders."""
        try:
            with scanning(stop.location) as entries:
                if stop.depth and (what := marked_as(entries)):
                    listing.left_out[stop.prefix] = what
                    return []
                if ".gitignore" in entries:
                    rules = Path(stop.location, ".gitignore")
                    stop = stop._replace(selection=stop.selection.with_gitignore(rules))
                if only is not None:
                    entries = {n: e for n, e in entries.items() if _composed(shown(n)) in only}
                for name in self._roots_in.get(stop.location, ()):
                    entries.pop(name, None)  # listed under its own name
                return self._sort(stop, entries, listing)
        except (OSError, UnavailableError) as error:
            listing.skipped[stop.prefix or "./"] = _reason(error)
            return []

    def _sort(
        self, stop: _Stop, entries: dict[str, os.DirEntry[str]], listing: Listing
    ) -> list[_Stop]:
        """This loop is most of a refresh that finds no change, so an ordinary file does little."""
        location, prefix, selection, depth = stop
        doubtful = selection.doubtful(entries)
        plain = is_shown_as_is("".join(entries))
        files, below = listing.files, []
        for name, entry in entries.items():
            path = prefix + (name if plain else shown(name))
            try:
                is_file = entry.is_file(follow_symlinks=False)
                is_folder = not is_file and entry.is_dir(follow_symlinks=False)
                if name in doubtful and (reason := selection.leaves_out(name, is_folder)):
                    listing.left_out[path + "/" * is_folder] = reason
                elif is_file and (reason := self._refusal(name, path)):
                    listing.skipped[path] = reason
                elif is_file:
                    files[path] = stamp_of(entry.stat(follow_symlinks=False))
                elif not is_folder:
                    listing.skipped[path] = self._irregular(entry, Path(location, name))
                elif (inner := location.rstrip(os.sep) + os.sep + name) in self._own:
                    listing.left_out[path + "/"] = "citescout's own files"
                elif depth >= limits.FOLDER_DEPTH:
                    listing.skipped[path + "/"] = f"over {limits.FOLDER_DEPTH} folders deep"
                else:
                    below.append(_Stop(inner, path + "/", selection.inside(name), depth + 1))
            except OSError as error:
                listing.skipped[path] = _reason(error)
        return below

    def _refusal(self, name: str, path: str) -> str | None:
        reason = refusal(name)
        return None if reason == SECRET and self.allows_secret(path) else reason

    def _irregular(self, entry: os.DirEntry[str], location: Path) -> str:
        if not entry.is_symlink():
            return "not a regular file"
        target = Path(os.path.realpath(location))
        if not os.path.exists(target):  # noqa: PTH110 (`Path.exists` can raise)
            return "a broken link"
        for prefix, root in self._bases:
            if target.is_relative_to(root.location):
                inner = shown(target.relative_to(root.location).as_posix())
                return f"a link to {prefix + inner if root.is_folder else prefix}"
        return "a link that leads outside the docs; add its target to them to search it"


def _resolved(root: Path) -> Path:
    try:
        location = Path(os.path.realpath(root.expanduser(), strict=True))
        if location.is_dir() or location.is_file():
            return location
        problem = "not a folder or a regular file"
    except FileNotFoundError as error:
        raise UsageError(
            f"There is no folder or file at {shown(str(root))}. Check the path to the docs."
        ) from error
    except (OSError, RuntimeError, ValueError) as error:
        problem = _reason(error)
    raise UsageError(f"Can't use {shown(str(root))}: {problem}. Check the path to the docs.")


def _reason(error: Exception) -> str:
    return str(unavailable(error) if isinstance(error, OSError) else error)


def _composed(path: str) -> str:
    """macOS decomposes the accents in names, and whoever retypes a name composes them."""
    return unicodedata.normalize("NFC", path)
