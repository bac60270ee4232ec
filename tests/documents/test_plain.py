"""The structure of plain text is in its layout."""

import pytest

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
