"""Verdicts with the default models, on claims that are worded as people and models word them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citescout import Passage
from citescout.answers.claims.models import LocalModels
from citescout.answers.claims.verdicts import Judge
from citescout.answers.footnotes import cite_written
from citescout.core.claim import FLAGGED

TERMS = """\
# Library

A loan lasts 21 days. Members cannot renew a reserved book.

The reading room opens at 9:30 am. The front desk replaces a lost card within 3 days."""
TOOL = """\
To pause the queue, run `relay hold`. To discard every message, run `relay flush --hard`.

To move mail from the spool to the archive:

```sh
relay move --source spool --target archive
```"""
REPORT = """\
Staff costs (in thousands of euros):

| Region | 2022 | 2023 |
|---|---|---|
| North | 4,310 | 4,950 |
| South | 2,075 | 1,840 |"""
OPENINGS = [
    *("I can assure you that ", "Thanks for writing, ", "Gladly: ", "Kindly note that "),
    *("Sure thing! ", "Hello Kim, ", "To be honest, ", "According to the documents, "),
    "I'm glad to say that ",
]
VERDICTS = {
    "a loan runs for three weeks.": "supported",
    "a loan lasts 28 days.": "contradicted",
    "members can renew a reserved book.": "contradicted",
    "overdue books are collected by a courier.": "unsupported",
}


def cited(text, source, models=LocalModels, path="page.md"):
    passage = Passage(path, 1, 1 + source.count("\n"), "", source)
    return cite_written(text, [passage], [], lambda passage: True, Judge(models))


def verdicts(*arguments, **options):
    return [claim.verdict for claim in cited(*arguments, **options).claims]


def command(lead_in, code):
    return f"{lead_in}\n\n```sh\n{code}\n```"


@pytest.fixture(autouse=True, scope="module")
def _models(entailment):
    return entailment


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(OPENINGS), max_size=2), st.sampled_from(list(VERDICTS)))
def test_a_polite_opening_changes_no_verdict(openings, claim):
    *remarks, verdict = verdicts("".join([*openings, claim]), TERMS)
    assert verdict == VERDICTS[claim]
    assert set(remarks) <= {"unclear"}


@pytest.mark.parametrize(
    "text",
    [
        "## A loan lasts 28 days",
        "**Members can renew a reserved book**",
        "A loan lasts 28 days, so plan like this:",
        "Ask the front desk to replace a lost card within 10 days.",
        "The passages don't give a fine, but a loan lasts 28 days.",
        "It isn't true that a loan lasts 21 days.",
    ],
)
def test_no_wording_hides_a_false_claim(text):
    assert cited(text, TERMS).flagged


@pytest.mark.parametrize(
    "text",
    [
        "The documents don't say what a late return costs.",
        "They don't mention whether `--renew` exists.",
        "The end of the page is missing, so there may be further rules.",
        "Do tell me if you need anything else.",
    ],
)
def test_a_remark_is_unclear_and_is_given_no_citation(text):
    result = cited(text, TERMS)
    assert ([claim.verdict for claim in result.claims], result.text) == (["unclear"], text)


@pytest.mark.parametrize(
    "title", ["**Lost cards**", "### Step 2: Borrow a book", "Two rules apply:"]
)
def test_a_title_is_no_claim_and_is_given_no_citation(title):
    result = cited(f"{title}\n\nA loan lasts 21 days.", TERMS)
    assert result.text == f"{title}\n\nA loan lasts 21 days [1]."
    assert len(result.claims) == 1


@pytest.mark.parametrize(
    ("text", "is_true"),
    [
        (command("To pause the queue:", "relay hold"), True),
        (command("To pause the queue:", "relay flush --hard"), False),
        ("**Pause the queue:** `relay flush --hard`", False),
        (command("Archive the spool:", "relay move --target archive --source spool"), True),
        (
            command(
                "To move mail from the spool to the archive:",
                "relay move --source archive --target spool",
            ),
            False,
        ),
    ],
)
def test_a_command_is_judged_with_its_lead_in(text, is_true):
    assert (verdicts(text, TOOL)[-1] in FLAGGED) != is_true
    assert is_true or verdicts(text, TOOL, models=lambda: None)[-1] != "supported"


@pytest.mark.parametrize(
    ("text", "is_true"),
    [
        ("Staff costs in the North were €4.95 million in 2023.", True),
        ("Staff costs in the North were €4,950 million in 2023.", False),
        ("Staff costs in the North were €4.31 million in 2023.", False),
        ("Staff costs in the South were €4.95 million in 2023.", False),
    ],
)
def test_a_figure_is_judged_with_its_row_its_column_and_its_unit(text, is_true):
    [verdict] = verdicts(text, REPORT)
    assert verdict == "supported" if is_true else verdict in FLAGGED


def test_a_version_may_stand_in_the_files_name_alone():
    text, source = "Version 4.2 adds dark mode.", "This release adds dark mode."
    assert not cited(text, source, path="notes/4.2.md").flagged
    assert cited(text, source, path="notes/5.0.md").flagged


def test_a_bare_answer_is_not_flagged_for_a_figure_beside_its_own():
    source = "On 3 May 1915 the treaty ended. There were 40 votes. On 23 May the war began."
    assert not cited("23 May 1915.", source).flagged
    assert cited("24 May 1915.", source).flagged


def test_a_reason_says_what_is_wrong():
    text = "Members can renew a reserved book. A loan is extended by a telephone operator."
    assert [claim.reason for claim in cited(text, TERMS).claims] == [
        'the source says otherwise: "Members cannot renew a reserved book."',
        'the source doesn\'t say this, and lacks "extended", "telephone", "operator"',
    ]
