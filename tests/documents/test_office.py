"""The same content reads the same, whichever format an office suite saved it in."""

from email.message import EmailMessage
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats import read_document, read_here
from citescout.documents.structure.splitting import split
from tests.support.indexed import Indexed
from tests.support.samples import compound_file, word, zipped

SAMPLES = Path(__file__).with_name("samples")
PACKAGES = ["terms.docx", "terms.odt", "terms.epub", "prices.xlsx", "prices.ods", "review.pptx"]


def sample(name):
    return (SAMPLES / name).read_bytes()


def placed(name, content=None):
    return [(p.place, p.text) for p in split(read_here(name, content or sample(name)))]


@pytest.mark.parametrize("name", ["terms.docx", "terms.odt", "terms.rtf"])
def test_a_contract_reads_as_it_is_shown(name):
    document = read_here(name, sample(name))
    for shown in [
        "# Part I: Seats\n\nThe limit is 50 [note 1] seats, or 10^3 visits.",
        "The fee is ~~40~~ 45 €, für Київ und 東京.",
        "Total 50\n12 items\n\n☒ Approved ☐ Rejected\n\nThe share is 1/2 each.",
        "1. Back up.\n2. Stop.\n  - 2.1 Drain.\n    - (a) Slowly.\n\nWait for the light.",
        "3. Delete.\n\n| Region | Plan | Yearly Seats | Yearly Price\n|---|---|---|---\n",
        "| Europe | Premium | 50 | 90\n| Asia | Trial | free | free",
        "[note 1] Guests count too.",
        "Boxed advice.",
        "Check the rate.",
        "Contract KX-4471",
    ]:
        assert shown in document.text
    assert "DRAFT" not in document.text
    assert document.remark == "not read: 1 hidden phrase"


@pytest.mark.parametrize("name", ["review.pptx", "review.odp"])
def test_slides_are_cited_by_number_with_their_notes(name):
    table = "| Region | Plan | Seats\n|---|---|---\n| Europe | Basic | 5\n| Europe | Premium | 50"
    assert placed(name) == [
        ("slide 1", "# Rollout\n\n1. Back up.\n2. Allow 10^3 visits."),
        ("slide 1, notes", "Say that it takes 35 days."),
        ("slide 2", f"# Plans\n\n{table}"),
    ]


def test_a_chart_gives_its_figures():
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData

    data, deck, file = CategoryChartData(number_format="0%"), Presentation(), BytesIO()
    data.categories = ["North", "South"]
    data.add_series("Share", [0.25, 0.75])
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(51, 0, 0, 99, 99, data)
    deck.save(file)
    assert read_here("a.pptx", file.getvalue()).text.endswith("| North | 25%\n| South | 75%")


def test_a_comment_on_a_slide_supports_nothing():
    comment = "<annotation><p>Is it 6?</p></annotation>"
    low, high = (
        f'<frame y="{y}"><p>{text}</p></frame>' for y, text in (("2in", "b"), ("3cm", "a"))
    )
    blocks = opendocument(f"<presentation><page>{low}{high}{comment}</page></presentation>").blocks
    assert [(block.kind, block.text, block.place) for block in blocks] == [
        ("paragraph", "a", "slide 1"),
        ("paragraph", "b", "slide 1"),
        ("comment", "Comment: Is it 6?", "slide 1, comments"),
    ]


def opendocument(body, styles=""):
    return read_here("a.odt", zipped({"content.xml": f"<d>{styles}<body>{body}</body></d>"}))


def test_styles_say_what_is_code_a_term_or_a_caption_in_opendocument():
    names = "Preformatted_20_Text", "List_20_Heading", "List_20_Contents", "Table"
    code, term, meaning, caption = (f'<p style-name="{name}">{{}}</p>'.format for name in names)
    cells = "<table-row><table-cell><p>Tin</p></table-cell><table-cell><p>3</p></table-cell>"
    body = code("if a:") + code('<s c="4"/>b') + term("Seat") + meaning("One user.")
    body += "<p>Ask us.<annotation><creator>Ed</creator><p>Whom?</p></annotation></p>"
    body += f"{caption('Table 1: Fees')}<table>{cells}</table-row></table>"
    styles = "".join(f'<style name="{name}"/>' for name in names)
    blocks = opendocument(f"<text>{body}</text>", styles).blocks
    assert [(b.kind, b.text, [label[:2] for label in b.labels]) for b in blocks] == [
        ("code", "if a:\n    b", []),
        ("paragraph", "One user.", [("term", "Seat")]),
        ("paragraph", "Ask us.", []),
        ("row", "Tin, 3", [("caption", "Table 1: Fees")]),
        ("comment", "Comment by Ed: Whom?", []),
    ]


