import random

import pytest

from citescout.core.errors import UnreadableError
from citescout.text.decoding import decode, decode_text

WESTERN = "# Café\n\nThe “naïve” plan costs €5 – déjà vu.\n"
JAPANESE = "# 設定\n\nバックアップは毎晩実行されます。\n"


@pytest.mark.parametrize("text", [WESTERN, JAPANESE])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_and_line_ends_leave_no_trace(text, line_end, encoding):
    assert decode(("\ufeff" + text.replace("\n", line_end)).encode(encoding)) == (text, "")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WESTERN, "utf-16-le"),
        (WESTERN, "utf-16-be"),
        (WESTERN, "cp1252"),
        ("é", "cp1252"),
        ("It’s 20 °C, ± 2.", "cp1252"),
        ("Größe und Maß für Übergänge", "cp1252"),
        ("¿Qué configuración? Ação, não.", "cp1252"),
        (JAPANESE, "shift_jis"),
        ("title = 'テスト'", "shift_jis"),
        (JAPANESE * 3, "euc_jp"),
        ("Резервные копии хранятся тридцать пять дней, а затем удаляются.\n", "cp1251"),
        ("数据库每天晚上自动备份，备份文件保存三十五天，然后删除。\n", "gb18030"),
        ("Kopie zapasowe są usuwane po upływie miesiąca. Hasło można zmienić.\n", "cp1250"),
        ('<meta charset="koi8-r">да', "koi8_r"),
        ("# -*- coding: iso-8859-7 -*-\nναι", "iso8859_7"),
    ],
)
def test_an_unmarked_encoding_is_recognised(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_guess_is_owned_up_to():
    assert decode(WESTERN.encode("cp1252")).guess == "Windows-1252"


def test_the_encoding_that_a_container_declares_is_believed_if_it_fits():
    assert decode_text("да".encode("cp866"), "cp866") == "да"
    assert decode_text("café".encode(), "ascii", "no-such-encoding") == "café"


def test_a_false_declaration_is_ignored():
    page = '<meta charset="utf-8">café'
    assert decode_text(page.encode("cp1252")) == page


def test_an_unknown_encoding_is_refused_rather_than_misread():
    with pytest.raises(UnreadableError, match="save it as UTF-8"):
        decode_text(bytes(random.Random(0).choices(range(0x80, 0x100), k=2000)))


def test_a_stray_zero_does_not_make_text_binary():
    assert decode_text(b"Pasted\0 words.\n\0\0\0") == "Pasted\0 words.\n"


def test_only_crlf_is_rewritten():
    assert decode_text("a\rb\fc\u2028d\x85\r\n\x1a".encode()) == "a\rb\fc\u2028d\x85\n"


@pytest.mark.parametrize(
    "content",
    [
        b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03",
        b"\x01\0\x02\0\x03\0\x04\0" * 9,
        random.Random(0).randbytes(4000).replace(b"\0", b""),
    ],
    ids=["program", "numbers", "noise"],
)
def test_binary_data_is_refused(content):
    with pytest.raises(UnreadableError, match="binary data"):
        decode_text(content)
