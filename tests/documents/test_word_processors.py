"""Word and RTF give the same blocks for the same document."""

from pathlib import Path

import pytest

from citescout.documents.formats import read_here
from tests.support.samples import paragraph, table, word

CLAUSE = "The buyer reports each defect in writing within 21 days."


def docx(*body, **parts):
    return read_here("a.docx", word("".join(body), **parts))


def rtf(body):
    return read_here("a.rtf", rb"{\rtf1\ansi" + body.encode() + b"}")


def styled(text, run="", own=""):
    return f"<w:p><w:pPr>{own}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def labels(block, kind):
    return [label.text for label in block.labels if label.kind == kind]


def outline(document):
    return [(block.kind, block.marker, block.depth, block.text) for block in document.blocks]


@pytest.mark.parametrize("name", ["terms.docx", "terms.rtf"])
def test_a_contract_keeps_its_numbers_and_loses_what_does_not_hold(name):
    document = read_here(name, (Path(__file__).with_name("samples") / name).read_bytes())
    items = [block for block in document.blocks if block.kind == "item"]
    assert [(b.marker, b.depth) for b in items] == [
        ("1.", 0),
        ("2.", 0),
        ("2.1", 1),
        ("(a)", 2),
        ("3.", 0),
    ]
    assert labels(items[0], "heading") == ["Part II: Steps"]
    evidence = " ".join(block.text for block in document.blocks if block.kind != "comment")
    assert "The fee is 45 €" in evidence
    assert "Check the rate." in document.text and "Check the rate." not in evidence


def test_an_emoji_is_read_once():
    emoji = (
        '<w:p><w:r><mc:AlternateContent><mc:Choice><w14:symEx w14:char="1F6A2"/></mc:Choice>'
        "<mc:Fallback><w:t>🚢</w:t></mc:Fallback></mc:AlternateContent></w:r></w:p>"
    )
    assert docx(emoji).text == "🚢"


@pytest.mark.parametrize("page", [1250, 1251, 932])
def test_a_fonts_character_set_comes_before_the_documents(page):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}}"
    assert rtf(rf"\ansicpg{page}{fonts}\f0\'a39 \'80 \f1\'e4\'e0").text == "£9 € да"


def test_a_whole_clause_in_the_style_of_a_heading_is_evidence():
    from_word = docx(paragraph("Defects", "Heading1"), paragraph(CLAUSE, "Heading2"))
    styles = r"{\stylesheet{\s1 heading 1;}{\s2 heading 2;}}"
    from_rtf = rtf(rf"{styles}\pard\s1 Defects\par\pard\s2 {CLAUSE}\par")
    for document in from_word, from_rtf:
        [block] = document.blocks
        assert (block.text, labels(block, "heading")) == (CLAUSE, ["Defects"])


def test_a_bold_line_is_a_heading_only_if_it_names_what_follows():
    texts = ["Defects", CLAUSE, "Fee: 500", CLAUSE, "Not for resale"]
    from_word = docx(*(styled(text, "<w:b/>" * (text != CLAUSE)) for text in texts))
    from_rtf = rtf("".join(rf"\b{int(text != CLAUSE)} {text}\par" for text in texts))
    for document in from_word, from_rtf:
        assert [block.text for block in document.blocks] == texts[1:]
        assert labels(document.blocks[0], "heading") == ["Defects"]


def test_typed_markers_and_indents_make_a_list():
    lines = [(360, "1.\tPack."), (720, "•\tUse straw."), (720, "It is dry."), (0, "Done.")]
    from_word = docx(*(styled(text, own=f'<w:ind w:left="{left}"/>') for left, text in lines))
    typed = "".join(rf"\pard\li{left} {text}\par" for left, text in lines)
    for document in from_word, rtf(typed.replace("•", r"\bullet").replace("\t", r"\tab ")):
        assert outline(document) == [
            ("item", "1.", 0, "Pack."),
            ("item", "-", 1, "Use straw."),
            ("paragraph", "", 2, "It is dry."),
            ("paragraph", "", 0, "Done."),
        ]


def test_lines_in_a_fixed_font_are_code_unless_all_are():
    code = [styled(line, '<w:rFonts w:ascii="Consolas"/>') for line in ("if a:", "  b()")]
    fonts = r"{\fonttbl{\f0 Arial;}{\f1 Courier New;}}"
    for document in (
        docx(styled(CLAUSE), *code),
        rtf(rf"{fonts}{CLAUSE}\par\f1 if a:\par   b()\par"),
    ):
        assert outline(document)[1:] == [("code", "", 0, "if a:\n  b()")]
    assert {block.kind for block in docx(*code).blocks} == {"paragraph"}


@pytest.mark.parametrize("step", [1, -1], ids=["above", "below"])
def test_each_table_has_its_own_caption(step):
    rows = table(["Crop", "Tonnes", "Price"], ["Rye", "4", "50"])
    parts = [[paragraph(f"Table {n}. Yield", "Caption"), rows][::step] for n in (1, 2)]
    blocks = docx(*parts[0], *parts[1]).blocks
    assert [labels(block, "caption") for block in blocks] == [
        ["Table 1. Yield"],
        ["Table 2. Yield"],
    ]


@pytest.mark.parametrize(
    ("text", "style"), [("Figure 1. Map", "Caption"), ("Table 1 shows rye.", "Normal")]
)
def test_other_text_beside_a_table_is_no_caption(text, style):
    blocks = docx(
        paragraph(text, style), table(["Crop", "Tonnes", "Price"], ["Rye", "4", "50"])
    ).blocks
    assert (blocks[0].text, labels(blocks[1], "caption")) == (text, [])


def test_a_definition_is_under_its_term():
    parts = ("Crate", "DefinitionTerm"), ("A box of slats.", "Definition"), ("The end.", "Normal")
    blocks = docx(*(paragraph(*part) for part in parts)).blocks
    assert [labels(block, "term") for block in blocks] == [["Crate"], []]