@pytest.mark.parametrize("name", ["terms.docx", "terms.odt", "terms.rtf", "terms.epub"])
def test_a_block_has_no_struck_text_and_a_row_has_every_tier_of_its_header(name):
    texts = [block.text for block in read_here(name, sample(name)).blocks]
    assert "The fee is 45 €, für Київ und 東京." in texts
    assert "Region: Europe, Plan: Premium, Yearly Seats: 50, Yearly Price: 90" in texts


def test_a_book_follows_its_chapters_and_its_stylesheet():
    (first, opening), (second, _) = placed("terms.epub")
    assert (first, second) == ("section0001.xhtml", "section0002.xhtml")
    assert "50 [note 1] seats, or 10^3 visits.\n\nThe fee is ~~40~~ 45 €, für" in opening


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def sign(kind, inner=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'


def math(tag, **parts):
    inner = "".join(f"<m:{n}><m:r><m:t>{text}</m:t></m:r></m:{n}>" for n, text in parts.items())
    return f"<m:oMath><m:{tag}>{inner}</m:{tag}></m:oMath>"


AT_MOST = 'SYMBOL 163 \\f "Symbol"'
CHOICES = '<w:result w:val="1"/><w:listEntry w:val="Tin"/><w:listEntry w:val="Gold"/>'


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f"<w:fldSimple>{run('Acme')}</w:fldSimple>", "Acme"),
        (sign("begin") + run("IF 1") + sign("separate") + run("due") + sign("end"), "due"),
        (sign("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"), "☒"),
        (sign("begin", f"<w:ffData><w:ddList>{CHOICES}</w:ddList></w:ffData>"), "Gold"),
        ("<w:sdt><w:sdtPr><w14:checkbox/></w:sdtPr></w:sdt>", "☐"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', "☒"),
        (run("£", '<w:rFonts w:ascii="Symbol"/>') + run("5"), "≤5"),
        (run("50") + '<w:r><w:br w:type="page"/></w:r>' + run("12"), "50\n12"),
        (f"<w:del>{run('4')}</w:del><w:ins>{run('5')}</w:ins>", "5"),
        (run("4", '<w:rStyle w:val="Secret"/>') + run("5", '<w:vanish w:val="0"/>'), "5"),
        (run("101") + run("2", '<w:vertAlign w:val="subscript"/>'), "101_2"),
        (math("f", num="a+1", den="2b"), "(a+1)/(2b)"),
        (math("sSup", e="10", sup="-3"), "10^(-3)"),
        (math("rad", e="2"), "√2"),
        (sign("begin") + f"<w:r><w:instrText>{AT_MOST}</w:instrText></w:r>" + sign("end"), "≤"),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('30')}</w:sdt>", "[not filled in]"),
    ],
)
def test_word_shows(xml, text):
    styles = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    assert read_here("a.docx", word(f"<w:p>{xml}</w:p>", styles=styles)).text == text


@pytest.mark.parametrize(
    ("style", "figure", "text"),
    [
        ('<w:position w:val="6"/>', "-3", "10^-3"),
        ('<w:position w:val="-6"/>', "2", "10_2"),
        ('<w:rStyle w:val="Up"/>', "3", "10^3"),
        ('<w:position w:val="1"/>', "0", "100"),
    ],
)
def test_a_figure_that_is_moved_off_the_line_stays_apart(style, figure, text):
    styles = '<w:style w:styleId="Up"><w:rPr><w:position w:val="6"/></w:rPr></w:style>'
    body = f"<w:p>{run('10')}{run(figure, style)}</w:p>"
    assert read_here("a.docx", word(body, styles=styles)).text == text


