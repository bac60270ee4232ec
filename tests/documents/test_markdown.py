"""Markdown gives blocks with the labels that a reader would take from it."""

import pytest

from citescout import Scout
from citescout.documents.structure.rendering import rendered
from tests.support.blocks import blocks, told
from tests.support.indexed import passages

CONTRACT = """\
# Lease

7.1 The tenant pays monthly, subject to clause 7.2 and again to clause 7.2.

7.2 Either party may end the lease with 90 days of notice.

Notice is in writing.

8.1 Nothing in clause 7.2 limits what clause 7.2 says of notice.
"""


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "a\n: One.\n\n  More.\n\nb\n: Two.\n\nEnd.",
            "term a | One.,term a | More.,term b | Two., | End.",
        ),
        ("# A\n\n## Note\n\nMind.\n\nOn.", "heading A > note Note | Mind.,heading A | On."),
        ("**Warning**  \nHot.\n\nOn.", "note Warning | Hot., | On."),
        ("> [!TIP]\n> Rest.\n\nOn.", "note Tip | Rest., | On."),
        ("```{note}\nRest.\n```\n\nOn.", "note Note | Rest., | On."),
        ("<details><summary>Why?</summary>\n\nSo.\n\n</details>\n\nOn.", "note Why? | So., | On."),
        ('<Tab title="A">One.</Tab><Tab title="B">Two.</Tab>', "tab A | One.,tab B | Two."),
        ('{{< tab name="A" >}}\nOne.\n{{< /tab >}}\nOn.', "tab A | One., | On."),
        ("<Steps>\n      # In\n\n      Go.\n</Steps>\nOn.", "heading In | Go.,heading In | On."),
        ('```toml title="a.toml"\nx = 1\n```', "note a.toml | x = 1"),
        (
            '<Field name="a" default="3" required>\nOne.\n</Field>',
            "term a (default: 3, required) | One.",
        ),
        ("Set <Name>a</Name> now.", " | Set <Name>a</Name> now."),
        ("::: a.B\n\n# C\n\nOn.", " | ::: a.B,heading C | On."),
        (
            "## A\n\nOne.\n\n## Important\n\nMind.\n\nOn.",
            "heading A | One.,note Important | Mind., | On.",
        ),
        (
            "1. Fees\n-------\n\nOne.\n\n<h2>B</h2>\n\nTwo.",
            "heading 1. Fees | One.,heading B | Two.",
        ),
        ("## Venue: Hall\n## Plan\n\nOn.", " | Venue: Hall,heading Plan | On."),
        ("**Pro plan**\n\nIt is 5.", "note Pro plan | It is 5."),
        (
            "101<sub>2</sub> in <source>[^1]\n\n[^1]: Yes.",
            " | 101_2 in <source> [note 1], | [note 1] Yes.",
        ),
        ("%% is modulo.\n\nOn.\n\nType `%%`.", " | %% is modulo., | On., | Type `%%`."),
        (
            "A <!-- b\n\n# C\n\n-->\n\n<del>\n\nD\n\n</del>\n\n<p hidden>E</p>\n\n{ /* F */ }",
            " | A",
        ),
        ("| A | B |\n|-|-|\n<!-- | a | 1 | -->\n| b | ![no](n.png) |", " | A: b, B: no"),
        (
            "<Tabs items={['A', 'B']}>\n<Tab>One.</Tab>\n<Tab>Two.</Tab>\n</Tabs>",
            "tab A | One.,tab B | Two.",
        ),
        ("<dl><dt>a<dd>One.</dl>", "term a | One."),
        ("It is ~~5~~ <del>6</del> 7 <!-- 8 --> days.", " | It is 7 days."),
        ("<!-- A\n\nB -->\n{/* C */}\n\nD `<!--` E -->", " | D `<!--` E -->"),
        (
            "import A from './a';\n\n<a name=\"x\"></a>\n\n- [Top](#top)\n\n![](a.png)\n\nOn.",
            " | On.",
        ),
        ("It is 2*3*4, *not* __init__ or <region>.", " | It is 2*3*4, not __init__ or <region>."),
        ("See [a](a.md) and [b](https://b.org).", " | See a and [b](https://b.org)."),
        ("| A | B |\n|-|-|\n| `x|y` | 1 |", " | A: `x|y`, B: 1"),
    ],
)
def test_labels_and_words(page, expected):
    assert ",".join(told(blocks("a.md", page))) == expected


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_only_the_line_ends_that_were_meant_are_kept(name):
    prose = "The tenant shall keep the premises in good repair at all times and\nShall pay for it."
    kept = [
        "Owner: Ann\nStatus: open",
        "2025-01-01 the job began, and went well for a long time\n2025-01-02 ok",
    ]
    found = blocks(name, "\n\n".join([prose, *kept]))
    assert [block.text for block in found] == [prose.replace("\n", " "), *kept]


