"""The part of the docs that path filters leave."""

from collections.abc import Iterable, Sequence

from citescout.core.errors import UsageError
from citescout.documents.patterns import Patterns

Filters = Sequence[Sequence[str]]
"""A path passes if it matches some glob of every group."""


def matching(globs: Sequence[str], paths: Iterable[str]) -> list[str]:
    matches = Patterns.typed(globs).match_path
    return [path for path in paths if path in globs or matches(path)]  # a name may hold `[`


def passing(filters: Filters, paths: Iterable[str]) -> list[str]:
    for globs in filters:
        paths = matching(globs, paths)
    return list(paths)


def narrowed(filters: Filters, paths: Iterable[str]) -> list[str]:
    """As `passing`, for a user's filters, where one that leaves nothing is likely mistyped."""
    for globs in filters:
        if not (paths := matching(globs, paths)):
            raise nothing_matches(globs)
    return list(paths)


def nothing_matches(globs: Sequence[str]) -> UsageError:
    return UsageError(
        f"No document matches {' or '.join(globs)}. "
        "Give a path or glob relative to the docs folder, such as 'guides/**'."
    )