def test_a_stack_with_no_bar_is_no_fraction():
    parts = "<m:num><m:r><m:t>5</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den>"
    stack = f'<m:f><m:fPr><m:type m:val="noBar"/></m:fPr>{parts}</m:f>'
    body = f"<w:p><m:oMath><m:d><m:e>{stack}</m:e></m:d></m:oMath></w:p>"
    assert read_here("a.docx", word(body)).text == "(5; 2)"


def table(*rows, style=""):
    cells = ("".join(f"<w:tc><w:p>{run(text)}</w:p></w:tc>" for text in row) for row in rows)
    body = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    return f"<w:tbl><w:tblPr>{style}</w:tblPr>{body}</w:tbl>"


def test_a_header_that_the_tables_style_makes_bold_may_hold_figures():
    first = '<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr></w:tblStylePr>'
    look = '<w:tblStyle w:val="Grid"/><w:tblLook w:val="04A0"/>'
    body = table(["kg", "1-5", "6-10"], ["Zone", "4", "7"], style=look)
    content = word(body, styles=f'<w:style w:styleId="Grid">{first}</w:style>')
    assert read_here("a.docx", content).text.startswith("| kg | 1-5 | 6-10\n|---")


def test_a_table_within_a_cell_keeps_its_names():
    inner = table(["Plan", "Seats", "Price"], ["Tin", "", "3"])
    body = f"<w:tbl><w:tr><w:tc/><w:tc>{inner}</w:tc></w:tr></w:tbl>"
    assert read_here("a.docx", word(body)).text == "Plan: Tin, Price: 3"


def test_a_sign_that_cannot_be_read_is_a_remark():
    field = sign("begin") + "<w:r><w:instrText>EQ \\f(1,2)</w:instrText></w:r>" + sign("end")
    body = f'<w:p>{field}<w:r><w:sym w:font="Marlett" w:char="F061"/></w:r></w:p>'
    remark = read_here("a.docx", word(body)).remark
    assert "1 equation field" in remark and "1 unknown symbol" in remark


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (rb"\mac caf\'8e", "café"),
        (rb"\deff1{\fonttbl{\f0 Symbol;}{\f1 Arial;}}a \plain b", "a b"),
        (rb'{\field{\*\fldinst SYMBOL 163 \\f "Symbol"}{\fldrslt}}5', "≤5"),
    ],
)
def test_rtf_shows(rtf, text):
    assert read_here("a.rtf", rb"{\rtf1" + rtf + b"}").text == text


def test_a_field_that_never_ends_hides_nothing_after_it():
    body = f"<w:p>{sign('begin')}</w:p><w:p>{run('Still here')}</w:p>"
    assert read_here("a.docx", word(body)).text == "Still here"


def test_word_numbers_come_from_styles_and_restart_when_told():
    level = '<w:start w:val="4"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Art. %1"/>'
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
    )
    for name, more in (1, ""), (2, again):
        numbering += f'<w:num w:numId="{name}"><w:abstractNumId w:val="0"/>{more}</w:num>'
    listed = '<w:numPr><w:numId w:val="{}"/></w:numPr>'.format
    styles = f'<w:style w:styleId="Art"><w:pPr>{listed(1)}</w:pPr></w:style>'
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="Art"/>{own}</w:pPr>{run("x")}</w:p>'
        for own in ("", listed(0), "", listed(2), listed(2))
    )
    text = read_here("a.docx", word(body, numbering=numbering, styles=styles)).text
    assert text == "- Art. IV x\n\nx\n\n- Art. V x\n- Art. I x\n- Art. II x"


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_mail_is_decoded_with_its_attachments(encoding):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Kündigung", "Büro <office@example.com>"
    mail.set_content("Frist: 103 Tage")
    mail.add_alternative("<p>Größe: 10<sup>3</sup>", subtype="html", cte=encoding, charset="cp1252")
    for name, content in ("prices.xls", sample("prices.xls")), ("a.zip", b"x"):
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    found = placed("a.eml", bytes(mail))
    assert found[0][1] == "- Subject: Kündigung\n- From: Büro <office@example.com>\n\nGröße: 10^3"
    assert found[-1][0] == "attachment prices.xls, sheet Prices, row 8"
    assert "attachment a.zip is not read (an archive" in read_here("a.eml", bytes(mail)).remark


