"""A block is quoted whole, with what governs it, or says that it is cut."""

import pytest

from citescout.documents.formats import read_document
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.structure.rendering import rendered
from tests.evidence.test_shares import quoted

FILLER = "\n\n".join(f"Paragraph {n} tells of gardens. " + "Roses grow. " * 30 for n in range(5))
LEAVE = {
    f"{place}.md": f"# Leave in {place}\n\nThe staff get {days} days of paid leave."
    for place, days in [("Spain", 23), ("Kenya", 21)]
}


@pytest.fixture
def ask(library_of):
    def ask(files, question, ranking="keyword"):
        library = library_of(files, ranking)
        return quoted(library, question)

    return ask


def steps(count):
    items = "".join(f"{n}. Turn screw {n}. {'Wait for it. ' * 12}\n" for n in range(1, count + 1))
    return {"my disk.md": f"# Disks\n\nTo replace a disk, do this:\n\n{items}"}


def test_steps_come_whole_under_their_heading(ask):
    text = ask(steps(12), "How do I replace a disk?").cited.text
    assert text.startswith("**Disks**\n\nTo replace a disk, do this:\n\n1. Turn")
    assert "12. Turn" in text
    assert "cut short" not in text


def test_a_block_that_is_cut_says_how_to_read_the_rest(ask):
    text = ask(steps(40), "How do I replace a disk?").cited.text
    assert "1. Turn screw 1." in text
    assert text.endswith("run `citescout read 'my disk.md:3-44'`.")


def test_steps_that_are_cut_keep_their_warning(ask):
    page = steps(40)["my disk.md"].replace(
        "To replace", "!!! warning\n    It wipes all.\n\nTo replace"
    )
    text = ask({"a.md": page}, "How do I replace a disk?").cited.text
    assert text.index("It wipes all") < text.index("1. Turn screw 1.")


def test_an_example_under_a_heading_that_condemns_it_is_no_sure_answer(ask):
    page = "# Bad\n\nPrune old archives by hand:\n\n```sh\nrm archives/*\n```\n"
    question = "How do I prune old archives?"
    assert ask({"a.md": page}, question).status == "partial"


def test_a_name_that_opens_the_question_is_missed(ask):
    found = ask(LEAVE, "Peru: how many days of paid leave do the staff get?")
    assert (found.status, "`Peru`" in found.cited.text) == ("partial", True)


def test_code_that_is_cut_is_closed(ask):
    page = "To export orders, run:\n\n```\n" + "add_column(width)\n" * 300 + "```\n"
    text = ask({"a.md": page}, "How do I export orders?").cited.text
    assert (text.count("```"), "cut short" in text) == (2, True)


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("a.md", "!!! warning\n\n    It can't be undone."),
        ("a.md", "> [!WARNING]\n> It can't be undone."),
        ("a.mdx", "<Warning>\nIt can't be undone.\n</Warning>"),
        ("a.rst", ".. warning:: It can't be undone."),
    ],
)
def test_a_warning_travels_with_what_it_governs(ask, name, warning):
    cited = ask({name: f"{FILLER}\n\nPurge wipes the vault.\n\n{warning}\n"}, "purge vault").cited
    assert all(words in cited.text for words in ("Purge wipes", "Warning:", "can't be undone"))
    assert "gardens" not in cited.text
    assert cited.citations[0].quote.endswith(warning.removesuffix("\n</Warning>"))


def test_a_bad_example_is_never_quoted_alone(ask):
    page = "Don't do this to mount a vault:\n\n```\nmount vault\n```\n\nUse:\n\n```\nattach\n```"
    text = ask({"a.md": f"{FILLER}\n\n{page}"}, "How do I mount a vault?").cited.text
    assert text.index("Don't do this") < text.index("mount vault") < text.index("attach")


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        ("a.rst", "See :ref:`pools <p>`, :func:`~go` and ``-x``.", "See pools, `go` and `-x`."),
        ("a.rst", "Run this::\n\n  go *a*\n\n  stop", "Run this:\n\n```\ngo *a*\n\nstop\n```"),
        ("a.rst", ".. code-block:: sh\n   :linenos:\n\n   go", "```sh\ngo\n```"),
        ("a.rst", ".. versionadded:: 2.1", "Added in version 2.1"),
        ("a.md", '!!! note "Disks"\n\n    Slow.', "Note – Disks: Slow."),
        ("a.md", ":::tip\nRest.\n:::", "Tip: Rest."),
        ("a.md", "A List<String>, `<Note>`, [b](b.md).", "A List<String>, `<Note>`, b."),
        ("a.txt", "A *b* [c](d)", "A *b* [c](d)"),
    ],
)
def test_markup_is_shown_as_a_reader_sees_it(path, text, shown):
    assert rendered(blocks_of(read_document(path, text.encode()))) == shown


@pytest.mark.parametrize("word", ["Germany", "--paid-days", "LEAVE_DAYS", "v2.1"])
def test_a_name_that_the_docs_lack_is_named(ask, word):
    found = ask(LEAVE, f"How many days of paid leave do staff get with {word}?")
    assert found.status != "answered"
    assert f"The documents never mention `{word}`." in found.cited.text


@pytest.mark.parametrize(
    ("question", "is_missing"),
    [
        ("How much paid leave do staff get at heroku?", True),
        ("How much paid leave do employees get in Kenya?", False),
        ("How much paid leave do staff get in Keyna?", False),
        ("Wie viel Urlaub, paid leave, staff days in Kenya?", False),
    ],
)
def test_synonyms_slips_and_other_languages_are_not_missing(encoders, ask, question, is_missing):
    assert ("never mention" in ask(LEAVE, question, "hybrid").cited.text) == is_missing


def test_the_entry_for_a_name_leads_those_that_only_mention_it(ask):
    page = (
        "page_suffix\n: Ends the name of each file. The default is `.html`.\n\n"
        "link_suffix\n: The default value is the value of page_suffix.\n"
    )
    text = ask({"a.md": page}, "What is the default value of page_suffix?").cited.text
    assert text.partition("**")[2].startswith("page_suffix**\n\nEnds the name")
