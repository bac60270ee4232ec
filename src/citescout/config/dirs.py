"""Where citescout keeps things: never inside the docs folder."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """Indexes and models, which can be deleted at any time."""
    return _under_home("cache") or platformdirs.user_cache_path("citescout")


def data_dir() -> Path:
    """Threads and generated metadata, which are the user's own."""
    return _under_home("data") or platformdirs.user_data_path("citescout")


def _under_home(name: str) -> Path | None:
    home = os.environ.get("CITESCOUT_HOME")
    return Path(home).expanduser() / name if home else None
