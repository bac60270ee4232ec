"""Where citescout keeps things: never inside the docs folder."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """Indexes and models, which can be deleted at any time."""
    return _under_home("cache") or _private(platformdirs.user_cache_path("citescout"))


def data_dir() -> Path:
    """Threads and generated metadata, which are the user's own."""
    return _under_home("data") or _private(platformdirs.user_data_path("citescout"))


@cache
def _private(folder: Path) -> Path:
    """It will hold the documents' text, which others on this machine may not be meant to read."""
    with suppress(OSError):  # whoever writes there will say what is wrong
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _under_home(name: str) -> Path | None:
    home = os.environ.get("CITESCOUT_HOME")
    return Path(home).expanduser() / name if home else None
