"""The share of the words and figures in LibreOffice's own export of a file that we also read.

    python -m benchmarks.office_formats [MARKDOWN_FILE...]

It needs `soffice`. LibreOffice saves the Markdown (by default, our docs) as documents and slides,
and a grid of number formats as workbooks. Each is then exported as text, as CSV or, for slides,
as PDF. A word counts as often as it occurs, and a figure only with its separators.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pypdfium2
from markdown_it import MarkdownIt
from openpyxl import Workbook
from pptx import Presentation

from citescout.documents.formats import read_document

TEXT = "txt:Text (encoded):UTF8"
CSV = "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true"
VALUES = [0, 1, 7, 0.075, 0.5, 2.675, 12.5, 999.995, 1234.5, 46023.75, 2500000, -3, -1234.567]
CODES = [
    *["General", "0", "0.00", "#,##0", "#,##0.00", "0%", "0.0%", "0.00E+00"],
    *["00000", "#.##", "000-000", '0.0,,"M"'],
    *["# ?/?", "# ??/16", '"$"#,##0.00_);\\("$"#,##0.00\\)', "#,##0.00\\ [$€-1]", '0.0" kg"'],
    *['_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_);_(@_)', '[>=1000]#,##0,"k";0', "+0;-0;0"],
]
DAYS = [61, 36526, 45000.25, 46023.5, 46387.999]
DATE_CODES = ["yyyy-mm-dd", "dd/mm/yyyy", "d mmm yy", "mmmm d, yyyy", "ddd h:mm AM/PM", "[h]:mm:ss"]


def main() -> None:
    docs = Path(__file__).parents[1] / "docs"
    pages = [file.read_text() for file in map(Path, sys.argv[1:] or sorted(docs.glob("*.md")))]
    print("| Format | Words | Share | Figures | Share | Most missed |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        source = saved(write_html(Path(scratch), pages), "odt", "--infilter=HTML (StarWriter)")
        for kind in ("docx", "odt", "rtf", "epub", "pdf"):
            file = saved(source, kind)
            # LibreOffice opens neither of the last two as text, so their source stands in.
            report(file, saved(source if kind in ("epub", "pdf") else file, TEXT).read_text())
        source = write_workbook(Path(scratch))
        for kind in ("xlsx", "xls", "ods"):
            report(file := saved(source, kind), saved(file, CSV).read_text())
        source = write_slides(Path(scratch), pages)
        for kind in ("pptx", "odp"):
            printed = pypdfium2.PdfDocument(saved(file := saved(source, kind), "pdf"))
            report(file, "\n".join(page.get_textpage().get_text_range() for page in printed))


def write_html(folder: Path, pages: list[str]) -> Path:
    body = MarkdownIt("js-default").disable("image").render("\n\n".join(pages))
    (file := folder / "a.html").write_text(
        f'<html><meta charset="utf-8"><body>{body}</body></html>'
    )
    return file


def write_workbook(folder: Path) -> Path:
    book = Workbook()
    sheet = book.active
    for codes, values in (CODES, VALUES), (DATE_CODES, DAYS):
        for code in codes:
            sheet.append(values)
            for cell in sheet[sheet.max_row]:
                cell.number_format = code
    book.save(file := folder / "a.xlsx")
    return file


def write_slides(folder: Path, pages: list[str]) -> Path:
    deck = Presentation()
    for page in pages:
        title, *lines = filter(None, page.split("\n"))
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title.strip("# ")
        slide.placeholders[1].text = "\n".join(" ".join(line.split()[:9]) for line in lines[:4])
    deck.save(file := folder / "a.pptx")
    return file


def saved(file: Path, kind: str, *options: str) -> Path:
    extension = kind.partition(":")[0]
    folder = file.parent / extension
    profile = f"-env:UserInstallation={Path(tempfile.gettempdir(), 'citescout-soffice').as_uri()}"
    command = ["soffice", profile, "--headless", *options, "--convert-to", kind, "--outdir"]
    subprocess.run([*command, folder, file], check=True, capture_output=True)
    return folder / f"a.{extension}"


def report(file: Path, exported: str) -> None:
    ours = read_document(file.name, file.read_bytes()).text
    cells, missed = [file.suffix[1:].upper()], Counter[str]()
    for pattern in (r"[^\W\d_]+", r"\d+(?:[.,:/]\d+)*"):
        wanted = Counter(re.findall(pattern, exported))
        lost = wanted - Counter(re.findall(pattern, ours))
        cells += [f"{wanted.total():,}", f"{1 - lost.total() / wanted.total():.2%}"]
        missed += lost
    print("|", " | ".join([*cells, " ".join(word for word, _ in missed.most_common(12))]), "|")


if __name__ == "__main__":
    main()