def test_a_part_of_a_list_is_shown_under_all_that_leads_in_to_it():
    page = "The plans are these:\n\n- Gold\n  - 5 seats\n  - 2 TB\n- Tin\n\nThat is all.\n\n- Other"
    found = blocks("a.md", page)
    assert rendered([found[3]]) == "The plans are these:\n\nGold\n\n- 2 TB"
    assert [bool(block.labels) for block in found[4:]] == [True, False, False]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_clause_is_found_by_its_number_and_not_by_those_that_cite_it(write_docs, name):
    assert [p.heading for p in passages(name, CONTRACT)] == [
        f"Lease > {n}" for n in (7.1, 7.2, 8.1)
    ]
    answer = Scout(write_docs({name: CONTRACT}), "none").ask("What does clause 7.2 say?")
    assert ("90 days" in answer.text, "in writing" in answer.text) == (True, True)
    assert "Nothing in" not in answer.text


def test_a_clause_ends_at_the_next_whole_number_unless_that_goes_on_with_a_list():
    found = blocks("a.txt", "1.1 A\n\n1. B\n\n2. C\n\n1.2 D\n\n2. Fees\n\nE")
    clauses = [(label := block.label("clause")) and label.text for block in found]
    assert clauses == ["1.1", "1.1", "1.1", "1.2", None, None]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_clause_begins_with_no_blank_line_and_ends_at_a_title(name):
    found = blocks(
        name, "1.1 The rent is\ndue monthly.\n1.2 The term is a year.\n\nSCHEDULE A\n\nKeys."
    )
    clauses = [(label := block.label("clause")) and label.text for block in found]
    assert (clauses[:2], clauses[-1]) == (["1.1", "1.2"], None)


def test_the_items_of_a_struck_one_do_not_pass_to_its_neighbour():
    *_, last = blocks("a.md", "- Silver\n- ~~Iron~~\n  - Has support")
    assert last.label("lead_in").text == "(left out)"


def test_amounts_are_no_clauses():
    assert not any(block.labels for block in blocks("a.md", "2.5 GB is free.\n\n7.5 TB is not."))


@pytest.mark.parametrize("hidden", ["<!-- {} -->", "~~{}~~", "{{/* {} */}}"])
def test_what_nobody_sees_supports_no_claim_and_answers_no_question(write_docs, hidden):
    claim = "The trial lasts 30 days."
    scout = Scout(
        write_docs({"a.mdx": f"{hidden.format(claim)}\n\nThe trial lasts 7 days."}), "none"
    )
    assert scout.check(claim)[0].verdict == "contradicted"
    assert scout.ask("How long does the trial last?").text == "The trial lasts 7 days [1]."


def test_a_comment_makes_the_text_around_it_no_answer(write_docs):
    page = "Roses grow here.\n\n<!-- The trial lasts 30 days. -->\n\nSo do tulips."
    answer = Scout(write_docs({"a.md": page}), "none").ask("How long does the trial last?")
    assert answer.status == "not_found"


def test_a_comment_in_source_code_is_text(write_docs):
    scout = Scout(write_docs({"a.py": "# The trial lasts 30 days.\nDAYS = 30\n"}), "none")
    assert scout.check("The trial lasts 30 days.")[0].verdict == "supported"
