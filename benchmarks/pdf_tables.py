"""How many rows of the tables in real PDFs are read whole, and under the right names.

    python benchmarks/pdf_tables.py FOLDER

FOLDER holds PDFs of the ICDAR 2013 table competition, each with its `NAME-str.xml`. A row is whole
if its cells stand in order on one line, each in a cell of its own. A name is right if it is exactly
the header above a figure in the middle row of a table.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from xml.etree import ElementTree

from citescout.documents.formats import read_here

FIGURE = re.compile(r"(?!(?:19|20)\d\d(?:[-–/]\d+)?$|\d+/\d+/\d+$)\W*\d[\d\W]*")


class Cell(NamedTuple):
    first: int
    last: int
    text: str


def bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def spelled(texts: Iterable[str]) -> str:
    """Without empty cells, and with a merged cell once."""
    return "".join(f"<{text}>" for text, _ in groupby(filter(None, map(bare, texts))))


def tables(gold: Path) -> Iterator[list[list[Cell]]]:
    for region in ElementTree.parse(gold).iter("region"):
        rows = defaultdict(list)
        for cell in region.iter("cell"):
            first, text = int(cell.attrib["start-col"]), cell.findtext("content", "").strip()
            last = int(cell.get("end-col", first))
            rows[int(cell.attrib["start-row"])].append(Cell(first, last, text))
        yield [sorted(rows[number]) for number in sorted(rows)]


def named(table: list[list[Cell]], read: list[set[tuple[str, str]]]) -> Iterator[bool]:
    """For each figure of its middle row, whether its column has all the words above it."""
    figures = [[c for c in row if c.first > 0 and FIGURE.fullmatch(c.text)] for row in table]
    body = [number for number, row in enumerate(figures) if row]
    if body and body[0]:
        wanted = figures[body[len(body) // 2]]
        texts = {bare(cell.text) for cell in wanted}
        found = next((row for row in read if texts <= {text for text, _ in row}), set())
        for cell in wanted:
            above = (c for row in table[: body[0]] for c in row if c.first <= cell.first <= c.last)
            yield (bare(cell.text), bare("".join(c.text for c in above))) in found


def main(folder: Path) -> None:
    whole, right = [], []
    for gold in sorted(folder.glob("*-str.xml")):
        if not (file := gold.with_name(gold.name.replace("-str.xml", ".pdf"))).exists():
            continue
        document, known = read_here(file.name, file.read_bytes()), list(tables(gold))
        lines = "\n".join(spelled(line.split("|")) for line in document.text.split("\n"))
        rows = [spelled(cell.text for cell in row) for table in known for row in table]
        if rows := [row for row in rows if row.count("<") > 1]:
            whole.append(mean(row in lines for row in rows))
        read = [
            set(zip(map(bare, block.cells), map(bare, block.columns), strict=False))
            for block in document.blocks or ()
        ]
        if checks := [check for table in known for check in named(table, read)]:
            right.append(mean(checks))
    print(f"{len(whole)} files: rows whole {mean(whole):.2f}, names right {mean(right):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
