"""`PYTHONIOENCODING` gives the streams the code page that Windows gives to a pipe."""

import io
import os
import subprocess
import sys

import pytest

from citescout.cli.streams import set_encodings


def test_piped_output_keeps_every_character(write_docs):
    docs = write_docs({"a.md": "Backups → 数据库", "图.png": "x"})
    done = subprocess.run(
        [sys.executable, "-m", "citescout", "search", "backups", "--docs", docs],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        encoding="utf-8",
    )
    assert "Backups → 数据库" in done.stdout
    assert "图.png" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_piped_input_is_utf8_or_else_in_the_code_page(encoding, monkeypatch):
    piped = io.BytesIO("Où est le café?\nMerci\n".encode(encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped, "cp1252"))
    set_encodings()
    assert sys.stdin.readline() == "Où est le café?\n"
    set_encodings()
    assert sys.stdin.readline() == "Merci\n"
