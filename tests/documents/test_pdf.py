from io import BytesIO
from pathlib import Path

import pytest

from citescout.core.errors import UnreadableError
from citescout.documents.formats import CAN_OCR, read_document, read_here
from citescout.documents.structure.splitting import split
from tests.support.samples import form, pdf


def test_raised_and_struck_figures_stay_apart():
    content = (Path(__file__).with_name("samples") / "terms.pdf").read_bytes()
    document = read_here("a.pdf", content)
    assert "The limit is 50^1 seats, or 10^3 visits.\nThe fee is ~~40~~ 45 €" in document.text
    assert "☒ Approved ☐ Rejected" in document.text
    assert any("The fee is 45 €" in block.text for block in document.blocks)


def test_what_a_reviewer_struck_out_is_in_no_block():
    ink = "BT /F 10 Tf 70 700 Td (Pay 4045 now.) Tj ET"
    document = read_here("a.pdf", form(ink, "/Subtype/StrikeOut/Rect[90 698 101 708]"))
    assert (document.text, document.blocks[0].text) == ("Pay ~~40~~45 now.", "Pay 45 now.")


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
    [block] = read_here("a.pdf", pdf([f"The {end}", f"{start} here."])).blocks
    assert whole in block.text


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
    blocks = read_here("a.pdf", content).blocks
    assert blocks[-1].kind == "comment"
    assert [block.text for block in blocks] == [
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
@pytest.mark.slow
def test_a_scan_is_read_and_cited_as_one():
    document = read_document("a.pdf", scanned(after=[["Typed."]]))
    assert [(p.place, p.text) for p in split(document)] == [
        ("page 1, OCR", "Backups are kept for 35 days."),
        ("page 2", "Typed."),
    ]
    assert document.remark.startswith("OCR read page 1")


def test_without_ocr_the_notice_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("citescout.documents.formats.pdf.reader.CAN_OCR", False)
    with pytest.raises(UnreadableError, match=r"pip install 'citescout\[ocr\]'"):
        read_here("a.pdf", scanned())
    remark = read_here("a.pdf", scanned(after=[["Typed."]])).remark
    assert remark.startswith("the scan on page 1 is not read; to read scans, run")


@pytest.mark.skipif(not CAN_OCR, reason="needs the ocr extra")
@pytest.mark.slow
def test_a_scan_in_a_script_that_ocr_cannot_read_gives_no_stray_digits():
    import pypdfium2
    from PIL import Image

    source = pypdfium2.PdfDocument(Path(__file__).with_name("samples") / "terms.pdf")[0]
    found = source.get_textpage()
    left, bottom, right, top = found.get_rect(
        found.count_rects(*found.search("Київ").get_next()) - 1
    )
    width, height = source.get_size()
    word = source.render(scale=3, crop=(left - 2, bottom - 4, width - right - 2, height - top - 4))
    scan, file = Image.new("RGB", (700, 200), "white"), BytesIO()
    for n in range(12):
        scan.paste(word.to_pil(), (20 + word.width * (n % 6), 30 + 70 * (n // 6)))
    scan.save(file, "PDF", resolution=216)
    with pytest.raises(UnreadableError, match="a script that OCR can't read"):
        read_document("a.pdf", file.getvalue())
