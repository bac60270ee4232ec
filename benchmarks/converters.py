"""Indexing 300 small Word documents, against the bare calls of a library that converts them.

    python -m benchmarks.converters

The bare calls are Mammoth's, in this process, with no isolation and no index. Our side is a whole
cold refresh without vectors: the converter's start, reading, splitting, caching and the commit.
Exits with 1 if a ratio of seconds is over 3. Run it on a quiet machine.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import mammoth

from citescout.documents.folder import Folder
from citescout.documents.formats.isolation import stop_converters
from citescout.stores.tantivy.index import Index
from tests.support.samples import docx, paragraph, zipped

FILES, ROUNDS, MOST = 300, 3, 3.0
SAMPLE = Path(__file__).parents[1] / "tests/documents/samples/terms.docx"


def main() -> int:
    print("| Files | Bare, s | Indexing, s | Ratio | Ratio of CPU |\n|---|---|---|---|---|")
    ratios = []
    for name, make in ("bare XML", bare_xml), ("one line", one_line), ("one page", one_page):
        with tempfile.TemporaryDirectory() as scratch:
            docs = Path(scratch, "docs")
            docs.mkdir()
            for n in range(FILES):
                (docs / f"{n}.docx").write_bytes(make(n))
            bare, bare_cpu = min(cost(convert, docs) for _ in range(ROUNDS))
            ours, our_cpu = min(cost(index, docs) for _ in range(ROUNDS))
        ratios.append(ours / bare)
        print(
            f"| {name} | {bare:.2f} | {ours:.2f} | {ours / bare:.2f} | {our_cpu / bare_cpu:.2f} |"
        )
    return int(max(ratios) > MOST)


def bare_xml(n: int) -> bytes:
    return docx(paragraph(f"Backup {n} is kept."))


def one_line(n: int) -> bytes:
    """With the styles and settings that LibreOffice saves in every document."""
    body = ZipFile(BytesIO(bare_xml(n))).read("word/document.xml")
    return zipped(parts() | {"word/document.xml": body})


def one_page(n: int) -> bytes:
    body = parts()["word/document.xml"].replace(b"The end", b"Copy %d" % n)
    return zipped(parts() | {"word/document.xml": body})


def parts() -> dict[str, bytes]:
    with ZipFile(SAMPLE) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def convert(docs: Path) -> None:
    for file in docs.iterdir():
        mammoth.convert_to_html(BytesIO(file.read_bytes()))


def index(docs: Path) -> None:
    report = Index(Folder([docs]), Path(tempfile.mkdtemp(dir=docs.parent))).refresh()
    stop_converters()  # so that its CPU time is counted, and the next round starts its own
    assert report.files == FILES, report.skipped


def cost(work: Callable[[Path], None], docs: Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in this process and its children."""
    started, cpu = time.perf_counter(), sum(os.times()[:4])
    work(docs)
    return time.perf_counter() - started, sum(os.times()[:4]) - cpu


if __name__ == "__main__":
    sys.exit(main())
