"""AsciiDoc, read into blocks."""

import pytest

from tests.support.blocks import blocks, told


def read(page):
    return told(blocks("a.adoc", page))


def test_a_description_keeps_its_terms():
    page = """\
OPTIONS
-------
`-p`::
ifdef::long[]
`--port`::
endif::[]
\tListens
\there.
+
The default is 80.
+
--
any;; A free one.
--
+
Last.

host:: A name.
mode::

  Either.
fast::: Skips.

After.
"""
    assert [line.removeprefix("heading OPTIONS") for line in read(page)] == [
        " > term -p, --port | Listens here.",
        " > term -p, --port | The default is 80.",
        " > term -p, --port > term any | A free one.",
        " > term -p, --port | Last.",
        " > term host | A name.",
        " > term mode | Either.",
        " > term mode > term fast | Skips.",
        " | After.",
    ]


@pytest.mark.parametrize(
    ("page", "first"),
    [
        ("TIP: Wait.", "note Tip | Wait."),
        ("[TIP]\nWait.", "note Tip | Wait."),
        (".Slow\n[TIP]\n====\nWait.\n====", "note Tip: Slow | Wait."),
        (".Steps\n. Wait.", "caption Steps | Wait."),
        (".How long?\n[%collapsible]\n====\nWait.\n====", "term How long? | Wait."),
        ("[tabs]\n====\nTin::\n+\nWait.\n====", "tab Tin | Wait."),
    ],
)
def test_a_title_labels_only_its_own_block(page, first):
    assert read(f"{page}\n\nGo.") == [first, " | Go."]


def test_comments_and_settings_are_no_text():
    page = """\
= Terms
:days: 7
:toc:

// 30 days

////
60 days
////

[comment]
90 days

[[trial]]
It lasts [.line-through]#9#
// or 10
{days} days.
"""
    assert read(page) == ["heading Terms | It lasts 7 days."]


def test_items_code_and_includes_have_their_markers_and_depths():
    page = """\
. Stop
** [x] now
. Go
+
[source,sh]
----
// kept
include::go.sh[]
----

After.

  $ ls
"""
    assert [(b.kind, b.marker, b.depth, b.text) for b in blocks("a.adoc", page)] == [
        ("item", "1.", 0, "Stop"),
        ("item", "-", 1, "☒ now"),
        ("item", "2.", 0, "Go"),
        ("code", "sh", 1, "// kept"),
        ("include", "", 1, "include::go.sh[]"),
        ("paragraph", "", 0, "After."),
        ("code", "", 0, "$ ls"),
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "*Set* _it_ to `+a_b+`, not max_rows_ or 2*3*4",
            "Set it to `a_b`, not max_rows_ or 2*3*4",
        ),
        (
            "See https://a.example[the docs^], <<a,this>> and man:ls[1]",
            "See [the docs](https://a.example), this and ls(1)",
        ),
        ("10^3^ and 50footnote:[Net.] in C++ and {cpp}", "10^3 and 50 (Net.) in C++ and C++"),
        ("One +\nTwo", "One\nTwo"),
    ],
)
def test_inline_markup_goes_and_its_words_stay(source, text):
    assert [block.text for block in blocks("a.adoc", source)] == [text]
