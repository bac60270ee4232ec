import os
import sys

import pytest

from citescout.config.dirs import cache_dir, data_dir


@pytest.mark.skipif(sys.platform != "linux", reason="the variables are Linux's")
def test_the_usual_folders_are_closed_to_other_users(tmp_path, monkeypatch):
    monkeypatch.delenv("CITESCOUT_HOME")
    for name in ("CACHE", "DATA"):
        monkeypatch.setenv(f"XDG_{name}_HOME", os.fspath(tmp_path / name))
    assert [folder.stat().st_mode & 0o777 for folder in (cache_dir(), data_dir())] == [0o700] * 2
