from itertools import combinations

import pytest

from citescout.evidence.findings import finding_for
from citescout.evidence.rounds import first_round, next_hop, too_alike
from citescout.planning.question import read_question
from tests.conftest import HANDBOOK
from tests.evidence.test_shares import found_for

CHAIN = {
    "checkout.md": "# Checkout\n\nThe checkout service is maintained by Team Osprey.",
    "osprey.md": "# Team Osprey\n\nIts manager is Dana Whitfield.",
    "heron.md": "# Team Heron\n\nIts manager is Lee Park.",
    "dana.md": "# Dana Whitfield\n\nHer office is in Lisbon.",
    "lee.md": "# Lee Park\n\nHis office is in Oslo.",
}


def round_for(library, asked, wanted, width, **options):
    question = read_question(asked)
    first = finding_for(library, question, question.query)
    return first_round(library, question, first, wanted, width, **options)


def variants_of(library, question, width=3, wanted=(), **options):
    return round_for(library, question, wanted, width, **options).queries[1:]


def hop_after(library, asked, queries):
    question = read_question(asked)
    return next_hop(library, question, [finding_for(library, question, q) for q in queries], 3)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "How do I rotate keys and when are invoices sent?",
            ["How do I rotate keys", "when are invoices sent?"],
        ),
        ("rotating keys versus revoking keys", ["rotating keys", "revoking keys"]),
        (
            "My nightly backup failed. I also lost an API key. Which commands do I need?",
            ["My nightly backup failed.", "I also lost an API key."],
        ),
        (
            "What is a backup and how do I restore it?",
            ["What is a backup", "how do I restore it? backup"],
        ),
        (
            "Acme setup: rotate the keys, restore a backup, and pay invoices",
            ["rotate the keys", "restore a backup", "pay invoices"],
        ),
        (
            "What is the rent for Pier Four and Ferry Lane?",
            ["What is the rent for Pier Four", "What is the rent for Ferry Lane?"],
        ),
        (
            "how does storage differ between gold and iron",
            ["how does storage differ between gold", "how does storage differ between iron"],
        ),
        ("In the vault, how are keys rotated?", []),
        ("Are keys red, green, and blue?", []),
        ("What are the terms and conditions?", []),
        ("Hello! How do I rotate keys? Thanks.", []),
        ("What changed in v3.11.2 of config.Loader?", []),
    ],
)
def test_parts_of_a_question(question, expected):
    assert list(read_question(question).parts) == expected


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("question", ["Do I rotate keys?", "invoices", "Is the vault on Mars?"])
def test_a_thorough_search_has_other_wordings_and_they_differ(library_of, question, width):
    variants = variants_of(library_of(HANDBOOK), question, width, thorough=True)
    assert len(variants) == width - 1
    assert not any(too_alike(*pair) for pair in combinations([question, *variants], 2))


def test_width_follows_the_question(library_of):
    library = library_of(HANDBOOK)
    assert variants_of(library, "How do I rotate keys?", 6) == []
    several = "How do I rotate keys, restore backups, revoke keys, and pay invoices?"
    assert len(variants_of(library, several, 6)) == 4
    assert len(variants_of(library, several, 3)) == 2


def test_a_models_other_wording_is_not_taken_for_a_part(library_of):
    wanted = ["rotate keys", "replace credentials", "when invoices are sent"]
    planned = round_for(library_of(HANDBOOK), "Rotate keys; when are invoices sent?", wanted, 6)
    assert (planned.queries[1:], planned.parts) == (wanted, [wanted[0], wanted[2]])


def test_a_variant_borrows_the_words_of_the_docs(library_of):
    library = library_of(
        {
            "a.md": "A slow query is throttled.",
            "b.md": "When slow, a request was throttled.",
            "c.md": "Throttled calls return 429.",
        }
    )
    assert "throttled" in variants_of(library, "slow", thorough=True)[0]


def test_hops_follow_names_along_a_chain(library_of):
    library = library_of(CHAIN)
    question = "Where is the office of the manager who maintains the checkout service?"
    [first_hop] = variants_of(library, question, 2)
    assert "Team Osprey" in first_hop
    [second_hop] = hop_after(library, question, [question, first_hop])
    assert found_for(library, second_hop)[0].path == "dana.md"


def test_a_settled_question_takes_no_second_hop(library_of):
    library, question = library_of(CHAIN), "Who maintains the checkout service?"
    queries = [question, *variants_of(library, question)]
    assert hop_after(library, question, queries) == []


def test_a_part_left_over_is_searched_in_the_second_round(library_of):
    library = library_of(HANDBOOK)
    question = "How do I revoke a key at once? When are invoices sent?"
    searched = ["How do I revoke a key at once?"]
    assert hop_after(library, question, searched) == ["When are invoices sent?"]
