"""Editions of one document share a series and can be put in order; its siblings are no editions."""

import pytest

from citescout.documents.dates import dates_in
from citescout.documents.editions import edition_of
from citescout.documents.structure.document import Document


def edition(file):
    path, _, text = file.partition("|")
    return edition_of(Document(path, text))


@pytest.mark.parametrize(
    ("earlier", "later", "labels"),
    [
        ("leave-rules-2018.md", "Leave_Rules_2023.docx", ("2018", "2023")),
        ("Manual v9 (final).pdf", "ManualV10.pdf", ("v9", "v10")),
        ("2021/rates.xlsx", "2022/rates.xlsx", ("2021", "2022")),
        ("docs/1.9/tls.md", "docs/version-1.10/tls.md", ("v1.9", "v1.10")),
        ("hr/archive/pay FY2022-23.pdf", "hr/pay FY2023-24.pdf", ("2022", "2023")),
        ("fees Dec 2020.csv", "fees_20210301.csv", ("December 2020", "1 March 2021")),
        ("notes/invoice rules 2020.md", "notes/invoice rules 2021.md", ("2020", "2021")),
        ("atlas 2nd edition.pdf", "atlas rev 3.pdf", ("v2", "v3")),
        ("pets.md|# Pets\n\nValid from 2 May 2020", "pets-2024.md", ("2 May 2020", "2024")),
        (
            "cars-2020.md|# Cars\n\nEffective 1 June 2020.",
            "cars-2024.md|# Cars\n\nReplaces the rules that were issued 1 June 2020.",
            ("1 June 2020", "2024"),
        ),
        (
            "a.md|---\ntitle: Parking\neffective_date: 2022-04-01\n---\nPark here.",
            "b.md|# Parking\n\nUpdated: 2021-01-05\n\n**Effective:** March 3, 2024",
            ("1 April 2022", "3 March 2024"),
        ),
        ("a.txt|Lifts\nVersion: 1.2\n", "b.txt|Lifts\nVersion 2 (draft)\n", ("v1.2", "v2")),
    ],
)
def test_editions_share_a_series_and_are_in_order(earlier, later, labels):
    first, second = edition(earlier), edition(later)
    assert first.series == second.series
    assert first.order < second.order
    assert (first.label, second.label) == labels


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("part-1.md|# Guide\nUpdated 1 May 2020", "part-2.md|# Guide\nUpdated 2 May 2020"),
        ("invoice-2019.pdf", "invoice-2020.pdf"),
        ("minutes/2024-03-01 board.md", "minutes/2024-04-01 board.md"),
        ("diary/2024-03-01.md", "diary/2024-03-02.md"),
        ("uk/leave-2023.md", "us/leave-2024.md"),
        ("v1/cli/index.md", "v2/api/index.md"),
        ("ipv4.md", "ipv6.md"),
        ("section-1.2.md", "section-1.3.md"),
        ("plan-v2.md", "plan-2024.md"),
        ("a.md|# Mill\n\nIt burned on 3 May 1990.", "b.md|# Mill\n\nIt shut on 4 May 1995."),
    ],
)
def test_siblings_are_not_editions(one, other):
    first, second = edition(one), edition(other)
    assert first is None or second is None or first.series != second.series


def test_a_date_is_read_no_further_than_it_is_certain():
    text = "on 3/4/2025, 25.12.2024, 12/25/2023, the 1st of Sept. 2022 and 2021-02-03T10:00"
    assert list(map(str, dates_in(text).values())) == [
        "2025",
        "25 December 2024",
        "25 December 2023",
        "1 September 2022",
        "3 February 2021",
    ]
