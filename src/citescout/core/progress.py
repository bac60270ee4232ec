"""How long jobs say how far they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a job, the steps done and the steps in all."""


def unwatched(job: str, done: int, total: int) -> None:
    """The `Progress` for when nobody is looking."""
