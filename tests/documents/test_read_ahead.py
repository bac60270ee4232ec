import os
import sys
from itertools import count, repeat
from types import SimpleNamespace

import pytest

from citescout.documents.folder.read_ahead import reading_ahead


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked to read ahead")
@pytest.mark.parametrize(("blocks", "fetched"), [(count, 70), (lambda: repeat(7), 0)])
def test_files_are_fetched_only_while_the_disk_is_read(write_docs, monkeypatch, blocks, fetched):
    paths, advice, read = [f"{n}.md" for n in range(135)], [], blocks()
    docs = write_docs(dict.fromkeys(paths[:-1], "text"))  # the last has gone since the walk
    monkeypatch.setattr("resource.getrusage", lambda _: SimpleNamespace(ru_inblock=next(read)))
    monkeypatch.setattr(os, "posix_fadvise", lambda *arguments: advice.append(arguments))
    assert list(reading_ahead(paths, lambda path: str(docs / path))) == paths
    assert len(advice) == fetched
