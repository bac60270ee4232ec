import struct

import pytest
from compressed_rtf import compress

from citescout.documents.formats import read_here
from tests.support.samples import compound_file

MESSAGE_PAGE, INTERNET_PAGE = 0x3FFD, 0x3FDE
SUBJECT, BODY, HTML, RTF = "0037001E", "1000001E", "10130102", "10090102"


def read(streams, numbers=()):
    table = bytes(32) + b"".join(struct.pack("<HH4xQ", 3, tag, value) for tag, value in numbers)
    named = {f"__substg1.0_{name}": content for name, content in streams.items()}
    return read_here("a.msg", compound_file({"__properties_version1.0": table, **named}))


@pytest.mark.parametrize(
    ("page", "encoding", "text"),
    [
        (950, "cp950", "運費 80 元"),
        (936, "gbk", "镕炉 80 元"),
        (932, "cp932", "② 送料 80 円"),
        (50220, "iso2022_jp", "送料 80 円"),
        (874, "cp874", "ค่าส่ง 80"),
        (38598, "iso-8859-8", "משלוח 80"),
        (20866, "koi8-r", "Доставка 80"),
        (28591, "cp1252", "Carriage €80"),
    ],
)
def test_html_is_read_in_its_code_page(page, encoding, text):
    assert read({HTML: f"<p>{text}".encode(encoding)}, [(INTERNET_PAGE, page)]).text == text


def test_plain_properties_have_a_code_page_of_their_own():
    streams = {SUBJECT: "Счёт".encode("cp1251"), HTML: "Доставка".encode()}
    document = read(streams, [(MESSAGE_PAGE, 1251), (INTERNET_PAGE, 65001)])
    assert document.text == "- Subject: Счёт\n\nДоставка"


def test_html_within_rtf_comes_before_the_plain_text():
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}"
        rb"\htmlrtf{\b\htmlrtf0 Pay {\*\htmltag84 <s>}\'8040{\*\htmltag92 </s>} \'8045"
        rb"{\*\htmltag84  &amp; }\htmlrtf and\htmlrtf0 10{\*\htmltag84 <sup>}3"
        rb"{\*\htmltag92 </sup>}\htmlrtf}\par\htmlrtf0{\*\htmltag72 </p>}}"
    )
    [block] = read({RTF: compress(rtf), BODY: b"Pay 40 45 & 103"}).blocks
    assert block.text == "Pay €45 & 10^3"


def test_rich_text_comes_before_the_plain_text():
    rtf = rb"{\rtf1\ansi Pay {\strike 40} 45}"
    assert read({RTF: compress(rtf), BODY: b"Pay 40 45"}).blocks[0].text == "Pay 45"
