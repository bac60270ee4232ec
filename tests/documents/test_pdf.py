from io import BytesIO
from pathlib import Path

import pytest

from citescout.core.errors import UnreadableError
from citescout.documents.formats import CAN_OCR, read_document, read_here
from citescout.documents.structure.splitting import split
from tests.support.samples import form, pdf


def test_raised_and_struck_figures_stay_apart():
    content = (Path(__file__).with_name("samples") / "terms.pdf").read_bytes()
    text = read_here("a.pdf", content).text
    assert "The limit is 50^1 seats, or 10^3 visits.\nThe fee is ~~40~~ 45 €" in text
    assert "☒ Approved ☐ Rejected" in text


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("recali-", "bration", "recalibration"),
        ("KX-", "4471", "KX-4471"),
        ("10-", "20", "10-20"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("WAR-", "RANTY", "WARRANTY"),
        ("self-", "service", "self-service"),
        ("state-of-", "the-art", "state-of-the-art"),
        ("co-op and co-", "op", "co-op and co-op"),
        ("network net work net-", "work", "net work network"),
        ("pre-", "and post-war", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_is_the_words(end, start, whole):
    assert whole in read_here("a.pdf", pdf([f"The {end}", f"{start} here."])).text


@pytest.mark.parametrize("has_fields", [True, False])
def test_what_was_filled_in_stands_beside_its_label(has_fields):
    ink = "BT /F 12 Tf 40 TL 70 740 Td (Policy:)' (Address)' (Insured)' (Signed.)' ET"
    content = form(
        ink,
        "/Subtype/Widget/FT/Tx/T(f1)/V(PX-99812)/Rect[150 695 300 715]",
        "/Subtype/Widget/FT/Tx/T(f2)/V(Mill Lane)/Rect[70 638 300 655]",
        "/Subtype/Widget/FT/Btn/T(f3)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>/Rect[50 618 62 630]",
        "/Subtype/Widget/FT/Tx/T(Agent)/V(Office 4)/Rect[400 100 500 120]",
        "/Subtype/Text/Contents(Out of date)/Rect[0 0 9 9]",
        has_fields=has_fields,
    )
    assert read_here("a.pdf", content).text.split("\n") == [
        "Policy: PX-99812",
        "Address Mill Lane",
        "☒ Insured",
        "Signed.",
        "Agent: Office 4",
        "Comment: Out of date",
    ]


def scanned(*, after=()):
    import pypdfium2

    page = pypdfium2.PdfDocument(pdf(["Backups are kept for 35 days."]))[0]
    file = BytesIO()
    page.render(scale=2, crop=(60, 690, 360, 60)).to_pil().save(file, "PDF")
    whole, file = pypdfium2.PdfDocument(file.getvalue()), BytesIO()
    for lines in after:
        whole.import_pages(pypdfium2.PdfDocument(pdf(lines)))
    whole.save(file)
    return file.getvalue()


@pytest.mark.skipif(not CAN_OCR, reason="needs the ocr extra")
def test_a_scan_is_read_and_cited_as_one():
    document = read_document("a.pdf", scanned(after=[["Typed."]]))
    assert [(p.place, p.text) for p in split(document)] == [
        ("page 1, OCR", "Backups are kept for 35 days."),
        ("page 2", "Typed."),
    ]
    assert document.remark.startswith("OCR read page 1")


def test_without_ocr_the_notice_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("citescout.documents.formats.pdf.CAN_OCR", False)
    with pytest.raises(UnreadableError, match=r"pip install 'citescout\[ocr\]'"):
        read_here("a.pdf", scanned())
    remark = read_here("a.pdf", scanned(after=[["Typed."]])).remark
    assert remark.startswith("the scan on page 1 is not read; to read scans, run")


def ruled(*rows, indent=0):
    cells = [
        f"BT /F 12 Tf {70 + 100 * column + indent * (not row)} {700 - 20 * row} Td ({text}) Tj ET"
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    ]
    prose = f"BT /F 12 Tf 70 760 Td ({'These are the plans. ' * 4}) Tj ET "
    return read_here("a.pdf", form(prose + " ".join(cells), has_fields=False))


@pytest.mark.parametrize("indent", [0, 40])
def test_an_empty_cell_shifts_no_figure(indent):
    rows = ["Plan", "Seats", "Price"], ["Gold plus", "", "90"], ["Tin", "5", "10"]
    document = ruled(*rows, indent=indent)
    assert document.text.endswith(
        "| Plan | Seats | Price\n|---|---|---\n| Gold plus | | 90\n| Tin | 5 | 10"
    )
    assert not document.remark


def test_a_table_whose_columns_are_in_doubt_is_a_remark():
    document = ruled(["Plan", "Seats", "Price"], ["Gold"], ["plus", "", "90"], ["Tin", "5", "10"])
    assert "|" not in document.text
    assert document.remark == "the columns of a table are lost on page 1"
