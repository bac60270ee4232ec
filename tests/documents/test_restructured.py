"""reStructuredText and Sphinx's directives, read into blocks."""

import pytest

from tests.support.blocks import blocks, told


def read(page):
    return told(blocks("a.rst", page))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "``port``\n    Listens here.\n\n    The default\n    is 80.\nhost\n\tA name.\n\nAfter.",
            [
                "term port | Listens here.",
                "term port | The default is 80.",
                "term host | A name.",
                " | After.",
            ],
        ),
        (
            "-p N, --port=N  Listens\n                here.\n--quiet\n    Says less.",
            ["term -p N, --port=N | Listens here.", "term --quiet | Says less."],
        ),
        (
            ".. py:function:: run(n=1)\n                 go()\n   :no-index:\n\n   Runs.\n\n"
            "   :param n: How\n      often.\n\nAfter.",
            [
                "term run(n=1), go() | Runs.",
                "term run(n=1), go() > term param n | How often.",
                " | After.",
            ],
        ),
        (
            ".. option:: -a\n.. option:: --all\n\n   Takes all.\n\n"
            ".. option:: -q\n\n.. option:: -v\n\n   Talks.",
            ["term -a, --all | Takes all.", " | -q", "term -v | Talks."],
        ),
        (
            ".. confval:: port\n   :default: ``80``\n\n   Listens.",
            ["term port | Default: `80`", "term port | Listens."],
        ),
        (".. glossary::\n\n   lot\n   batch\n      A group.", ["term lot, batch | A group."]),
        (".. rst:role:: term\n\n   Links.", ["term term | Links."]),
        (".. setting:: PORT\n\nPORT\n----\n\nListens.", ["heading PORT | Listens."]),
        (".. availability:: Not Windows.", [" | Availability: Not Windows."]),
    ],
)
def test_a_definition_keeps_its_term(page, expected):
    assert read(page) == expected


def test_the_end_of_a_long_signature_is_not_lost():
    signature = f"run({'a=1, ' * 50}last=7)"
    assert blocks("a.rst", f".. function:: {signature}\n\n   Runs.")[0].text == signature


def test_notes_and_tabs_label_only_what_is_inside_them():
    page = """\
Use
===
.. note:: Wait
   a while.

   Or more.
.. versionchanged:: 3.2 Faster.
.. versionadded:: 3.1
.. tabs::

   .. tab:: Tin

      5 seats.

   .. code-tab:: py Gold

      seats = 40

Go.
"""
    assert [line.removeprefix("heading Use") for line in read(page)] == [
        " > note Note | Wait a while.",
        " > note Note | Or more.",
        " > note Changed in version 3.2 | Faster.",
        " | Added in version 3.1",
        " > tab Tin | 5 seats.",
        " > tab Gold | seats = 40",
        " | Go.",
    ]


def test_comments_targets_and_toctrees_are_no_text():
    page = """\
.. _terms:

=====
Terms
=====

.. toctree::
   :maxdepth: 1

   trial

.. The trial lasts
   30 days.

..
   Or 60.

.. |days| replace:: **7** days

It lasts :del:`9` |days|.

--------

..

   Quoted.
"""
    assert read(page) == ["heading Terms | It lasts 7 days.", "heading Terms | Quoted."]


def test_items_code_and_includes_have_their_markers_depths_and_spans():
    page = """\
3. Stop::

     halt
       --now

   - at
     once
#. Go

   .. code-block:: sh
      :linenos:

      go

A. Smith wrote
this.

.. literalinclude:: x.py
"""
    found = blocks("a.rst", page)
    assert [(b.kind, b.marker, b.depth, b.text) for b in found] == [
        ("item", "3.", 0, "Stop:"),
        ("code", "", 1, "halt\n  --now"),
        ("item", "-", 1, "at once"),
        ("item", "4.", 0, "Go"),
        ("code", "sh", 1, "go"),
        ("paragraph", "", 0, "A. Smith wrote this."),
        ("include", "", 0, ".. literalinclude:: x.py"),
    ]
    assert page[slice(*found[2].span)] == "   - at\n     once"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (":func:`~os.path.join` and :ref:`the guide <g>`", "`join` and the guide"),
        (
            "`Docs <https://a.example/>`_, Python_ and `a b`__",
            "[Docs](https://a.example/), Python and a b",
        ),
        (r"10\ :sup:`3` and 50 [1]_", "10^3 and 50 [note 1]"),
        (
            r"2 * 3 * 4, *args, \*x\*, __init__ and ``**a_``",
            "2 * 3 * 4, *args, *x*, __init__ and `**a_`",
        ),
        ("| One\n| Two", "One\nTwo"),
    ],
)
def test_inline_markup_goes_and_its_words_stay(source, text):
    assert [block.text for block in blocks("a.rst", source)] == [text]


def test_a_text_file_with_directives_is_read_as_such():
    assert told(blocks("a.txt", ".. _a:\n\n.. data:: PORT\n\n   80.")) == ["term PORT | 80."]
