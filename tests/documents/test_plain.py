"""The structure of plain text is in its layout."""

import pytest

from citescout.documents.structure.outline import trail_of
from tests.support.blocks import blocks, told

LOG = "Mar  1 10:00:03 host sshd: Accepted the key of a user who came from 10.0.0.1 on port 22"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "OPTIONS\n  --wait SECS\n      How long.\n\n      It is 60.\n\n  --jobs N   How many.",
            [
                "heading OPTIONS > term --wait SECS | How long.",
                "heading OPTIONS > term --wait SECS | It is 60.",
                "heading OPTIONS > term --jobs N | How many.",
            ],
        ),
        (
            "a:\n  b:\n    port: 1\n  c:\n    port: 2",
            ["term a > term b | port: 1", "term a > term c | port: 2"],
        ),
        (
            "8. Fees\n-------\n\nOne.\n\n9. Law\n------\n\nTwo.",
            ["heading 8. Fees | One.", "heading 9. Law | Two."],
        ),
        (
            "Plan     Seats   Price\nStarter  5       10\nTeam             40",
            [" | Plan: Starter, Seats: 5, Price: 10", " | Plan: Team, Price: 40"],
        ),
        (
            "Name\tPhone\tFax\nDesk\t\t12\nHall\t34\t",
            [" | Name: Desk, Fax: 12", " | Name: Hall, Phone: 34"],
        ),
        (
            "Run this:\n\n    # first\n    if x:\n        go\n    stop",
            [" | Run this:", " | # first\nif x:\n    go\nstop"],
        ),
        ("# of users: 40", [" | # of users: 40"]),
        ("It is *a* well-\nknown <b> thing.", [" | It is *a* well-known <b> thing."]),
        (f"{LOG}\n{LOG}", [" | " + "\n".join([" ".join(LOG.split())] * 2)]),
    ],
)
def test_labels_and_words(text, expected):
    assert told(blocks("a.txt", text)) == expected


def test_an_item_belongs_to_the_line_that_opens_its_list():
    found = blocks("CHANGES", "1.7.0\n- added sound\n1.6.0\n- added smell")
    assert [b.label("lead_in").text for b in found if b.kind == "item"] == ["1.7.0", "1.6.0"]


def trails(*paragraphs):
    """For each block, its headings and clause, and its last word."""
    found = blocks("a.txt", "\n\n".join(paragraphs))
    return [(trail_of(block.labels), block.text.split()[-1].strip(".")) for block in found]


@pytest.mark.parametrize(
    "titles",
    [
        ("1 Rent", "2 RISK AND COVER", "3 Ending the lease"),
        ("1. Rent.", "2. Risk and Cover.", "3. Ending the Lease."),
        ("   Article 1 - RENT", "   Article 2 - RISK", "   Article 3 - ENDING"),
        ("§ 1 Miete", "§ 2 Haftung", "§ 3 Kündigung"),
    ],
)
def test_numbered_titles_in_a_series_are_headings(titles):
    first, second, third = (f"THE LEASE > {title.strip(' .')}" for title in titles)
    texts = "It is due.", "  2.1 It is yours.", "  2.2 BE INSURED", "Give notice."
    assert trails(
        "THE LEASE", titles[0], texts[0], titles[1], *texts[1:3], titles[2], texts[3]
    ) == [
        (first, "due"),
        (f"{second} > 2.1", "yours"),
        (f"{second} > 2.2", "INSURED"),
        (third, "notice"),
    ]


def test_a_title_in_capitals_is_within_a_section_unless_it_heads_the_next():
    assert trails(
        *(
            "PART ONE",
            "1. RENT\nIt is due.",
            "LATE PAYMENT",
            "It costs.",
            "2. RISK",
            "It is yours.",
        ),
        *("PART TWO", "3. LAW", "It is Dutch.", "SCHEDULE", "A shed."),
    ) == [
        ("PART ONE > 1. RENT", "due"),
        ("PART ONE > 1. RENT > LATE PAYMENT", "costs"),
        ("PART ONE > 2. RISK", "yours"),
        ("PART TWO > 3. LAW", "Dutch"),
        ("SCHEDULE", "shed"),
    ]


def test_a_section_ends_at_the_next_number_though_that_has_no_title():
    found = trails("1. Rent", "It is due.", "2. Risk", "It is yours.", "3. Dutch law governs this.")
    assert found[1:] == [("2. Risk", "yours"), ("", "this")]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ("1. Rent", "2. Risk", "3. Law", "Those are the contents."),
        ("1. Open the valve.", "It will hiss.", "2. Close the hatch.", "It will click."),
        ("1. Install it", "   Use the disc.", "2. Start it", "   Use the key."),
        ("12 Mill Road", "It is let.", "40 Dock Street", "It is sold."),
        ("Figure 1: The yard", "It is wide.", "Figure 2: The shed", "It is low."),
    ],
)
def test_contents_steps_and_addresses_are_no_headings(paragraphs):
    assert {trail for trail, _ in trails(*paragraphs)} == {""}


def test_a_clause_goes_on_after_a_comma_and_has_lettered_items():
    clause = "1) The tenant may use the yard, the shed and the road to them for any trade,"
    found = blocks("a.txt", f"{clause}\nbut not for:\n\n  a) fires;\n  b) music;")
    assert [(b.kind, b.marker) for b in found] == [("item", "1)"), ("item", "a)"), ("item", "b)")]
    assert found[0].text.endswith("trade, but not for:")


@pytest.mark.parametrize("marker", ["", "b. ", "C. ", "iv. "])
def test_a_sentence_that_is_wrapped_and_set_in_is_no_term(marker):
    (block,) = blocks("a.txt", f"{marker}You may not put up any sign or\n     mast on the roof.")
    assert (block.labels, block.marker) == ((), marker.strip())
    assert block.text == "You may not put up any sign or mast on the roof."