@pytest.mark.parametrize(
    ("label", "encoding", "text"), [("iso-8859-1", "cp1252", "5 €"), ("gb2312", "gbk", "价格 镕")]
)
def test_mail_is_read_in_the_character_set_that_its_label_means(label, encoding, text):
    mail = f"Subject: {text}\nContent-Type: text/plain; charset={label}\n\n{text}"
    assert read_here("a.eml", mail.encode(encoding)).text == f"- Subject: {text}\n\n{text}"


def test_an_invitation_keeps_its_calendar():
    mail = EmailMessage()
    mail.set_content("Please come.")
    mail.add_alternative("LOCATION:Room 4", subtype="calendar")
    assert read_here("a.eml", bytes(mail)).text == "Please come.\n\nLOCATION:Room 4\n"


def outlook(**texts):
    tags = {"subject": 0x0037, "body": 0x1000, "kind": 0x001A}
    table = bytes(32) + b"".join(
        (tags[name] << 16 | 0x1F).to_bytes(4, "little") + bytes(12) for name in texts
    )
    streams = {
        f"__substg1.0_{tags[name]:04X}001F": text.ljust(2048).encode("utf-16-le")
        for name, text in texts.items()
    }
    return compound_file({"__properties_version1.0": table, **streams})


def test_an_outlook_message_is_read():
    document = read_here("a.msg", outlook(subject="Umzug", body="Das Büro zieht am 9. Juni um."))
    assert document.text == "- Subject: Umzug\n\nDas Büro zieht am 9. Juni um."


def with_part(name, part, content):
    archive = ZipFile(BytesIO(sample(name)))
    return zipped({n: archive.read(n) for n in archive.namelist()} | {part: content})


LOCKED_CHAPTER = '<e><CipherReference URI="OEBPS/sections/section0001.xhtml"/></e>'
ENCRYPTED = {
    "a.xlsx": compound_file({"EncryptedPackage": b""}),
    "a.pptx": compound_file({"EncryptedPackage": b""}),
    "a.xls": compound_file({"Workbook": b"\t\x08\x10\0\0\x06\x05\0" + bytes(12) + b"/\0\2\0\0\0"}),
    "a.odt": with_part("terms.odt", "META-INF/manifest.xml", "<m><encryption-data/></m>"),
    "a.epub": with_part("terms.epub", "META-INF/encryption.xml", LOCKED_CHAPTER),
    "a.eml": b"Subject: a\nContent-Type: application/pkcs7-mime\n\nMIAG",
    "a.msg": outlook(kind="IPM.Note.SMIME"),
}


def test_bad_files_get_a_notice_and_the_rest_are_indexed(write_docs, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    cut = {f"cut/{name}": sample(name)[:2000] for name in [*PACKAGES, "prices.xls"]}
    cut["cut/a.msg"] = outlook(subject="a")[:600]
    huge = {f"huge/{name}": with_part(name, "x", bytes(2 * limits.MEGABYTE)) for name in PACKAGES}
    good = {name: sample(name) for name in PACKAGES} | {"cut.rtf": sample("terms.rtf")[:-900]}
    report = Indexed(write_docs(cut | huge | ENCRYPTED | good)).report
    for files, reason in (cut, "damaged"), (huge, "unpacks to over"), (ENCRYPTED, "encrypted"):
        assert {
            name: report.skipped[name] for name in files if reason not in report.skipped[name]
        } == {}
    assert report.files == len(good)
    assert "breaks off" in report.remarks["cut.rtf"]


def test_a_file_of_only_pictures_says_so():
    picture = "<w:p><w:r><w:drawing><w:blip/></w:drawing></w:r></w:p>"
    with pytest.raises(UnreadableError, match=r"no text \(not read: 1 picture\)"):
        read_document("a.docx", word(picture))
