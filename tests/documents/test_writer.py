"""What is written through a `Writer` comes out as text, and as blocks that point into it."""

from citescout.documents.formats.writer import Run, Writer
from citescout.documents.structure.grid import Cell


def read(writer):
    """Each block's kind, the text that it spans, its own text and its labels."""
    document = writer.document()
    return [
        (b.kind, document.text[slice(*b.span)], b.text, [label.text for label in b.labels])
        for b in document.blocks
    ]


def test_each_piece_is_a_block_under_its_labels():
    writer = Writer("a.docx")
    writer.heading(1, "Limits")
    with writer.under("term", "Seats"):
        writer.paragraph("At most\n50.")
    writer.item("(a)", "Ask.", 1)
    writer.item("☒", "Approved")
    writer.code("seats = 5", "toml")
    writer.comment("Is it 60?")
    assert read(writer) == [
        ("paragraph", "At most\n50.", "At most\n50.", ["Limits", "Seats"]),
        ("item", "  - (a) Ask.", "Ask.", ["Limits"]),
        ("item", "- ☒ Approved", "☒ Approved", ["Limits"]),
        ("code", "```toml\nseats = 5\n```", "seats = 5", ["Limits"]),
        ("comment", "Is it 60?", "Is it 60?", ["Limits"]),
    ]


def test_struck_text_is_written_but_is_no_part_of_what_a_block_says():
    writer = Writer("a.docx")
    fee = writer.inline([Run("40 ", struck=True), Run("45")])
    writer.paragraph(f"It is {fee}, or ~~50~~.")
    writer.paragraph(writer.inline([Run("It is free.", struck=True)]))
    names = [Cell("Plan", is_header=True), Cell("Fee", is_header=True)]
    writer.table([names, [Cell("Tin"), Cell(fee)]], "Fees")
    assert [(kind, spanned, text) for kind, spanned, text, _ in read(writer)] == [
        ("paragraph", "It is ~~40~~ 45, or ~~50~~.", "It is 45, or ~~50~~."),
        ("comment", "~~It is free.~~", "~~It is free.~~"),
        ("row", "| Tin | ~~40~~ 45", "Plan: Tin, Fee: 45"),
    ]


def test_an_included_document_keeps_its_blocks_and_their_places():
    inner, outer = Writer("a.pptx"), Writer("a.eml", title="Offer")
    inner.go_to("slide 1", "")
    inner.heading(1, "Only a title")
    inner.go_to("slide 2", "")
    inner.heading(1, "Fees")
    inner.paragraph("None.")
    outer.paragraph("See the deck.")
    outer.include(inner.document(), "attachment a.pptx")
    document = outer.document()
    _, title, last = document.blocks
    assert (title.text, title.place) == ("Only a title", "attachment a.pptx, slide 1")
    assert document.text[slice(*last.span)] == "None."
    assert document.text[slice(*last.label("heading").span)] == "# Fees"
    assert document.sections[-1][1:] == ("Offer > Fees", "attachment a.pptx, slide 2")
