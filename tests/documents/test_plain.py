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
            "1. RENT\nEach month it is due.",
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


@pytest.mark.parametrize(
    "after",
    [["4. Dutch law governs this,"], ["6. Pets", "No dogs."], ["Part 2 Shed", "It is low."]],
)
def test_a_section_ends_at_a_later_number_that_is_not_of_its_series(after):
    sections = "1. Rent", "It is due.", "2. Risk", "It is yours.", "3. Keys", "There are two."
    found = trails(*sections, *after)
    assert found[2] == ("3. Keys", "two") and {trail for trail, _ in found[3:]} == {""}


@pytest.mark.parametrize(
    "lines",
    [
        ("1. Open the valve.", "2. Shut it", "3. Call 0800 111."),
        ("1. The budget was approved", "2. We meet on Friday", "3. Ann is the new chair"),
        ("Take these steps:\n\n1. Unplug", "2. Wait", "3. Restart"),
        ("1 March 2024", "2 March 2024", "3 March 2024"),
        ("12 Mill Road", "40 Dock Street", "41 Dock Street"),
        ("Figure 1: Yard", "Figure 2: Shed", "Figure 3: Roof"),
        ("1. NO WARRANTY OF\nANY KIND.", "2. NO REFUND OF\nANY FEE.", "3. NO USE AS\nA HOME."),
    ],
)
def test_steps_minutes_dates_and_addresses_are_no_headings(lines):
    assert {trail for trail, _ in trails(*(f"{line}\n\nIt is so." for line in lines))} == {""}


def test_a_list_within_a_section_does_not_go_on_with_the_series():
    sections = "1. Rent", "It is due.", "2. Chores", "1. Sweep", "2. Paint", "3. Mow", "Do it well."
    assert "3. Mow" not in dict(trails(*sections[:3], "Do these.", *sections[3:]))


def test_the_contents_are_no_headings_and_a_lone_decimal_title_is_one():
    found = trails("1. Rent", "2. Risk", "3. Law", "Read on.", "3.1 SAFETY", "Wear gloves.")
    assert [trail for trail, _ in found] == ["", "", "", "", "3.1 SAFETY"]


def test_a_clause_goes_on_after_a_comma_and_has_lettered_items():
    clause = "1) The tenant may use the yard, the shed and the road to them for any trade,"
    found = blocks("a.txt", f"{clause}\nbut not for:\n\n  a) fires\n  b) music;")
    assert [(b.kind, b.marker) for b in found] == [("item", "1)"), ("item", "a)"), ("item", "b)")]
    assert found[0].text.endswith("trade, but not for:")


@pytest.mark.parametrize("marker", ["", "b. ", "iv. ", "(xviii) "])
def test_a_sentence_that_is_wrapped_and_set_in_is_no_term(marker):
    line = "You may not put up any sign, any light, any flag or any"
    (block,) = blocks("a.txt", f"        {marker}{line}\n            mast on the roof.")
    assert (block.labels, block.marker) == ((), marker.strip())
    assert block.text == f"{line} mast on the roof."


@pytest.mark.parametrize("rest", ["E. coli.", "v. Board.", "v. Board at\n  p. 14.", "b) of it."])
def test_an_initial_that_begins_a_wrapped_line_begins_no_item(rest):
    (block,) = blocks("a.txt", f"- See Brown\n  {rest}")
    assert block.text.split() == ["See", "Brown", *rest.split()]


def test_a_long_term_has_a_definition_that_begins_anew():
    term = "Most open files that one user may have"
    assert told(blocks("a.txt", f"{term}\n    It is 90.")) == [f"term {term} | It is 90."]
