"""True claims of the kinds that the entailment model objects to, each beside a false one."""

import pytest

from citescout import Passage
from citescout.answers.claims.assertions import asserted, is_claim, without_label
from citescout.answers.claims.scores import Reading
from citescout.answers.claims.sentences import sentences
from citescout.answers.claims.verdicts import PREMISE, Judge
from citescout.answers.footnotes import cite_written

ENTAILS, CONTRADICTS = Reading(5, 0, -5, 8), Reading(-5, 0, 5, 8)
IS_SILENT = Reading(-8, 5, -3, -8)

PACK = """\
By default, `sync pack` will pack the index, and then pack the files.
Limit it to one of them with `sync pack --files` or `sync pack --index`.
To run a job by its name, make it executable:

```sh title="Terminal"
chmod +x nightly
```"""
DATES = "On 3 May 1915 the treaty ended. There were 40 votes. On 23 May the war began."


def claims(answer, *texts, read=lambda premise, claim: CONTRADICTS, question=""):
    sources = [Passage(f"{n}.md", 1, 1 + t.count("\n"), "", t) for n, t in enumerate(texts, 1)]
    return cite_written(answer, sources, [], lambda passage: True, Judge(read, question)).claims


def verdicts(*args, **options):
    return [claim.verdict for claim in claims(*args, **options)]


def objecting_to(*words):
    return lambda premise, claim: CONTRADICTS if all(w in claim for w in words) else ENTAILS


@pytest.mark.parametrize(
    "label",
    ["- **No `sync run`:** ", "1. **Files only**: ", "**Files.** ", "__Files__ — ", "Files only: "],
)
def test_a_label_is_told_from_what_it_introduces(label):
    assert without_label(f"{label}pack them.") == "pack them."


@pytest.mark.parametrize(
    "text", ["**Never** pack them.", "Set `a: b` now.", "It does not pack any of these: logs."]
)
def test_emphasis_and_a_clause_are_no_labels(text):
    assert without_label(text) == text


def test_a_label_alone_flags_nothing():
    answer = "- **No index:** limit it with `sync pack --files` [1]."
    assert verdicts(answer, PACK, read=objecting_to("No index")) == ["unclear"]
    assert verdicts(answer, PACK, read=objecting_to("limit")) == ["contradicted"]


def test_a_label_stays_with_a_value_that_means_nothing_without_it():
    source = "The free plan has 5 GB. The paid plan has 50 GB."
    assert verdicts("**Free plan:** 50 GB [1].", source, read=objecting_to("Free")) == [
        "contradicted"
    ]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("**Files only:** `sync pack --files`", "unclear"),
        ("Run `sync pack --files <folder>`", "unclear"),
        ("**Files only:** `sync pack --all`", "unsupported"),
        ("`sync pack --files` deletes files", "contradicted"),
    ],
)
def test_a_command_from_the_source_is_flagged_only_for_what_is_said_of_it(answer, verdict):
    assert verdicts(f"{answer} [1].", PACK) == [verdict]


def test_the_sentence_with_the_very_command_is_cited():
    source = "Sync will pack the files only by name.\n\nOtherwise give `sync pack --files`."
    [claim] = claims("Use `sync pack --files` [1].", source, read=lambda *pair: ENTAILS)
    assert [citation.quote for citation in claim.citations] == [source.split("\n")[-1]]


def test_a_claim_with_code_is_contradicted_only_if_both_readings_agree():
    source = f"Set `merge` to keep both. {'Other values of merge drop one copy. ' * 20}"

    def read(premise, claim):
        return CONTRADICTS if len(premise) > PREMISE / 2 else Reading(0, 1, -2, 8)

    assert verdicts("Both stay if `merge` is on [1].", source, read=read) == ["unclear"]
    assert verdicts("Both stay if merging is on [1].", source, read=read) == ["contradicted"]


def test_the_askers_name_may_take_the_place_of_an_examples():
    answer = "Make the job executable with `chmod +x weekly` [1]."
    assert verdicts(answer, PACK, question="How do I run ./weekly?") == ["unclear"]
    assert verdicts(answer, PACK) == ["contradicted"]


def test_a_figure_in_another_sentence_is_no_contradiction():
    assert verdicts("23 May 1915.", DATES) == ["unclear"]
    [claim] = claims("40 May 1915.", DATES)
    assert (claim.verdict, claim.reason) == ("contradicted", "the source says 3, not 40")


def test_a_bare_answer_rests_on_the_sentence_that_says_it_in_full():
    def read(premise, claim):
        return ENTAILS if "war" in claim else CONTRADICTS

    lead, full = claims("23 May 1915. The war began on 23 May 1915 [1].", DATES, read=read)
    assert (lead.verdict, lead.citations) == ("supported", full.citations)
    assert claims("24 May 1915. The war began on 23 May 1915 [1].", DATES, read=read)[0].is_flagged


def test_a_sentence_that_joins_two_passages_is_judged_clause_by_clause():
    answer = "Backups are made each night [1], and keys get rotated each month [2]."
    sources = "Backups are made nightly.", "Keys are rotated each month."
    assert verdicts(answer, *sources, read=objecting_to("Backups", "keys")) == ["unclear"]
    assert verdicts(answer, *sources, read=objecting_to("keys")) == ["contradicted"]


def test_the_model_is_not_shown_a_fence():
    premises = []
    claims("Jobs need `chmod +x` [1].", PACK, read=lambda p, c: premises.append(p) or ENTAILS)
    assert premises[0].endswith("make it executable: chmod +x nightly")


def test_a_reason_says_what_is_wrong():
    [claim] = claims("- A job runs by name without `chmod +x nightly` [1].", PACK)
    assert claim.text == "A job runs by name without `chmod +x nightly`."
    assert claim.reason == (
        'the source says otherwise: "To run a job by its name, make it executable:"'
    )
    [claim] = claims("The index is encrypted daily [1].", PACK, read=lambda *pair: IS_SILENT)
    assert claim.reason == 'the source doesn\'t say this, and lacks "encrypted", "daily"'


def test_a_yes_to_several_questions_is_no_claim():
    assert [sentence.claim for sentence in sentences("Yes to all three.", [])] == [""]


def test_a_pointer_and_a_redacted_value_assert_nothing():
    assert not is_claim("See the first passage.")
    assert is_claim("See the first passage for port 80.")
    assert asserted("Write to [REDACTED_EMAIL] for a key.") == "Write to it for a key."


def test_a_search_hit_contradicts_only_a_claim_on_its_own_subject():
    judge = Judge(lambda premise, claim: CONTRADICTS, is_searched=True)
    hit = [Passage("a.md", 1, 1, "", "Sync never follows symbolic links. Logs rot. Invoices too.")]
    text = "Sync follows symbolic links. Sync emails logs and invoices."
    given = [judge.judge(sentence, hit).verdict for sentence in sentences(text, [])]
    assert given == ["contradicted", "unclear"]


def test_a_table_of_contents_claims_nothing():
    table = "| Page | Has |\n|---|---|\n| [Keys](k.md) | how to rotate |\n| [Pro](p.md) | 5 seats |"
    assert [bool(each.claim) for each in sentences(table, [])] == [False, False, True]
