"""A converter is kept between files, and no file can spoil it for the next."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.core.stopping import Stopped, stopped_by
from citescout.documents.formats import isolation, read_document
from tests.support.samples import docx, paragraph


def read(text="Words"):
    return read_document("a.docx", docx(paragraph(text))).text


def kept():
    return [converter._process.pid for converter in isolation._idle]


@pytest.fixture(autouse=True)
def _one_converter():
    isolation.stop_converters()
    read()


def test_one_process_reads_good_files_and_bad():
    [first] = kept()
    with pytest.raises(UnreadableError, match="damaged"):
        read_document("a.docx", b"PK")
    assert (read("More"), kept()) == ("More", [first])
    assert first != os.getpid()


def test_a_converter_that_has_died_costs_no_file():
    os.kill(kept()[0], signal.SIGTERM)
    assert read() == "Words"


@pytest.mark.skipif(sys.platform == "win32", reason="it can't freeze a process")
def test_a_stopped_question_ends_its_converter_and_blames_no_file():
    os.kill(kept()[0], signal.SIGSTOP)
    stop = Event()
    stop.set()
    with stopped_by(stop), pytest.raises(Stopped):
        read()
    assert (kept(), read()) == ([], "Words")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("EXTRACTION_SECONDS", 0, "took over"), ("EXTRACTION_MEMORY", 150_000_000, "too much memory")],
)
def test_a_file_that_passes_a_limit_ends_its_converter(monkeypatch, limit, value, reason):
    with monkeypatch.context() as patch, pytest.raises(UnreadableError, match=reason):
        patch.setattr(limits, limit, value)
        read_document("a.docx", docx("<w:p/>" * 3_000_000))
    assert kept() == []
    assert read() == "Words"


def test_threads_get_their_own_files_back():
    texts = [f"Text {n}" for n in range(30)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(read, texts)) == texts


def test_an_idle_converter_ends(monkeypatch):
    monkeypatch.setattr(isolation, "IDLE_SECONDS", 0)
    read()
    [converter] = isolation._idle
    assert converter._stopped.wait(30)
    assert kept() == []
