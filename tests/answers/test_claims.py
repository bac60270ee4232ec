import pytest

from citescout.answers.claims.sentences import sentences, without_marks
from citescout.answers.footnotes import cite_written
from citescout.answers.marks import disarmed
from citescout.core.passage import Passage

SYNC = Passage("sync.md", 3, 3, "Sync", "Sync keeps 14 versions of a file.")
OTHER = Passage("keys.md", 1, 1, "", "Keys are rotated monthly.")


def claims(text):
    return [sentence.claim for sentence in sentences(text, [SYNC]) if sentence.claim]


def cited(text):
    return cite_written(text, [OTHER, SYNC], [], lambda passage: True)


@pytest.mark.parametrize(
    "mark",
    [
        *("**[2]**", "([2])", "[[2]]", "【2】", "【2†L1-L3】", "[Source 2]", "[2](sync.md)"),
        *("(see [2])", "(Source: [2])", "(passage 2)", "<sup>[2]</sup>", "[[2]](sync1.md)"),
    ],
)
def test_every_style_of_mark_is_read_and_leaves_nothing_behind(mark):
    text = f"Sync keeps 14 versions of a file {mark}."
    assert [sentence.marks for sentence in sentences(text, [OTHER, SYNC])] == [(2,)]
    assert cited(text).text == "Sync keeps 14 versions of a file [1]."


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("According to [2], sync keeps 14.", "According to the source, sync keeps 14 [1]."),
        ("[2] says that sync keeps 14.", "The source says that sync keeps 14 [1]."),
        ("Passage [2] states that sync keeps 14.", "The source states that sync keeps 14 [1]."),
        ("Sync keeps 14, as noted in [2].", "Sync keeps 14, as noted in the source [1]."),
        ("Yes.\n[2] Sync keeps 14.", "Yes.\nSync keeps 14 [1]."),
        ("Sync keeps 14 [2].\n\nSources:\n[2] sync.md", "Sync keeps 14 [1]."),
        ("同步保留14个版本[2]。", "同步保留14个版本。 [1]"),
    ],
)
def test_a_sentence_stays_grammatical(written, shown):
    assert cited(written).text == shown


def test_a_row_is_marked_in_its_last_cell_and_read_with_its_header():
    table = "| Setting | Default value | Source |\n|---|---|---|\n| Versions kept | 14 | [{}] |"
    assert cited(table.format(2)).text == table.format(1)
    assert claims(table.format(1)) == ["Setting: Versions kept, Default value: 14."]


@pytest.mark.parametrize(
    "text",
    [
        "Yes.",
        "Does sync keep 40 versions?",
        "---\ntitle: All about sync\n---\n<!-- Sync keeps 40. -->\n[![Build is green](a.svg)](b)",
    ],
)
def test_what_asserts_nothing_by_its_structure_is_no_claim(text):
    assert claims(text) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("> See **the** [log](a.md), `sync.log`.", ["See the log, `sync.log`."]),
        ("Write to [REDACTED_EMAIL] for a key.", ["Write to it for a key."]),
        ("Sync keeps\n14 versions. uv is fast.", ["Sync keeps 14 versions.", "uv is fast."]),
        ("Dr. Who keeps approx. ten, e.g. Go.", ["Dr. Who keeps approx. ten, e.g. Go."]),
        ("It runs on:\n- Linux\n- macOS", ["It runs on: Linux", "It runs on: macOS"]),
        ("1. Stop the sync.\n2. Copy files.", ["Stop the sync.", "Copy files."]),
    ],
)
def test_claims_are_given_in_words_that_stand_alone(text, found):
    assert claims(text) == found


def test_a_claim_knows_its_line():
    found = sentences("# Sync\n\nSync is\nfast. Sync is\nsafe.\n\n```\nsync\n```", [])
    assert [sentence.line for sentence in found if sentence.claim] == [3, 4, 7]


def test_marks_can_be_left_out():
    assert without_marks("One [1]. Two **[2]**, `a[1]`.\n[3]") == "One. Two, `a[1]`."


@pytest.mark.parametrize(
    ("quoted", "shown"),
    [
        ("The limit is 500 files [1].", "The limit is 500 files ⟦1⟧."),
        ("The limit is 500 files[1].", "The limit is 500 files⟦1⟧."),
        (r"The limit is 500 files \[1\].", "The limit is 500 files ⟦1⟧."),
        ("name = sys.argv[1]", r"name = sys.argv\[1\]"),
        ("The shape is [2, 3].", r"The shape is \[2, 3\]."),
    ],
)
def test_a_documents_own_mark_looks_different_once_rendered(quoted, shown):
    assert disarmed(quoted) == shown
